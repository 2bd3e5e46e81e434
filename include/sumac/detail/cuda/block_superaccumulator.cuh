// A block's superaccumulators, with a column of limbs for each lane, in its own bank, or fewer if memory is short.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/cuda/limb_column.cuh>
#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/ops/limbs.hpp>

namespace sumac::detail {

/// The sink of a thread's columns in shared memory.
struct SharedMemorySink {
    LimbColumn<true> column;
    CarryFlags* flags;

    [[nodiscard]] __device__ SharedMemorySink skip(std::size_t sums) const { return {column.skip(sums), flags}; }
    __device__ void add(double x) const { column.add(x, *flags); }
    __device__ void add_product(double a, double b) const { column.add_product(a, b, *flags); }
    __device__ void add(const ExactSum& terms) const { LimbColumn<true>::add(column, terms); }
};

/// The sink that gets the same terms again when `CarryFlags` shows a full limb, an infinity or a NaN.
struct CarrySink {
    LimbColumn<true> column;

    [[nodiscard]] __device__ CarrySink skip(std::size_t sums) const { return {column.skip(sums)}; }
    __device__ void add(double x) const { LimbColumn<true>::resolve(column, x); }
    __device__ void add_product(double a, double b) const { add(fused(a, b, 0.0)); }
    __device__ static void add(const ExactSum& /*terms*/) {}
};

/// The sink in device memory. Its work stays out of line, since every caller's kernel has it and few use it.
struct GlobalMemorySink {
    LimbColumn<false> column;

    [[nodiscard]] __device__ GlobalMemorySink skip(std::size_t sums) const { return {column.skip(sums)}; }
    __device__ void add(double x) const { multiply(column, x, 1); }
    __device__ void add_product(double a, double b) const { multiply(column, a, b); }
    __device__ void add(const ExactSum& terms) const { LimbColumn<false>::add(column, terms); }

    __device__ __noinline__ static void multiply(LimbColumn<false> target, double a, double b) {
        keep_together([&] {
            CarryFlags flags;
            target.add_product(a, b, flags);
            flags.if_any([&] { LimbColumn<false>::resolve(target, fused(a, b, 0.0)); });
        });
    }
};

/// One thread's view of the columns.
class BlockSuperaccumulator {
public:
    /// `words` is aligned to 16 bytes, and has `count` columns for each sum, in shared memory if `in_shared_memory`.
    __device__ BlockSuperaccumulator(std::uint32_t* words, std::uint32_t count, bool in_shared_memory, unsigned thread)
        : words_{words},
          count_{count},
          mine_{count == 0 ? 0 : thread & (count - 1)},
          in_shared_memory_{in_shared_memory} {}

    [[nodiscard]] __device__ std::uint32_t count() const { return count_; }

    /// The word that follows the columns of `sums` sums.
    [[nodiscard]] __device__ std::uint32_t& word_after(std::size_t sums) const {
        return words_[sums * limb_count * count_];
    }

    /// This thread's share of setting `sums` sums to zero.
    __device__ void clear(unsigned sums, unsigned thread, unsigned threads) const {
        const unsigned packs = sums * (limb_count / 4) * count_;
        const uint4 zeros{limb_bias, limb_bias, limb_bias, limb_bias};
        for (unsigned first = 0; first < packs; first += threads) {
            if (first + threads <= packs || first + thread < packs) {
                reinterpret_cast<uint4*>(words_)[first + thread] = zeros;
            }
        }
    }

    /// Limb `k` over all columns, which counts on through the sums that follow.
    [[nodiscard]] __device__ Limb total(unsigned k) const {
        // Every carry has been resolved, so no limb is much past 2^29, and two of them add in 32 bits.
        const auto pair = [](std::uint32_t a, std::uint32_t b) -> Limb {
            return static_cast<std::int32_t>(a + b - (2 * limb_bias));
        };
        const unsigned first = k * count_;
        const std::uint32_t* const limbs = words_ + first;
        if (count_ < 4) return pair(limbs[0], count_ == 2 ? limbs[1] : limb_bias);
        Limb total = 0;
        for (unsigned i = 0; i < count_ / 4; ++i) {
            // Neighbouring limbs start at different columns, and so in different banks.
            const uint4 pack = reinterpret_cast<const uint4*>(limbs)[(i ^ k) & ((count_ / 4) - 1)];
            total += pair(pack.x, pack.y) + pair(pack.z, pack.w);
        }
        return total;
    }

    /// The same over the columns `first`, `first + step`, ..., where different columns hold different sums.
    [[nodiscard]] __device__ Limb total(unsigned k, unsigned first, unsigned step) const {
        const unsigned copies = count_ / step;
        Limb total = 0;
        for (unsigned i = 0, copy = k % copies; i < copies; ++i, copy = copy + 1 == copies ? 0 : copy + 1) {
            total += static_cast<std::int32_t>(words_[(k * count_) + first + (copy * step)] - limb_bias);
        }
        return total;
    }

    /// Calls `feed(sink)`, and rarely `again(sink)`, which gives the same terms a second time.
    /// With no branch between them, all the atomics of the terms are in flight at once.
    template <class Feed, class Again>
    __device__ void add(const Feed& feed, const Again& again) const {
        if (!in_shared_memory_) [[unlikely]]
            return feed(GlobalMemorySink{{words_ + mine_, count_}});
        const LimbColumn<true> column{words_ + mine_, count_};
        CarryFlags flags;
        feed(SharedMemorySink{column, &flags});
        flags.if_any([&] { again(CarrySink{column}); });
    }

private:
    std::uint32_t* words_;
    std::uint32_t count_;
    std::uint32_t mine_;
    bool in_shared_memory_;
};

}  // namespace sumac::detail
