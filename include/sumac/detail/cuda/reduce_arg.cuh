// The handle through which a kernel finishes a reduction.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <sumac/detail/cuda/accumulator.cuh>
#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/finish.cuh>
#include <sumac/detail/cuda/launch_check.hpp>
#include <sumac/detail/cuda/shared_reservation.hpp>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/device.hpp>
#include <sumac/detail/runtime/last_block.hpp>
#include <sumac/detail/runtime/launch_params.hpp>

namespace sumac {

/// A kernel argument that carries `count` reductions, each fed by `blocks` blocks. `Reducer::launch` makes it, and
/// it serves that one launch.
template <Operation Op>
class ReduceArg {
    static_assert(alignof(ValueOf<Op>) <= detail::storage_alignment,
                  "sumac: an operation's value is aligned to at most 256 bytes");
    static constexpr bool exact = detail::HasExactSums<Op>;

public:
    ReduceArg(const Op& op, const detail::LaunchParamsOf<Op>& params, cudaStream_t stream)
        : params_{params}, stream_{stream}, op_{op} {}

    /// The stream on which the kernel must be launched.
    [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

    /// The dynamic shared memory that the launch must add to the kernel's own, which starts at offset 0 as usual.
    /// Only exact sums take any, and their `launch` throws if its `start` never asks.
    [[nodiscard]] std::size_t shared_bytes() const {
        if constexpr (exact) {
            if (params_.columns != 0) detail::SharedReservation::note_asked(params_.shared_behind);
            return detail::shared_column_bytes(detail::Split<Op>::sums, params_.columns);
        } else {
            return 0;
        }
    }

    /// The blocks that feed each reduction.
    [[nodiscard]] __host__ __device__ unsigned blocks() const { return params_.blocks; }

    /// An empty accumulator for this thread. The whole block calls it.
    /// With exact sums it is a barrier, and this arg's earlier accumulators can no longer be used.
    [[nodiscard]] __device__ Accumulator<Op> accumulator() const {
        if constexpr (exact) {
            return Accumulator<Op>{op_, params_};
        } else {
            return Accumulator<Op>{op_};
        }
    }

    /// Feeds the block's accumulators to reduction `index`. It is a barrier: every thread of the block calls it with
    /// the same `index`, and a block feeds an index once.
    template <std::integral Index = int>
    __device__ void reduce(const Accumulator<Op>& terms, Index index = 0) const {
        if constexpr (exact) {
            if (!terms.sums_.is_valid(params_)) return;
        }
        detail::finish_block(detail::CudaBlock<>{}, op_, params_, terms.value_, static_cast<std::int64_t>(index),
                             terms.sink());
    }

    /// The same, for one term from each thread. It makes an accumulator of its own.
    template <class Term, std::integral Index = int>
    __device__ void reduce(const Term& term, Index index = 0) const {
        Accumulator<Op> terms = accumulator();
        terms.add(term);
        reduce(terms, index);
    }

    /// These two are for Sumac's own kernels, whose one-dimensional grid is right by construction, and which reduce
    /// only once. Leaving out the checks, and the reads of the launch's shape, shortens a small call.
    template <unsigned Threads>
    [[nodiscard]] __device__ Accumulator<Op> accumulator([[maybe_unused]] detail::CudaBlock<Threads> block) const {
        if constexpr (exact) {
            return Accumulator<Op>{op_, params_, block, std::uint32_t{detail::own_columns<Op>}};
        } else {
            return accumulator();
        }
    }

    template <unsigned Threads>
    __device__ void reduce(const Accumulator<Op>& terms, detail::CudaBlock<Threads> block) const {
        if constexpr (exact) __syncthreads();
        detail::reduce_across_blocks(block, op_, params_, terms.value_, 0, blockIdx.x, terms.sink());
    }

    /// This too is for Sumac's own kernels, and comes before `reduce`.
    __device__ void report_bad_input(std::uint32_t figure) const {
        detail::report(params_, detail::Fault::bad_input, figure);
    }

private:
    detail::LaunchParamsOf<Op> params_;
    detail::CheckedStream stream_;
    Op op_;
};

}  // namespace sumac
