// The stages of a labeling, in order, written once for both back ends.
//
// An `Engine` has its own way to label a tile, to join the seams between tiles, to rank roots and to write labels.
#pragma once

#include <cstdint>

#include <sumac/label.hpp>

#include "algorithms/dispatch.hpp"
#include "algorithms/label/census.hpp"
#include "algorithms/label/forest.hpp"
#include "algorithms/label/layout.hpp"
#include "algorithms/label/pack.hpp"
#include "algorithms/label/traits.hpp"
#include "base/grid.hpp"
#include "base/section.hpp"

namespace sumac::detail {

struct CompressPaths {
    SUMAC_HOST_DEVICE void operator()(const Layout& /*layout*/, const Forest& forest, std::uint32_t word) const {
        forest.compress_paths(word);
    }
};

inline bool is_periodic(const Layout& layout, int axis) {
    return (layout.open & low_face(axis)) == 0;
}

inline std::uint32_t chunks_of(const Layout& layout) {
    return cuda::ceil_div(layout.words.size, chunk_words);
}

inline Forest allocate_forest(WorkspaceLayout& workspace, const Layout& layout, const Labeling& labeling) {
    const std::size_t words = layout.words.size;
    const std::size_t nodes = words << layout.slot_bits;
    const bool wraps = labeling.how.percolation && ~layout.open % low_face(batch_axis) != 0;
    return {.runs = workspace.take<Runs>(words),
            .planes = workspace.take<Mask>(words * layout.direction_count),
            .parents = workspace.take<Node>(nodes),
            .tile_roots = workspace.take<Mask>(words),
            .roots = workspace.take<Roots>(words),
            .chunk_bases = workspace.take<std::uint32_t>(chunks_of(layout)),
            .counter = workspace.take<Word>(1),
            .traits = workspace.take<Traits>(labeling.how.sizes || labeling.how.percolation ? nodes : 0),
            .windings = workspace.take<std::uint64_t>(wraps ? nodes : 0),
            .slot_bits = layout.slot_bits};
}

template <template <class> class Pack, class Engine>
void pack_sites(const Engine& engine, const Lattices& sites) {
    switch (sites.span.element_bytes) {
        case 1: return engine.for_each_word(Pack<std::uint8_t>{SiteReader{sites}});
        case 2: return engine.for_each_word(Pack<std::uint16_t>{SiteReader{sites}});
        case 4: return engine.for_each_word(Pack<std::uint32_t>{SiteReader{sites}});
        default: return engine.for_each_word(Pack<std::uint64_t>{SiteReader{sites}});
    }
}

template <class Engine>
void build_forest(const Engine& engine, const Lattices& sites) {
    if (engine.layout.stores_links) {
        pack_sites<PackLinks>(engine, sites);
    } else {
        pack_sites<PackNonzero>(engine, sites);
    }
    engine.label_tiles();
    if (engine.forest.traits != nullptr) {
        engine.for_each_word(ClearTraits{});
        engine.for_each_word(MeasureRuns{});
    }
    for (int axis = 0; axis < batch_axis; ++axis) {
        if (engine.forest.windings == nullptr || !is_periodic(engine.layout, axis)) continue;
        engine.for_each_word(ClearWindings{});
        engine.for_each_word(FindWraps{axis});
    }
    engine.join_seams();
    engine.for_each_word(CompressPaths{});
}

template <class Engine, class Context>
FutureHandle run_labeling(Context& context, const Call& entered, const Labeling& labeling) {
    const char* const call = entered.name;
    const Lattices sites{call, labeling.sites, labeling.is_batch, integer_types};
    const Lattices labels{call, labeling.labels, labeling.is_batch, word_types};
    require_same_shape(call, labeling.sites, labeling.labels);
    const Layout layout{call, labeling, sites, labels, Engine::tile_size(context)};
    for (const VectorView& array : {sites.span, labels.span}) context.require_accessible(call, array);
    require_distinct_elements(call, labeling.labels);
    require_apart(call, labeling.labels, labeling.sites);
    const Delivery delivery = entered.delivery(layout.lattices(), sizeof(Census));
    for (const VectorView& array : {sites.span, labels.span}) delivery.require_apart_from(call, array);
    if (layout.lattices() == 0) return context.queue().nothing(call);

    WorkspaceLayout workspace;
    allocate_forest(workspace, layout, labeling);
    workspace = WorkspaceLayout{context.workspace(call, {}, workspace.bytes())};
    const Engine engine{context, call, layout, allocate_forest(workspace, layout, labeling)};
    // Sparse labels are nodes, which can outnumber the sites. Consecutive ones keep every promise of sparse ones.
    const bool consecutive = labeling.how.numbering == Numbering::consecutive ||
                             std::uint64_t{layout.lattice_words()} << layout.slot_bits > INT32_MAX;
    if (layout.words.size != 0) {
        build_forest(engine, sites);
        if (consecutive) engine.rank_roots();
    }
    return engine.write_labels({labels.pitches, consecutive},
                               {layout.rank, labeling.how.sizes, labeling.how.percolation}, delivery);
}

FutureHandle label_on(CudaContext& context, const Call& call, const Labeling& labeling);

}  // namespace sumac::detail
