// The checks and stages of the calls that measure clusters, written once for both back ends.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include <sumac/clusters.hpp>
#include <sumac/reduce.hpp>

#include "algorithms/clusters/fallback.hpp"
#include "algorithms/clusters/integers.hpp"
#include "algorithms/clusters/shapes.hpp"
#include "algorithms/dispatch.hpp"
#include "algorithms/label/box.hpp"
#include "base/grid.hpp"
#include "base/text.hpp"

namespace sumac::detail {

/// `count` is negative for a batch.
template <std::int64_t FirstSite>
std::string bad_label(std::uint32_t site, std::int64_t count) {
    const std::string range = count < 0 ? " of the batch is not from 0 to its lattice's count"
                                        : text(" is not from 0 to the count of ", count);
    return text("the label of site ", FirstSite + site, range, "; if the labels are sparse, number them consecutively");
}

/// Checks the counts of the lattices, and returns their sum. Unless `firsts` is null, it gets the sum ahead of each,
/// and then the whole.
std::uint32_t add_up_counts(const char* call, VectorView counts, std::uint32_t* firsts);

/// The arguments of a call. With no `field` it gives the shapes, and with one its sums, or the centroids that it
/// `weighs`.
struct Measurement {
    const Labeled& labeled;
    const ArrayView* field = nullptr;
    bool weighs = false;
};

/// `Engine` has what each back end does in its own way:
///   gather(context, call, sites, measure, parts)    gives a `Measure` the sites of every cluster, once for each part
///   deliver(context, call, count, finish, status, input_error, delivery)
///       delivers each `finish(i)`, unless the status has a fault
template <class Engine, class Context>
class ClusterCall {
public:
    ClusterCall(Context& context, const Call& call, const Measurement& asked)
        : context_{context},
          call_{call.name},
          asked_{asked},
          rank_{static_cast<std::uint32_t>(asked.labeled.labels.rank) - (asked.labeled.is_batch ? 1 : 0)},
          labels_{call_, asked.labeled.labels, asked.labeled.is_batch, word_types} {
        const Labeled& labeled = asked.labeled;
        std::size_t result_bytes =
            sizeof(ClusterShape<1>) + ((rank_ - 1) * (sizeof(ClusterShape<2>) - sizeof(ClusterShape<1>)));
        std::optional<Lattices> values;
        if (asked.field != nullptr) {
            constexpr TypeSet weight_types{real_types.bits | integer_types.bits, "float, double or an integer"};
            values.emplace(call_, *asked.field, labeled.is_batch, asked.weighs ? weight_types : number_types);
            require_same_shape(call_, labeled.labels, *asked.field);
            const TypeFacts& facts = require_type(call_, values->span);
            sites_.field = {values->pitches, static_cast<std::uint32_t>(facts.bytes / facts.parts),
                            static_cast<std::uint32_t>(facts.parts), integer_types.contains(values->span.type),
                            facts.is_signed};
            result_bytes = (asked.weighs ? rank_ : facts.parts) * sizeof(double);
        }
        for (std::uint32_t axis = 0; axis < rank_; ++axis) {
            if (is_periodic(axis))
                require_within(call_, "the extent of a periodic axis", labels_.extents[axis], 0, 1 << 30);
        }
        const VectorView& counts = labeled.counts;
        if (counts.size != labels_.extents[batch_axis]) {
            throw InvalidArgument{
                call_, text("there are ", counts.size, " counts for ", labels_.extents[batch_axis], " lattices")};
        }
        if (labeled.is_batch) require_on_host(call_, counts);
        if (counts.size != 1) firsts_ = std::make_unique_for_overwrite<std::uint32_t[]>(counts.size + 1);
        count_ = add_up_counts(call_, counts, firsts_.get());
        sites_.count = count_;
        delivery_ = call.delivery(count_, result_bytes);
        require_input(labels_);
        if (values) require_input(*values);
    }

    FutureHandle run() {
        if (asked_.field != nullptr) return sites_.field.is_integer && !asked_.weighs ? integer_sums() : sums();
        if (rank_ <= 2) return rank_ == 1 ? shapes<1>() : shapes<2>();
        return rank_ == 3 ? shapes<3>() : shapes<4>();
    }

private:
    [[nodiscard]] bool is_periodic(std::uint32_t axis) const { return asked_.labeled.periodic[rank_ - 1 - axis]; }

    void require_input(const Lattices& input) const {
        context_.require_readable(call_, input.span);
        delivery_.require_apart_from(call_, input.span);
    }

    template <class Stage>
    void for_each_of(std::int64_t count, const Stage& stage) const {
        for_each_index(context_, call_, count, stage);
    }

    template <class Stage>
    void for_each_stretch(const Stage& stage) const {
        for_each_of(cuda::ceil_div(sites_.box.size, stretch_sites), stage);
    }

    template <class M>
    void gather(const M& measure, std::uint32_t parts = 1) const {
        if (sites_.box.size != 0) Engine::gather(context_, call_, sites_, measure, parts);
    }

    template <class T>
    void clear(T* first, std::size_t bytes) const {
        for_each_of(static_cast<std::int64_t>(bytes / sizeof(std::uint64_t)),
                    ClearWords{reinterpret_cast<std::uint64_t*>(first)});
    }

    /// Returns `count` totals, which are zero, and finds the arcs. `take_more` takes any other arrays.
    template <class Total, class More>
    Total* start(std::size_t count, const More& take_more) {
        Total* totals = nullptr;
        std::size_t zeros = 0;
        ArcSearch search{};
        const std::span firsts{firsts_.get(), firsts_ ? labels_.extents[batch_axis] + std::size_t{1} : 0};
        const auto contents = std::as_bytes(firsts);
        const auto allocate = [&](WorkspaceLayout workspace) {
            sites_.firsts = workspace.take<std::uint32_t>(firsts.size());
            const std::size_t before = workspace.bytes();
            sites_.status = workspace.take<ClusterStatus>(1);
            totals = workspace.take<Total>(count);
            zeros = workspace.bytes() - before;
            std::uint64_t longest = 0;
            for (std::uint32_t axis = 0; axis < rank_; ++axis) {
                if (!is_periodic(axis)) continue;
                arcs_.begins[axis] = workspace.take<std::uint32_t>(count_);
                longest = std::max<std::uint64_t>(longest, labels_.extents[axis]);
            }
            search.projections = workspace.take<Projection>(longest == 0 ? 0 : count_);
            search.buckets = workspace.take<Span>(std::min<std::uint64_t>(sites_.box.size, longest * count_));
            take_more(workspace);
            return workspace.bytes();
        };
        allocate(WorkspaceLayout{context_.workspace(call_, contents, allocate(WorkspaceLayout{}) - contents.size())});
        clear(sites_.status, zeros);
        for (int axis = 0; axis < batch_axis; ++axis) {
            if (labels_.extents[axis] == 0) arcs_.begins[axis] = nullptr;
            if (arcs_.begins[axis] != nullptr)
                find_arcs({axis, labels_.extents[axis], search.projections, search.buckets,
                           sites_.status->buckets_taken + axis});
        }
        return totals;
    }

    void find_arcs(const ArcSearch& search) const {
        clear(search.projections, count_ * sizeof(Projection));
        gather(GatherProjections{{}, search});
        for_each_of(count_, AllotBuckets{search});
        for_each_stretch(FillBuckets{search, sites_});
        for_each_of(count_, FindLongestGap{search, arcs_.begins[search.axis]});
    }

    template <int Rank>
    FutureHandle shapes() {
        auto* const totals = start<ShapeSums<Rank>>(count_, [](WorkspaceLayout& /*workspace*/) {});
        gather(GatherShapes<Rank>{{}, arcs_, totals});
        return deliver(count_, FinishShape<Rank>{arcs_, totals});
    }

    FutureHandle integer_sums() {
        auto* const totals = start<IntegerSum>(count_, [](WorkspaceLayout& /*workspace*/) {});
        const GatherIntegers measure{{}, sites_.field, totals};
        gather(measure);
        if (measure.can_overflow()) for_each_of(count_, FindOverflow{totals, sites_.status});
        return deliver(count_, FinishInteger{totals});
    }

    FutureHandle sums() {
        const std::uint32_t parts = asked_.weighs ? rank_ + 1 : sites_.field.parts;
        std::uint32_t* links = nullptr;
        Limb* limbs = nullptr;
        const std::size_t sums = std::size_t{count_} * parts;
        auto* const zeros = start<double>(3 * sums, [&](WorkspaceLayout& workspace) {
            const std::size_t slots = std::min(sites_.box.size / Fallback::longest_list, count_);
            links = workspace.take<std::uint32_t>(sites_.box.size);
            limbs = workspace.take<Limb>(slots * parts * limb_count);
        });
        const FieldSums all{
            sites_.field, arcs_, asked_.weighs, parts, count_, zeros + (2 * sums), reinterpret_cast<SumCells*>(zeros)};
        asked_.weighs ? gather(GatherBrackets<true>{{}, all}, parts) : gather(GatherBrackets<false>{{}, all}, parts);
        for_each_of(count_, RoundBrackets{all, sites_.status});
        const Fallback fallback{all, sites_, links, limbs};
        for_each_stretch(LinkSites{fallback});
        gather(GatherLongSums{{}, fallback}, parts);
        return deliver(std::int64_t{count_} * (asked_.weighs ? rank_ : parts), FinishSums{fallback});
    }

    template <class Finish>
    FutureHandle deliver(std::int64_t results, const Finish& finish) {
        const InputError input_error{asked_.labeled.counts_sites_from_1 ? bad_label<1> : bad_label<0>,
                                     asked_.labeled.is_batch ? -1 : std::int64_t{count_}};
        return Engine::deliver(context_, call_, results, finish, sites_.status, input_error, delivery_);
    }

    Context& context_;
    const char* call_;
    const Measurement& asked_;
    std::uint32_t rank_;
    Lattices labels_;
    LabeledSites sites_{Box{labels_.extents}, labels_.pitches, {}, 0, nullptr, nullptr};
    Arcs arcs_{{}, labels_.extents};
    std::unique_ptr<std::uint32_t[]> firsts_;  // a lone lattice needs no table, which spares a copy to the device
    std::uint32_t count_ = 0;
    Delivery delivery_;
};

FutureHandle measure_on(CudaContext& context, const Call& call, const Measurement& asked);

}  // namespace sumac::detail
