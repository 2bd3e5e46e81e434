// One thread's share of a reduction in a kernel, and the block's part in starting exact sums.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <cuda/cmath>

#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/block_superaccumulator.cuh>
#include <sumac/detail/ops/operation.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/ops/subtotal.hpp>
#include <sumac/detail/runtime/faults.hpp>
#include <sumac/detail/runtime/launch_params.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac {
namespace detail {

/// The columns of limbs that Sumac's own kernels give each exact sum of `Op`.
template <class Op>
inline constexpr std::uint32_t own_columns =
    HasExactSums<Op> ? columns_within(Split<Op>::sums, default_shared_limit(0)) : 0;

__device__ inline std::uint32_t* dynamic_shared_memory() {
    extern __shared__ uint4 sumac_dynamic_shared[];
    return reinterpret_cast<std::uint32_t*>(sumac_dynamic_shared);
}

__device__ inline std::uint32_t dynamic_shared_bytes() {
    std::uint32_t bytes = 0;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return bytes;
}

/// A thread's handle on its block's superaccumulators. It cannot be copied, since a copy would not be a separate sum.
template <std::size_t Sums>
class ThreadSuperaccumulator {
    using Block = CudaBlock<>;

public:
    /// In a caller's kernel. It is a barrier.
    __device__ explicit ThreadSuperaccumulator(const ExactLaunchParams& params) : columns{locate(params)} {
        __syncthreads();
        columns.clear(Sums, Block::thread(), Block::threads());
        // A serial number, by which older accumulators know that they are stale. Any first value will do.
        if (Block::thread() == 0) ++columns.word_after(Sums);
        __syncthreads();
        serial_ = columns.word_after(Sums);
    }

    /// In one of Sumac's kernels, which has no other use for shared memory. It is a barrier.
    template <unsigned Threads>
    __device__ ThreadSuperaccumulator(const ExactLaunchParams& params, CudaBlock<Threads> /*block*/,
                                      std::uint32_t count, unsigned column = threadIdx.x)
        : columns{count != 0 ? BlockSuperaccumulator{dynamic_shared_memory(), count, true, column}
                             : in_global_memory(params, blockIdx.x, threadIdx.x)} {
        columns.clear(Sums, threadIdx.x, Threads);
        __syncthreads();
    }

    ThreadSuperaccumulator(ThreadSuperaccumulator&&) = default;
    ThreadSuperaccumulator& operator=(ThreadSuperaccumulator&&) = default;
    ThreadSuperaccumulator(const ThreadSuperaccumulator&) = delete;
    ThreadSuperaccumulator& operator=(const ThreadSuperaccumulator&) = delete;
    ~ThreadSuperaccumulator() = default;

    /// Whether the columns of a caller's kernel hold this accumulator's terms. If they do not, it reports why.
    [[nodiscard]] __device__ bool is_valid(const ExactLaunchParams& params) const {
        const bool lacks_room = columns.count() == 0 && params.columns != 0;
        if (!lacks_room && (columns.count() == 0 || serial_ == columns.word_after(Sums))) [[likely]]
            return true;
        if (Block::thread() == 0) {
            report(params, lacks_room ? Fault::short_shared_memory : Fault::stale_accumulator, dynamic_shared_bytes());
        }
        return false;
    }

    BlockSuperaccumulator columns;

private:
    __device__ static BlockSuperaccumulator in_global_memory(const ExactLaunchParams& params, std::uint64_t place,
                                                             unsigned thread) {
        return {params.global_columns + (place * (column_bytes(Sums, 1) / sizeof(std::uint32_t))), 1, false, thread};
    }

    __device__ static BlockSuperaccumulator locate(const ExactLaunchParams& params) {
        if (params.columns == 0) {
            if (Block::places() <= std::uint64_t{params.blocks} * params.count) {
                return in_global_memory(params, Block::place(), Block::thread());
            }
        } else if (const std::size_t needed = params.shared_behind + shared_column_bytes(Sums, params.columns);
                   needed <= dynamic_shared_bytes()) [[likely]] {
            const std::uint32_t packs_before =
                cuda::ceil_div(dynamic_shared_bytes() - static_cast<std::uint32_t>(needed), 16U);
            return {dynamic_shared_memory() + (std::size_t{packs_before} * 4), params.columns, true, Block::thread()};
        }
        // With too many blocks or too little memory, every limb is this one word until `reduce` reports the fault.
        __shared__ std::uint32_t nowhere;
        return {&nowhere, 0, true, 0};
    }

    std::uint32_t serial_ = 0;
};

struct TermGroup;
struct WideTile;

}  // namespace detail

template <Operation Op>
class ReduceArg;

/// One thread's share of a reduction. `ReduceArg::accumulator` makes it. One with exact sums cannot be copied.
template <Operation Op>
class Accumulator {
public:
    /// Takes one term. It needs no barrier, so divergent code may call it.
    template <class Term>
    __device__ void add(const Term& term) {
        if constexpr (exact) {
            add_together(term);
        } else {
            detail::add_term(op_, value_, term);
        }
    }

    /// Takes all the terms of `terms`.
    __device__ void add(const Subtotal<Op>& terms) {
        const auto merge = [&](detail::RestValue<Op>& value, const auto& into) {
            detail::Split<Op>::merge(op_, value, into, terms.value());
        };
        if constexpr (exact) {
            // Adding an `ExactSum` resolves its own carries, so there is no second pass.
            sums_.columns.add([&](const auto& into) { merge(value_, into); }, [](const auto& /*into*/) {});
        } else {
            merge(value_, sums_);
        }
    }

private:
    friend class ReduceArg<Op>;
    friend struct detail::TermGroup;
    friend struct detail::WideTile;

    static constexpr bool exact = detail::HasExactSums<Op>;
    using ExactSums =
        std::conditional_t<exact, detail::ThreadSuperaccumulator<detail::Split<Op>::sums>, detail::NoSums>;

    /// Taking n terms at once counts as n threads against a column's limit of 1024.
    template <class... Terms>
    __device__ void add_together(const Terms&... terms) {
        const auto feed = [&](detail::RestValue<Op>& value, const auto& into) {
            (detail::Split<Op>::add(op_, value, into, terms), ...);
        };
        sums_.columns.add([&](const auto& into) { feed(value_, into); },
                          [&](const auto& into) {
                              detail::RestValue<Op> discarded = value_;
                              feed(discarded, into);
                          });
    }

    template <class... Place>
    __device__ explicit Accumulator(const Op& op, const Place&... place)
        : op_{op}, value_{detail::Split<Op>::rest(op).identity()}, sums_{place...} {}

    [[nodiscard]] __device__ auto sink() const {
        if constexpr (exact) {
            return sums_.columns;
        } else {
            return sums_;
        }
    }

    Op op_;
    detail::RestValue<Op> value_;
    ExactSums sums_;
};

}  // namespace sumac

SUMAC_END_STRICT_CALLS
