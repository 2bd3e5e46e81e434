// The handle through which a kernel finishes a reduction.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

#include <sumac/accumulate/operation.hpp>
#include <sumac/cuda/block.cuh>
#include <sumac/protocol/device.hpp>
#include <sumac/protocol/last_block.hpp>
#include <sumac/protocol/route.hpp>

namespace sumac {

/// A kernel argument that carries `count` reductions, each fed by `blocks` blocks. `Reducer::launch` makes it, and
/// it serves that one launch.
template <Operation Op>
class ReduceArg {
    static_assert(alignof(ValueOf<Op>) <= detail::storage_alignment,
                  "sumac: an operation's value is aligned to at most 256 bytes");

public:
    ReduceArg(const Op& op, const detail::Route& route, cudaStream_t stream)
        : route_{route}, stream_{stream}, op_{op} {}

    /// The stream on which the kernel must be launched.
    [[nodiscard]] cudaStream_t stream() const { return stream_; }

    /// The dynamic shared memory that the launch must add to the kernel's own, which starts at offset 0 as usual.
    /// It is none for accumulators that live in registers.
    [[nodiscard]] std::size_t shared_bytes() const {
        return 0;
    }  // NOLINT(readability-convert-member-functions-to-static)

    /// The blocks that feed each reduction.
    [[nodiscard]] __host__ __device__ unsigned blocks() const { return route_.blocks; }

    /// An empty accumulator for this thread. The whole block calls it.
    [[nodiscard]] __device__ Accumulator<Op> accumulator() const { return Accumulator<Op>{op_}; }

    /// Feeds the block's accumulators to reduction `index`. It is a barrier: every thread of the block calls it with
    /// the same `index`, and a block feeds an index once.
    template <std::integral Index = int>
    __device__ void reduce(const Accumulator<Op>& terms, Index index = 0) const {
        detail::finish_block(detail::CudaBlock<>{}, op_, route_, terms.value_, static_cast<std::int64_t>(index));
    }

    /// The same, for one term from each thread.
    template <class Term, std::integral Index = int>
    __device__ void reduce(const Term& term, Index index = 0) const {
        Accumulator<Op> terms = accumulator();
        terms.add(term);
        reduce(terms, index);
    }

    /// For Sumac's own kernels, whose one-dimensional grid is right by construction, and which reduce only once.
    /// Leaving out the checks, and the reads of the launch's shape, shortens a small call.
    template <unsigned Threads>
    __device__ void reduce(const Accumulator<Op>& terms, detail::CudaBlock<Threads> block) const {
        detail::finish_seated(block, op_, route_, terms.value_, 0, blockIdx.x);
    }

private:
    detail::Route route_;
    cudaStream_t stream_;
    Op op_;
};

}  // namespace sumac
