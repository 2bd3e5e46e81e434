// The entry of labeling, and its CPU engine, in which one thread labels a tile, word after word, with no atomics.
#include <algorithm>
#include <array>
#include <utility>

#include <sumac/reduce.hpp>

#include "algorithms/label/label.hpp"

namespace sumac::detail {
namespace {

/// The table with a column for each lattice, whose terms write the labels of its words.
struct WriteLabels {
    const Layout& layout;
    const Forest& forest;
    LabelOutput output;

    struct Column : TableColumn {
        const WriteLabels& table;
        std::uint32_t first_word;
        std::uint32_t origin;

        CensusOp::Value operator()(std::int64_t i) const { return table.word(first_word + i, origin); }
    };

    [[nodiscard]] Column column(std::int64_t lattice, int /*k*/) const {
        const std::uint32_t first_word = lattice * layout.lattice_words();
        return {{layout.lattice_words()},
                *this,
                first_word,
                layout.words.size == 0 ? 0 : output.origin(forest, first_word)};
    }

    [[nodiscard]] CensusOp::Value word(std::uint32_t index, std::uint32_t origin) const {
        const Runs runs = forest.runs[index];
        const Place place = layout.words.place_of(index);
        // Each run writes a whole word's length from its start, and the next one overwrites the rest.
        std::array<std::uint32_t, std::size_t{2} * word_sites> labels;
        std::fill_n(labels.begin(), word_sites, 0);
        const Node* parent = forest.parents + forest.node(index);
        for (Mask left = runs.starts; left != 0; left &= left - 1) {
            std::fill_n(labels.begin() + lowest_one(left), word_sites,
                        output.number(forest, forest.parents[*parent++]) - origin);
        }
        for (std::uint32_t i = 0; i < word_sites; ++i) labels[i] &= 0 - (runs.set >> i & 1U);
        auto* const row = static_cast<std::uint32_t*>(output.labels.data) +
                          output.labels.before(place, std::int64_t{place[0]} * word_sites);
        const std::uint32_t sites = layout.sites_at(place);
        if (const std::int64_t step = output.labels.strides[0]; step != 1) [[unlikely]] {
            for (std::int64_t i = 0; i < sites; ++i) row[i * step] = labels[i];
        } else if (sites == word_sites) {
            std::copy_n(labels.begin(), word_sites, row);
        } else {
            std::copy_n(labels.begin(), sites, row);
        }
        return CensusOp::term(forest, index, runs.set, forest.roots[index].runs);
    }
};

struct CpuEngine {
    /// Its forest stays in a core's own cache.
    static TileSize tile_size(const CpuContext& /*context*/) { return {4096, 16, 2, 4096, 1}; }

    CpuContext& context;
    const char* call;
    const Layout& layout;
    Forest forest;

    template <class Stage>
    void for_each_word(const Stage& stage) const {
        for_each_index(context, call, layout.words.size,
                       [&](std::int64_t word) { stage(layout, forest, static_cast<std::uint32_t>(word)); });
    }

    void label_tiles() const {
        for_each_of(layout.tiles.size, [&](std::uint32_t tile) {
            for_each_member(tile, [&](const Place& place, const Place& local) {
                link_within_tile(layout.position_at(place, local));
            });
            for_each_member(tile,
                            [&](const Place& place, const Place& /*local*/) { flatten(layout.words.index_of(place)); });
        });
    }

    void join_seams() const {
        for_each_word([](const Layout& shape, const Forest& trees, std::uint32_t word) {
            for_each_link<Reach::seams>(
                shape, trees, shape.position_of(word),
                [&](Node mine, Node theirs, Faces /*crossed*/) { unite_deep(trees.edge_above(mine, theirs), trees); });
        });
    }

    void rank_roots() const {
        for_each_of(chunks_of(layout), [&](std::uint32_t chunk) {
            std::uint32_t roots = 0;
            const std::uint32_t end = std::min((chunk + 1) * chunk_words, layout.words.size);
            for (std::uint32_t word = chunk * chunk_words; word < end; ++word) {
                forest.roots[word].before = roots;
                roots += ones_in(forest.roots[word].runs);
            }
            forest.chunk_bases[chunk] = roots;
        });
        std::uint32_t roots = 0;
        for (std::uint32_t& base : std::span{forest.chunk_bases, chunks_of(layout)})
            roots += std::exchange(base, roots);
    }

    [[nodiscard]] FutureHandle write_labels(const LabelOutput& output, const CensusOp& op,
                                            const Delivery& delivery) const {
        const WriteLabels table{layout, forest, output};
        // Unlike a table, a lone reduction allocates nothing.
        if (layout.lattices() == 1)
            return reduce_indices(context, call, layout.words.size, op, table.column(0, 0), delivery);
        const TableShape shape{.groups = layout.lattices(), .width = 1, .n = layout.lattice_words(), .side_by_side = 1};
        return reduce_table(context, call, shape, op, table, delivery);
    }

private:
    template <class Body>
    void for_each_of(std::uint32_t count, const Body& body) const {
        context.run(count, [&](CpuContext::Share share) {
            run_with(widest_instructions(), [&] {
                for (std::int64_t i = share.begin; i < share.end; ++i) body(static_cast<std::uint32_t>(i));
            });
        });
    }

    /// Calls `body(place, local)` for the words of `tile`, in order.
    template <class Body>
    void for_each_member(std::uint32_t tile, const Body& body) const {
        const Place first = layout.corner_of(tile);
        const auto extent = [&](int axis) {
            return std::min(layout.tile.extents[axis], layout.words.extents[axis] - first[axis]);
        };
        Place local{};
        for (int axis = 0; axis < box_axes;) {
            Place place = first;
            for (int outer = 1; outer < box_axes; ++outer) place[outer] += local[outer];
            for (local[0] = 0; local[0] < extent(0); ++local[0], ++place[0]) body(place, local);
            for (axis = 1; axis < box_axes && ++local[axis] == extent(axis); ++axis) local[axis] = 0;
        }
    }

    void link_within_tile(const WordPosition& position) const {
        Node* const parents = forest.parents;
        const Node first = forest.node(position.word);
        for (Node four = 0; four < 1U << forest.slot_bits; four += 4) {
            for (Node k = 0; k < 4; ++k) parents[first + four + k] = first + four + k;
        }
        const auto lower = [&](Node child, Parent candidate) {
            return Parent{std::exchange(parents[child], std::min(parents[child], candidate.node))};
        };
        for_each_link<Reach::tile>(layout, forest, position, [&](Node mine, Node theirs, Faces /*crossed*/) {
            // From the parents, one step ends most unions, and it is taken with no branch to mispredict.
            const Node a = parents[mine];
            const Node b = parents[theirs];
            const Node lesser = std::min(a, b);
            const Node greater = std::max(a, b);
            const Node old = lower(greater, {lesser}).node;
            parents[mine] = std::min(parents[mine], lesser);
            if (std::min({old ^ greater, old ^ lesser, a ^ b}) != 0) unite({old, {lesser}}, lower);
        });
    }

    /// The earlier words of the tile are already flat.
    void flatten(std::uint32_t word) const {
        Node* const parents = forest.parents;
        Mask roots = 0;
        for (std::uint32_t run = 0; run < ones_in(forest.runs[word].starts); ++run) {
            const Node node = forest.node(word, run);
            roots |= Mask{parents[node] == node} << run;
            parents[node] = parents[parents[node]];
        }
        forest.roots[word].runs = forest.tile_roots[word] = roots;
    }
};

FutureHandle label_on(CpuContext& context, const Call& call, const Labeling& labeling) {
    return run_labeling<CpuEngine>(context, call, labeling);
}

}  // namespace

FutureHandle entry::label(const Call& call, const Labeling& labeling) {
    FutureHandle handle;
    run_call(call.context, call.name,
             [&] { handle = with_backend(call, [&](auto& context) { return label_on(context, call, labeling); }); });
    return handle;
}

}  // namespace sumac::detail
