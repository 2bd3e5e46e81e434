// The checks and stages of `cluster_shapes` and `cluster_sums`, written once for both back ends.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <sumac/clusters.hpp>
#include <sumac/reduce.hpp>

#include "algorithms/clusters/integers.hpp"
#include "algorithms/clusters/shapes.hpp"
#include "algorithms/clusters/sums.hpp"
#include "algorithms/dispatch.hpp"
#include "algorithms/label/box.hpp"
#include "base/grid.hpp"
#include "base/text.hpp"

namespace sumac::detail {

/// `count` is negative for a batch.
inline std::string bad_label(std::uint32_t site, std::int64_t count) {
    const std::string range = count < 0 ? " of the batch is not from 0 to its lattice's count"
                                        : text(" is not from 0 to the count of ", count);
    return text("the label of site ", site, range, "; sparse labels cannot be measured");
}

/// `Engine` has what each back end does in its own way:
///   for_each_range(context, call, n, stage)    calls `stage(begin, end)` on long ranges that make up the indices
///   deliver(context, call, count, finish, status, input_error, delivery)
///       delivers each `finish(i)`, unless the status has a fault
template <class Engine, class Context>
class ClusterCall {
public:
    /// It gives the sums of `field`, or with none the shapes.
    ClusterCall(Context& context, const Call& call, const Labeled& labeled, const ArrayView* field)
        : context_{context},
          call_{call.name},
          rank_{labeled.labels.rank - (labeled.is_batch ? 1 : 0)},
          labels_{call_, labeled.labels, labeled.is_batch, word_types} {
        if (field != nullptr) {
            values_.emplace(call_, *field, labeled.is_batch, number_types);
            require_same_shape(call_, labeled.labels, *field);
        }
        const VectorView& counts = labeled.counts;
        if (counts.size != labels_.extents[batch_axis]) {
            throw InvalidArgument{
                call_, text("there are ", counts.size, " counts for ", labels_.extents[batch_axis], " lattices")};
        }
        if (labeled.is_batch) require_on_host(call_, counts);
        for (std::int64_t lattice = 0; lattice < counts.size; ++lattice) {
            static_assert(offsetof(Census, count) == 0);
            const auto count =
                from_bytes<std::int64_t>(static_cast<const std::byte*>(counts.data) + (lattice * counts.element_bytes));
            require_within(call_, "count", count, 0, INT32_MAX);
            require_within(call_, "the sum of the counts", count_ + count, 0, INT32_MAX);
            if (labeled.is_batch) firsts_.push_back(count_);
            count_ += count;
        }
        if (labeled.is_batch) firsts_.push_back(count_);
        constexpr std::array shape_bytes{sizeof(ClusterShape<2>), sizeof(ClusterShape<3>), sizeof(ClusterShape<4>)};
        delivery_ = call.delivery(
            count_, values_ ? require_type(call_, values_->span).parts * sizeof(double) : shape_bytes[rank_ - 2]);
        require_input(labels_);
        if (values_) require_input(*values_);
    }

    FutureHandle run() {
        if (values_) return sums(*values_);
        if (rank_ == 2) return shapes_of_rank<2>();
        return rank_ == 3 ? shapes_of_rank<3>() : shapes_of_rank<4>();
    }

private:
    FutureHandle sums(const Lattices& values) {
        const TypeFacts& facts = require_type(call_, values.span);
        if (integer_types.contains(values.span.type)) return integer_sums(values, facts.is_signed);
        const auto parts = static_cast<std::uint32_t>(facts.parts);
        const std::uint32_t sums = count_ * parts;
        const std::int64_t cells = std::min<std::int64_t>(walk_.sites.size, std::int64_t{count_} * limb_count) * parts;
        ShapeSums<0>* sizes = nullptr;
        Cells store{};
        take_workspace([&](WorkspaceLayout& workspace) {
            sizes = workspace.take<ShapeSums<0>>(count_);
            store = {workspace.take<Limb>(cells), workspace.take<std::uint32_t>(sums), sizes, parts};
        });
        gather_shapes(sizes);
        Engine::for_each_range(context_, call_, sums, AllotCells{store, walk_.status});
        for_each_index(context_, call_, cells, ClearCells{store.cells, walk_.status});
        for (std::uint32_t part = 0; part < parts; ++part) {
            const auto real_bytes = static_cast<std::uint32_t>(values.span.element_bytes / parts);
            Engine::for_each_range(context_, call_, walk_.sites.size,
                                   GatherValues{walk_, {values.pitches, real_bytes, parts, part}, store});
        }
        return deliver(sums, FinishSum{store});
    }

    void require_input(const Lattices& input) const {
        context_.require_readable(call_, input.span);
        delivery_.require_apart_from(call_, input.span);
    }

    template <class Allocate>
    void take_workspace(const Allocate& allocate) {
        const auto allocate_all = [&](WorkspaceLayout workspace) {
            walk_.count = count_;
            walk_.firsts = workspace.take<std::uint32_t>(firsts_.size());
            walk_.status = workspace.take<ClusterStatus>(1);
            allocate(workspace);
            return workspace.bytes();
        };
        const auto contents = std::as_bytes(std::span{firsts_});
        allocate_all(
            WorkspaceLayout{context_.workspace(call_, contents, allocate_all(WorkspaceLayout{}) - contents.size())});
    }

    template <int Rank>
    void gather_shapes(ShapeSums<Rank>* totals) {
        for_each_index(context_, call_, std::int64_t{count_} + 1, ClearTotals<ShapeSums<Rank>>{totals, walk_.status});
        Engine::for_each_range(context_, call_, walk_.sites.size, GatherShapes<Rank>{walk_, totals});
    }

    template <int Rank>
    FutureHandle shapes_of_rank() {
        ShapeSums<Rank>* totals = nullptr;
        take_workspace([&](WorkspaceLayout& workspace) { totals = workspace.take<ShapeSums<Rank>>(count_); });
        gather_shapes(totals);
        return deliver(count_, FinishShape<Rank>{totals});
    }

    FutureHandle integer_sums(const Lattices& values, bool is_signed) {
        IntegerSum* totals = nullptr;
        take_workspace([&](WorkspaceLayout& workspace) { totals = workspace.take<IntegerSum>(count_); });
        for_each_index(context_, call_, std::int64_t{count_} + 1, ClearTotals<IntegerSum>{totals, walk_.status});
        const GatherIntegers gather{walk_, values.pitches, values.span.element_bytes, is_signed, totals};
        Engine::for_each_range(context_, call_, walk_.sites.size, gather);
        if (gather.can_overflow())
            for_each_index(context_, call_, std::int64_t{count_}, FindOverflow{totals, walk_.status});
        return deliver(count_, FinishInteger{totals});
    }

    template <class Finish>
    FutureHandle deliver(std::int64_t results, const Finish& finish) {
        const InputError input_error{bad_label, firsts_.empty() ? std::int64_t{count_} : -1};
        return Engine::deliver(context_, call_, results, finish, walk_.status, input_error, delivery_);
    }

    Context& context_;
    const char* call_;
    std::size_t rank_;
    Lattices labels_;
    LabelWalk walk_{Box{labels_.extents}, labels_.pitches, 0, nullptr, nullptr};
    std::vector<std::uint32_t> firsts_;
    std::uint32_t count_ = 0;
    std::optional<Lattices> values_;
    Delivery delivery_;
};

FutureHandle measure_on(CudaContext& context, const Call& call, const Labeled& labeled, const ArrayView* field);

}  // namespace sumac::detail
