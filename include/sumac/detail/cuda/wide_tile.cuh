// One block's work on a tile, which is a few columns of a table, with neighbouring threads on different ones.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/cuda/accumulator.cuh>
#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/sweep.cuh>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/wide_step.hpp>

namespace sumac::detail {

struct WideTile {
    static constexpr unsigned threads = 256;
    static constexpr int resident = 4;  // the blocks on a multiprocessor, for the usual operations

    /// Each column of the table has a column of limbs to itself, so its terms collide with no other's.
    template <class Op>
    static constexpr unsigned most_columns = !HasExactSums<Op> ? 32 : own_columns<Op> + (own_columns<Op> == 0 ? 1 : 0);

    /// The indices in flight in one thread. Exact sums stay within their limit of 1024 unchecked terms.
    template <class Op>
    static constexpr int depth =
        sizeof(ValueOf<Op>) > 32 && !HasExactSums<Op> ? 1 : 4 * (sizeof(ValueOf<Op>) <= 8 ? 2 : 1);

    /// A block's memory for its limbs.
    template <class Op>
    static constexpr std::size_t shared_bytes = shared_column_bytes(Split<Op>::sums, own_columns<Op>);

    template <class Op>
    static constexpr std::size_t global_column_bytes =
        HasExactSums<Op> && own_columns<Op> == 0 ? column_bytes(Split<Op>::sums, 1) : 0;

    /// Reduces the columns of `run`. Thread t passes number t modulo their count, of which the block takes share
    /// `share` of `shares`. All else is as in `finish_wide`.
    template <class Op, class Column>
    __device__ static bool reduce(const Op& op, const WideWriter& writer, const ReductionTree& tree,
                                  const ResultRun& run, const Column& column, unsigned share, unsigned shares) {
        const unsigned columns = run.width;
        const CudaBlock<threads> block;
        const unsigned height = threads / columns;
        Accumulator<Op> terms = accumulator(op, writer.params, columns);
        if (const unsigned row = threadIdx.x / columns; row < height) {
            const std::int64_t batch = std::int64_t{depth<Op>} * height;
            std::int64_t i = (share * batch) + row;
#pragma unroll 1
            for (; i + batch - height < column.n; i += shares * batch) {
                TermGroup::add<depth<Op>>(terms, [&](int step) { return column(i + (std::int64_t{step} * height)); });
            }
#pragma unroll 1
            for (; i < column.n; i += height) terms.add(column(i));
        }
        block.reduce_across(Split<Op>::rest(op), terms.value_, columns, height);
        if constexpr (HasExactSums<Op>) __syncthreads();
        const auto limb = [&](auto e, auto k) { return limb_total(terms, e, k, columns); };
        return finish_wide<most_columns<Op>>(block, op, writer, tree, run, terms.value_, limb, column);
    }

private:
    /// This is not in the lambda, where nvcc 12.8 checks the branch that is not taken.
    template <class Op>
    __device__ static auto limb_total([[maybe_unused]] Accumulator<Op>& terms, [[maybe_unused]] unsigned e,
                                      [[maybe_unused]] unsigned k, [[maybe_unused]] unsigned columns) {
        if constexpr (HasExactSums<Op>) return terms.sink().total(k, e, columns);
    }

    template <class Op>
    __device__ static Accumulator<Op> accumulator(const Op& op, [[maybe_unused]] const ExactLaunchParams& params,
                                                  [[maybe_unused]] unsigned columns) {
        if constexpr (HasExactSums<Op>) {
            const unsigned mine = threadIdx.x % (most_columns<Op> / columns * columns);
            return Accumulator<Op>{op, params, CudaBlock<threads>{}, std::uint32_t{own_columns<Op>}, mine};
        } else {
            return Accumulator<Op>{op};
        }
    }
};

}  // namespace sumac::detail
