// A block's share of the sums of a fusion, which lies in shared memory, since their number is not known to the
// compiler.
//
// Result e of a block is sum e modulo the count of sums, of member e divided by it.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/cuda/block.cuh>
#include <sumac/detail/cuda/block_superaccumulator.cuh>
#include <sumac/detail/ops/sum.hpp>

#include "algorithms/fuse/warp_tile.cuh"

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): offsets in shared memory fit 32 bits.
namespace sumac::detail {

/// Each lane has a running value of each sum, behind its warp's tile.
template <Accuracy A, unsigned Threads>
class BlockSums {
    using Value = RunningSum<A>;

public:
    /// A barrier must follow.
    __device__ BlockSums(const Plan& plan, const FusionTiling& tiling, unsigned warp, std::byte* tile_end)
        : plan_{plan}, tiling_{tiling}, warp_{warp}, mine_{reinterpret_cast<Value*>(tile_end) + (threadIdx.x % 32)} {
#pragma unroll 1
        for (unsigned s = 0; s < plan.sum_count && warp < tiling.warps; ++s) mine_[s * 32] = {};
    }

    /// Adds the `Count` products that `make(round, take)` gives to `take`, for each round of a tile.
    template <unsigned Count, class Make>
    __device__ void add(unsigned s, const PlannedSum& /*sum*/, const Make& make) const {
        Value total = mine_[s * 32];
#pragma unroll 1
        for (unsigned round = 0; round < tiling_.rounds; ++round)
            make(round, [&](int /*i*/, double left, double right) { total.add_product(left, right); });
        mine_[s * 32] = total;
    }

    /// Gives thread e the block's value of result e. It is a barrier.
    [[nodiscard]] __device__ Value join() const {
        __shared__ alignas(Value) std::byte room[Plan::most_width * sizeof(Value)];
        auto* const totals = reinterpret_cast<Value*>(room);
        const unsigned lane = threadIdx.x % 32;
        const unsigned pitch = tiling_.warp_bytes / sizeof(Value);
        __syncthreads();
#pragma unroll 1
        for (unsigned s = warp_; s < plan_.sum_count; s += Threads / 32) {
            const Value* const first = mine_ - (warp_ * pitch) + (s * 32);
            Value total{};
#pragma unroll
            for (unsigned w = 0; w < Threads / 32; ++w) {
                if (w < tiling_.warps) total.merge(first[w * pitch]);
            }
#pragma unroll
            for (unsigned rows = 16; rows != 0; rows /= 2) {
                const unsigned distance = rows * tiling_.group;
                Words<Value> words{total};
                for (std::uint32_t& word : words.word) word = __shfl_down_sync(~0U, word, distance % 32);
                Value other;
                words.copy_to(other);
                if (lane + distance < tiling_.rows * tiling_.group) total.merge(other);
            }
            if (lane < tiling_.group) totals[(lane * plan_.sum_count) + s] = total;
        }
        __syncthreads();
        return threadIdx.x < tiling_.group * plan_.sum_count ? totals[threadIdx.x] : Value{};
    }

    __device__ static Limb limb(unsigned /*e*/, unsigned /*k*/) { return 0; }

private:
    const Plan& plan_;
    const FusionTiling& tiling_;
    unsigned warp_;
    Value* mine_;
};

/// The members share each sum's columns of limbs out, as they do the lanes.
template <unsigned Threads>
class BlockSums<Accuracy::exact, Threads> {
public:
    __device__ BlockSums(const Plan& plan, const FusionTiling& tiling, unsigned /*warp*/, std::byte* /*tile_end*/)
        : plan_{plan}, tiling_{tiling}, columns_{dynamic_shared_memory(), tiling.columns, true, column_for(tiling)} {
        columns_.clear(plan.sum_count, threadIdx.x, Threads);
    }

    template <unsigned Count, class Make>
    __device__ void add(unsigned s, const PlannedSum& sum, const Make& make) const {
        // A column takes 1024 unchecked terms of four products.
        static_assert(Threads * Count <= 4 * 1024);
#pragma unroll 1
        for (unsigned round = 0; round < tiling_.rounds; ++round) {
            double a[Count];
            double b[Count];
            make(round, [&](int i, double left, double right) {
                a[i] = left;
                b[i] = right;
            });
            const auto products = [&](const auto& sink) {
                for (unsigned i = 0; i < Count; ++i) sink.skip(s).add_product(a[i], b[i]);
            };
            // With no error term, a product takes four atomics and not seven.
            const auto values = [&](const auto& sink) {
                for (unsigned i = 0; i < Count; ++i) sink.skip(s).add(fused(a[i], b[i], 0.0));
            };
            if (sum.is_short) {
                columns_.add(values, values);
            } else {
                columns_.add(products, products);
            }
        }
    }

    __device__ static Nothing join() {
        __syncthreads();
        return {};
    }

    [[nodiscard]] __device__ Limb limb(unsigned e, unsigned k) const {
        if (tiling_.group == 1) return columns_.total((e * limb_count) + k);
        return columns_.total((e % plan_.sum_count * limb_count) + k, e / plan_.sum_count, tiling_.group);
    }

private:
    __device__ static unsigned column_for(const FusionTiling& tiling) {
        return tiling.group == 1 ? threadIdx.x : threadIdx.x % 32 % (tiling.columns / tiling.group * tiling.group);
    }

    const Plan& plan_;
    const FusionTiling& tiling_;
    BlockSuperaccumulator columns_;
};

}  // namespace sumac::detail
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
