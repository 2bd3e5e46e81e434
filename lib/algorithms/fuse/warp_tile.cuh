// One warp's tile of a fusion: a run of each vector, staged in shared memory in the vector's own format.
//
// A lane works on packs of 16 bytes of `T`, and its pack p of a vector is number 32 p + lane of the staged ones. Where
// a whole tile lies in memory just as it is staged, the lanes copy it together, 16 bytes each. Otherwise each copies
// its own reals one by one. So alignment and strides change the copies, and never the arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <cuda/std/array>

#include <sumac/detail/cuda/accumulator.cuh>

#include "algorithms/fuse/plan.hpp"

// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result): offsets in shared memory fit 32 bits.
namespace sumac::detail {

/// How the blocks divide a fusion, and their shared memory. A block takes `group` members. If that is more than one,
/// they are interleaved, and each lane has the member of its own number, modulo `group`.
struct FusionTiling {
    std::int64_t step;            // from one tile of a warp to its next, in elements
    std::uint32_t tile_elements;  // of each member
    std::uint32_t tile_reals;     // that are staged of each vector
    std::uint32_t group;
    std::uint32_t rows;    // the lanes that each member has
    std::uint32_t rounds;  // in a tile
    std::uint32_t warps;   // that take tiles; the others would have no shared memory
    std::uint32_t blocks;  // for each group
    std::uint32_t fan_in;
    std::uint32_t columns;  // of limbs, for each exact sum; they come first in shared memory
    std::uint32_t coefficients_offset;
    std::uint32_t warps_offset;
    std::uint32_t warp_bytes;  // a tile, and then a lane's share of each inexact sum
    bool unrounded;
    FusionLayout layout;
};

/// Starts to copy an `S`.
template <class S>
__device__ void start_copy(void* staged, const void* from) {
#if __CUDA_ARCH__ >= 800
    const auto to = static_cast<std::uint32_t>(__cvta_generic_to_shared(staged));
    if constexpr (sizeof(S) == sizeof(uint4)) {  // NOLINT(bugprone-branch-clone)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(__cvta_generic_to_global(from))
                     : "memory");
    } else {
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(to), "l"(__cvta_generic_to_global(from)),
                     "n"(sizeof(S))
                     : "memory");
    }
#else
    *static_cast<S*>(staged) = *static_cast<const S*>(from);
#endif
}

template <Real T>
class WarpTile {
public:
    static constexpr unsigned pack_reals = sizeof(uint4) / sizeof(T);
    static constexpr unsigned round_packs = 2;
    static constexpr unsigned round_reals = round_packs * pack_reals;  // that a lane holds at a time

    /// It starts at the warp's first tile.
    __device__ WarpTile(const Plan& plan, const FusionTiling& tiling, unsigned warp)
        : plan_{plan},
          tiling_{tiling},
          staged_{reinterpret_cast<std::byte*>(dynamic_shared_memory()) + tiling.warps_offset +
                  (warp * tiling.warp_bytes)},
          first_{warp < tiling.warps ? std::int64_t{(blockIdx.y * tiling.warps) + warp} * tiling.tile_elements
                                     : plan.n} {
        if (tiling.group > 1) [[unlikely]] {
            column_ = lane() % tiling.group;
        } else {
            const PlannedVector& own = plan.vectors[::min(lane(), plan.vector_count - 1U)];
            own_use_ = own.use;
            own_first_ = plan.members == 1 ? own.data : plan.address(own, blockIdx.x);
            as_staged_ = __ballot_sync(
                ~0U,
                static_cast<int>(own.is_dense && reinterpret_cast<std::uintptr_t>(own_first_) % sizeof(uint4) == 0));
            own_first_ += first_ * plan.parts << size_bits(own_use_.format());
        }
    }

    __device__ static unsigned lane() { return threadIdx.x % 32; }

    /// This lane's member, within the block's group.
    [[nodiscard]] __device__ unsigned column() const { return column_; }

    /// What follows the tile in the warp's shared memory.
    [[nodiscard]] __device__ std::byte* end() const { return staged_ + (plan_.staged_bytes * tiling_.tile_reals); }

    [[nodiscard]] __device__ bool exists() const { return first_ < plan_.n; }

    __device__ void advance() {
        __syncwarp();
        first_ += tiling_.step;
        own_first_ += tiling_.step * plan_.parts << size_bits(own_use_.format());
    }

    /// Starts to stage the tile. Past the vectors' end, it is zero.
    __device__ void start_loads() {
        in_packs_ = elements_present() == tiling_.tile_elements ? as_staged_ : 0;
        const unsigned own_sizes = (own_use_.place() * tiling_.tile_reals << 2U) | size_bits(own_use_.format());
        each_vector(plan_.loads & in_packs_, [&](int k) {
            const std::byte* const from = first_of(k) + (lane() * sizeof(uint4));
            const unsigned sizes = __shfl_sync(~0U, own_sizes, k);
            std::byte* const to = staged_ + (sizes >> 2U) + (lane() * sizeof(uint4));
            const auto bytes = static_cast<int>((tiling_.tile_reals << sizes % 4) - (lane() * sizeof(uint4)));
#pragma unroll 1
            for (int at = 0; at < bytes; at += 2 * warp_step) {
                start_copy<uint4>(to + at, from + at);
                if (at + warp_step < bytes) start_copy<uint4>(to + at + warp_step, from + at + warp_step);
            }
        });
        if (const unsigned others = plan_.loads & ~in_packs_; others != 0) [[unlikely]] {
            each_by_reals(others, [&](auto real, const PlannedVector& vector, const Share& share) {
                gather<decltype(real)>(vector, share);
            });
        }
    }

    __device__ static void finish_loads() {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_all;" ::: "memory");
#endif
        __syncwarp();
    }

    /// This lane's reals of a round, in `values`. `IsUsual` says that the vector's format is that of `T`.
    template <bool IsUsual = false>
    __device__ const T* read(Use use, unsigned round, T (&values)[round_reals]) const {
        with_format<T>(IsUsual ? format_of<T> : use.format(), [&]<class S>(S /*type*/) {
            for (unsigned p = 0; p < round_packs; ++p) {
                const Pack<S> pack = packs<S>(staged(use), round)[p * 32];
                for (unsigned i = 0; i < pack_reals; ++i) values[(p * pack_reals) + i] = pack.reals[i];
            }
        });
        return values;
    }

    /// Stages the value of an update, and stores it too if it can go to memory as it is.
    template <bool IsUsual>
    __device__ void write(const PlannedUpdate& update, unsigned round, const T (&values)[round_reals]) const {
        const Use use = update.target;
        std::byte* const to = first_of(use.vector());
        const bool stores = update.is_final != 0 && (in_packs_ >> use.vector() & 1U) != 0;
        with_format<T>(IsUsual ? format_of<T> : use.format(), [&]<class S>(S /*type*/) {
            for (unsigned p = 0; p < round_packs; ++p) {
                Pack<S> pack;
                for (unsigned i = 0; i < pack_reals; ++i) pack.reals[i] = static_cast<S>(values[(p * pack_reals) + i]);
                packs<S>(staged(use), round)[p * 32] = pack;
                if (stores) packs<S>(to, round)[p * 32] = pack;
            }
        });
    }

    /// Stores the targets that `write` could not, and leaves them zero past the vectors' end.
    __device__ void finish_stores() const {
        if (const unsigned others = plan_.stores & ~in_packs_; others != 0) [[unlikely]] {
            each_by_reals(others, [&](auto real, const PlannedVector& vector, const Share& share) {
                scatter<decltype(real)>(vector, share);
            });
        }
    }

private:
    static constexpr int warp_step = 32 * sizeof(uint4);

    template <class S>
    struct alignas(sizeof(S) * pack_reals) Pack {
        S reals[pack_reals];
    };

    /// A lane's elements of a tile. Neighbouring lanes have neighbouring members, or else neighbouring packs.
    struct Share {
        std::byte* first;  // the member's first element in the tile
        unsigned present;  // its elements from there on, or 0 if the lane has no member
        unsigned start;    // the lane's first,
        unsigned step;     // and how far apart those of a pack are
    };

    template <class Body>
    __device__ static void each_vector(unsigned vectors, const Body& body) {
#pragma unroll 1
        for (; vectors != 0; vectors &= vectors - 1) body(__ffs(static_cast<int>(vectors)) - 1);
    }

    /// Calls `body(real, vector, share)`, where `real` is an integer with the size of the vector's reals.
    template <class Body>
    __device__ void each_by_reals(unsigned vectors, const Body& body) const {
        const bool is_alone = tiling_.group == 1;
        const unsigned row = is_alone ? lane() : lane() / tiling_.group;
        const unsigned member = (blockIdx.x * tiling_.group) + column_;
        const bool is_active = row < tiling_.rows && member < plan_.members;
        Share share{nullptr, is_active ? elements_present() : 0, is_alone ? row * pack_elements() : row,
                    is_alone ? 1 : tiling_.rows};
        each_vector(vectors, [&](int k) {
            const PlannedVector vector = plan_.vectors[k];
            share.first = plan_.address(vector, is_active ? member : 0) + (first_ * vector.element_step);
            if (vector.use.format() <= Format::bfloat16) {
                body(std::uint16_t{}, vector, share);
            } else if (vector.use.format() == Format::float32 || sizeof(T) == sizeof(float)) {
                body(std::uint32_t{}, vector, share);
            } else if constexpr (sizeof(T) == sizeof(double)) {
                body(std::uint64_t{}, vector, share);
            }
        });
    }

    [[nodiscard]] __device__ std::byte* staged(Use use) const { return staged_ + (use.place() * tiling_.tile_reals); }

    template <class S>
    __device__ static Pack<S>* packs(std::byte* first, unsigned round) {
        return reinterpret_cast<Pack<S>*>(first) + ((round * round_packs * 32) + lane());
    }

    /// Where the tile of vector `k` starts in memory, if that is as it is staged. The whole warp calls it.
    [[nodiscard]] __device__ std::byte* first_of(int k) const {
        return static_cast<std::byte*>(
            __cvta_global_to_generic(__shfl_sync(~0U, __cvta_generic_to_global(own_first_), k)));
    }

    /// The elements of a member that the tile has.
    [[nodiscard]] __device__ unsigned elements_present() const {
        return plan_.n - first_ < tiling_.tile_elements ? static_cast<unsigned>(plan_.n - first_)
                                                        : tiling_.tile_elements;
    }

    [[nodiscard]] __device__ unsigned pack_elements() const { return pack_reals >> (plan_.parts - 1U); }

    /// Calls `visit(i, address, exists)` for each real of one of this lane's packs.
    template <class S, class Visit>
    __device__ void each_real(const PlannedVector& vector, const Share& share, unsigned pack,
                              const Visit& visit) const {
        const unsigned shift = plan_.parts - 1U;
        const unsigned start = (pack * pack_elements() * tiling_.rows) + share.start;
#pragma unroll
        for (unsigned i = 0; i < pack_reals; ++i) {
            const unsigned element = start + ((i >> shift) * share.step);
            const unsigned part = i & shift;
            std::byte* address = share.first + (element * vector.element_step);
            if (vector.outer_axes != 0) [[unlikely]]
                address += plan_.skipped(vector, first_ + element);
            visit(i, reinterpret_cast<S*>(address) + part, element < share.present && part < vector.parts);
        }
    }

    template <class S>
    __device__ void gather(const PlannedVector& vector, const Share& share) const {
#pragma unroll 1
        for (unsigned round = 0; round < tiling_.rounds; ++round) {
            Pack<S>* const mine = packs<S>(staged(vector.use), round);
            // No asynchronous copy is as small as 16 bits, so those are loaded a round at a time.
            [[maybe_unused]] Pack<S> loaded[round_packs];
            for (unsigned p = 0; p < round_packs; ++p) {
                each_real<S>(vector, share, (round * round_packs) + p, [&](unsigned i, S* from, bool exists) {
                    if constexpr (sizeof(S) == 2) {
                        loaded[p].reals[i] = exists ? *from : S{};
                    } else if (exists) {
                        start_copy<S>(mine[p * 32].reals + i, from);
                    } else {
                        mine[p * 32].reals[i] = 0;
                    }
                });
            }
            for (unsigned p = 0; p < round_packs && sizeof(S) == 2; ++p) mine[p * 32] = loaded[p];
        }
    }

    template <class S>
    __device__ void scatter(const PlannedVector& vector, const Share& share) const {
#pragma unroll 1
        for (unsigned p = 0; p < tiling_.rounds * round_packs; ++p) {
            Pack<S>& mine = packs<S>(staged(vector.use), 0)[p * 32];
            const Pack<S> pack = mine;
            each_real<S>(vector, share, p, [&](unsigned i, S* to, bool exists) {
                if (exists) {
                    *to = pack.reals[i];
                } else {
                    mine.reals[i] = 0;
                }
            });
        }
    }

    const Plan& plan_;
    const FusionTiling& tiling_;
    std::byte* staged_;
    std::int64_t first_;  // the tile's first element
    unsigned column_ = 0;

    // Lane k keeps the place of vector k, since working that out for each tile would cost more than the copy.
    std::byte* own_first_ = nullptr;
    Use own_use_{};

    unsigned as_staged_ = 0;  // a bit for each vector whose tiles lie in memory as they are staged,
    unsigned in_packs_ = 0;   // and the same if this tile is whole
};

}  // namespace sumac::detail
// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)
