// Takes a block's eight complex tiles along their vectors, through shared memory.
//
// So many tiles keep the tensor cores busy only if each vector comes once for the block, and long before its use.
#pragma once

#include <concepts>
#include <cstdint>

#include <sumac/detail/cuda/accumulator.cuh>

#include "algorithms/block/tile_sweep.cuh"

namespace sumac::detail {

struct StagedTile : TensorTile<2, 32, 16> {
    static constexpr int side = 64;  // of the panel
    static constexpr int buffers = 4;
    static constexpr int packs = lanes_along * depth;  // of each vector in a buffer, which holds one batch
    static constexpr int buffer_packs = 2 * side * packs;
    static constexpr int shared_bytes = buffers * buffer_packs * static_cast<int>(sizeof(uint4));
};

template <class Tile>
inline constexpr bool is_staged = std::same_as<Tile, StagedTile>;

/// A block of 256 threads takes every `gridDim.z`th batch. A thread copies the same pack of every 16th vector.
template <Real T>
class StagedSweep {
    using Tile = StagedTile;
    static constexpr int width = sizeof(uint4) / sizeof(T);
    static constexpr int batch = Tile::packs * width;
    static constexpr int spacing = 256 / Tile::packs;
    static constexpr int copies = 2 * Tile::side / spacing;
    using Pack = cuda::std::array<T, width>;

public:
    /// The panel's corner is (`top`, `left`). Past the end of a list it reads the last vector again.
    __device__ StagedSweep(const Addresses& all, Side down, Side across, int top, int left, std::int64_t reals)
        : reals_{reals} {
        for (int k = 0; k < copies; ++k) {
            const Side& side = k < copies / 2 ? down : across;
            const int index = (k < copies / 2 ? top : left) + (own_vector(k) % Tile::side);
            vectors_[k] = static_cast<const T*>(address_at(all, side.first + ::min(index, side.count - 1)));
            addresses_ |= reinterpret_cast<std::uintptr_t>(vectors_[k]);
        }
    }

    /// The warp's tile has its corner at (`top`, `left`) of the panel. It is a barrier.
    __device__ void run(Tile& tile, int top, int left, bool has_work) const {
        const std::int64_t stride = std::int64_t{gridDim.z} * batch;
        std::int64_t first = std::int64_t{blockIdx.z} * batch;
#pragma unroll 1
        for (int buffer = 0; buffer < Tile::buffers - 1; ++buffer) copy(first + (buffer * stride), buffer);
#pragma unroll 1
        for (unsigned turn = 0; first < reals_; first += stride, ++turn) {
            await<Tile::buffers - 2>();
            copy(first + ((Tile::buffers - 1) * stride), (turn + Tile::buffers - 1) % Tile::buffers);
            if (has_work) add(tile, turn % Tile::buffers, top, Tile::side + left);
        }
        await<0>();
    }

private:
    __device__ static int own_vector(int k) { return static_cast<int>(threadIdx.x / Tile::packs) + (k * spacing); }

    /// Odd vectors swap the halves of each row of banks, so that no two lanes of a load meet in one.
    __device__ static uint4* place_of(unsigned buffer, int vector, int pack) {
        return reinterpret_cast<uint4*>(dynamic_shared_memory()) + (std::size_t{buffer} * Tile::buffer_packs) +
               (std::ptrdiff_t{vector} * Tile::packs) + (pack ^ (vector % 2 * Tile::lanes_along));
    }

    /// Waits for all but the last `Pending` batches of every thread.
    template <int Pending>
    __device__ static void await() {
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
        __syncthreads();
    }

    /// Starts to copy this thread's packs from real `at` on, with zeros after `count` reals.
    template <int Bytes>
    __device__ void copy_packs([[maybe_unused]] unsigned buffer, [[maybe_unused]] std::int64_t at,
                               [[maybe_unused]] int count) const {
#if __CUDA_ARCH__ >= 800
#pragma unroll
        for (int offset = 0; offset < int{sizeof(uint4)}; offset += Bytes) {
            const int bytes = ::min(::max((count * int{sizeof(T)}) - offset, 0), Bytes);
            const std::int64_t skipped = bytes == 0 ? 0 : at + (offset / int{sizeof(T)});
#pragma unroll
            for (int k = 0; k < copies; ++k) {
                const auto to = static_cast<unsigned>(__cvta_generic_to_shared(
                                    place_of(buffer, own_vector(k), threadIdx.x % Tile::packs))) +
                                offset;
                const std::size_t from = __cvta_generic_to_global(vectors_[k] + skipped);
                if constexpr (Bytes == sizeof(uint4)) {  // NOLINT(bugprone-branch-clone)
                    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(bytes)
                                 : "memory");
                } else {
                    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(to), "l"(from), "n"(Bytes),
                                 "r"(bytes)
                                 : "memory");
                }
            }
        }
#endif
    }

    /// Alignment changes the width of the copies, and never the result.
    __device__ void copy(std::int64_t first, unsigned buffer) const {
        const std::int64_t at = first + (std::int64_t{threadIdx.x % Tile::packs} * width);
        const auto count = static_cast<int>(::min(::max(reals_ - at, std::int64_t{0}), std::int64_t{width}));
        // memcheck counts a whole copy as read, even where it is filled with zeros. So an end goes real by real.
        const std::uintptr_t offsets = count == width ? addresses_ : sizeof(T);
        if (offsets % 16 == 0) {
            copy_packs<16>(buffer, at, count);
        } else {
            offsets % 8 == 0 ? copy_packs<8>(buffer, at, count) : copy_packs<sizeof(T)>(buffer, at, count);
        }
#if __CUDA_ARCH__ >= 800
        asm volatile("cp.async.commit_group;" ::: "memory");
#endif
    }

    __device__ static void add(Tile& tile, unsigned buffer, int top, int left) {
        const auto lane = static_cast<int>(threadIdx.x % 32);
#pragma unroll
        for (int step = 0; step < Tile::depth; ++step) {
            const auto load = [&](int corner, int k) {
                const int pack = (step * Tile::lanes_along) + (lane % Tile::lanes_along);
                return detail::bit_cast<Pack>(uint4{*place_of(buffer, corner + Tile::vector_of(k, lane), pack)});
            };
            Pack rows[Tile::row_loads];
            Pack columns[Tile::column_loads];
            for (int k = 0; k < Tile::row_loads; ++k) rows[k] = load(top, k);
            for (int k = 0; k < Tile::column_loads; ++k) columns[k] = load(left, k);
            add_packs(tile, rows, columns);
        }
    }

    const T* vectors_[copies];
    std::uintptr_t addresses_ = 0;
    std::int64_t reals_;
};

}  // namespace sumac::detail
