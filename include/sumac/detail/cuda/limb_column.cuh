// A column of limbs: one copy of a superaccumulator, in 32-bit limbs, to which several threads add with atomics.
//
// A limb is stored above a bias of 2^29, so its two high bits are clear until it drifts that far from zero. The atomic
// that adds to a limb returns it, and a thread that sees those bits carries the limb upward before its next term.
// A term is at most four products, each with a digit of up to 1.25 × 2^18, and a carry leaves up to 2^17 behind.
// So 1024 threads take a limb no further than 3.75 × 2^29, however many terms there are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sumac/detail/ops/exact_sum.hpp>
#include <sumac/detail/ops/float_split.hpp>
#include <sumac/detail/ops/limbs.hpp>

namespace sumac::detail {

inline constexpr std::uint32_t limb_bias = 1U << 29U;

/// Whether a thread's additions have found a limb that needs a carry, or a term that is not finite.
struct CarryFlags {
    std::uint32_t bits = 0;  // the bitwise or of the limbs as they were, and of the terms' not-finite bits

    __device__ void note(const Halves& term) {
        static_assert(std::uint64_t{limb_bias} << 33U == std::uint64_t{1} << Halves::not_finite_bit);
        bits |= static_cast<std::uint32_t>(term.low >> 32U);
    }

    [[nodiscard]] __device__ bool any() const { return bits >= 2 * limb_bias; }

    /// Calls `resolve` in all active lanes, if any has a flag set. Their limbs fill at a like rate, and a lane that
    /// branched alone would stay diverged from its warp for the rest of the kernel.
    template <class Resolve>
    __device__ void if_any(const Resolve& resolve) const {
        if (__any_sync(__activemask(), static_cast<int>(any())) != 0) [[unlikely]]
            resolve();
    }
};

/// Runs `body`, and then reconverges the active lanes, which a loop of atomics can leave diverged for good. At the end
/// of a function that is not inlined, it also leaves a single return, which synccheck needs.
template <class Body>
__device__ void keep_together(const Body& body) {
    const unsigned together = __activemask();
    body();
    __syncwarp(together);
}

/// A column in shared memory if `InSharedMemory`, and otherwise in device memory.
template <bool InSharedMemory>
class LimbColumn {
public:
    /// Its limbs lie `pitch` words apart, from `first` on.
    __device__ LimbColumn(std::uint32_t* first, std::uint32_t pitch) : pitch_{pitch * 4} {
        if constexpr (InSharedMemory) {
            first_ = static_cast<std::uint32_t>(__cvta_generic_to_shared(first));
        } else {
            first_ = __cvta_generic_to_global(first);
        }
    }

    /// The same column of a later sum.
    [[nodiscard]] __device__ LimbColumn skip(std::size_t sums) const { return from(sums * limb_count); }

    __device__ void add(double x, CarryFlags& flags) const {
        const LimbColumn at = from(place_of(x));
        const Halves term = split_of(x).term();
        flags.bits |= at.deposit(first_limb, term.low) | at.deposit(first_limb + 2, term.high);
        flags.note(term);
    }

    /// The error's top digit shares the product's lowest limb. Any of its digits below `first_limb` are zero.
    __device__ void add_product(double a, double b, CarryFlags& flags) const {
        const FloatSplit split = split_of(fused(a, b, 0.0));
        const LimbColumn at = from(place_of(split.x));
        const Halves term = split.term();
        const Halves error = split.error(a, b);
        flags.bits |= at.deposit(first_limb - error_limbs, error.low) |
                      atomicAdd(at.limb(first_limb - 1), low_digit(error.high)) |
                      at.deposit(first_limb, term.low, high_digit(error.high)) | at.deposit(first_limb + 2, term.high);
        flags.note(term);
    }

    /// It resolves its own carries.
    __device__ __noinline__ static void add(LimbColumn column, const ExactSum& terms) {
        const auto add_digit = [&](int k, Limb digit) {
            if (digit == 0) return;
            if (k < first_limb) return column.flag(k);
            if (CarryFlags{atomicAdd(column.limb(k), static_cast<std::uint32_t>(digit))}.any()) column.carry(k, k + 1);
        };
        keep_together([&] { balance([&](int k) { return limbs_of(terms)[k]; }, add_digit); });
    }

    /// After a flag is set, for each value or rounded product `x` added: carries its limbs, or marks an infinity.
    __device__ __noinline__ static void resolve(LimbColumn column, double x) {
        keep_together([&] {
            const int k = first_limb + static_cast<int>(place_of(x));
            if (is_finite(x)) return column.carry(::max(k - error_limbs, first_limb), k + 4);
            // Once a sum is flagged its limbs no longer matter.
            if (is_nan(x) || x > 0) column.flag(plus_infinity_limb);
            if (is_nan(x) || x < 0) column.flag(minus_infinity_limb);
        });
    }

private:
    using Address = std::conditional_t<InSharedMemory, std::uint32_t, std::size_t>;

    static constexpr int error_limbs = error_bits / digit_bits;
    static_assert(Halves::spacing == 2 * digit_bits && error_bits % digit_bits == 0 && error_limbs <= first_limb);

    /// The last place of `x` lies this many limbs above `first_limb`: (exponent - 1) / 18, or 0 for a subnormal.
    __device__ static std::uint32_t place_of(double x) {
        return __umulhi((static_cast<std::uint32_t>(__double2hiint(x)) >> 1U) & (0x7ffU << 19U), 455);
    }

    __device__ static FloatSplit split_of(double x) {
        return {x, __hiloint2double((2045 << 20) - (static_cast<int>(place_of(x)) * (digit_bits << 20)), 0)};
    }

    __device__ static std::uint32_t low_digit(std::uint64_t half) {
        return static_cast<std::uint32_t>(half) % (1U << unsigned{digit_bits});
    }

    __device__ static std::uint32_t high_digit(std::uint64_t half) {
        return static_cast<std::uint32_t>(half >> unsigned{digit_bits});
    }

    [[nodiscard]] __device__ LimbColumn from(std::uint32_t k) const {
        LimbColumn later = *this;
        later.first_ += k * pitch_;
        return later;
    }

    /// An atomic through an address of unknown kind is many times slower.
    [[nodiscard]] __device__ std::uint32_t* limb(std::uint32_t k) const {
        const Address address = from(k).first_;
        return static_cast<std::uint32_t*>(InSharedMemory ? __cvta_shared_to_generic(address)
                                                          : __cvta_global_to_generic(address));
    }

    /// Adds one of the `Halves` to two limbs, and `extra` to the lower. Returns the bitwise or of both as they were.
    [[nodiscard]] __device__ std::uint32_t deposit(std::uint32_t k, std::uint64_t half, std::uint32_t extra = 0) const {
        return atomicAdd(limb(k), low_digit(half) + extra) | atomicAdd(limb(k + 1), high_digit(half));
    }

    __device__ void flag(int k) const { atomicExch(limb(k), limb_bias + 1); }

    /// Leaves one digit in each limb from `k` up to `end`, and in as many more as the carry reaches.
    __device__ void carry(int k, int end) const {
        Limb carried = 0;
#pragma unroll 1
        for (; k < limb_count && (k < end || carried != 0); ++k) {
            const Limb whole = static_cast<std::int32_t>(atomicExch(limb(k), limb_bias) - limb_bias) + carried;
            atomicAdd(limb(k), static_cast<std::uint32_t>(digit_of(whole)));
            carried = carry_of(whole);
        }
        if (carried != 0) flag(carried > 0 ? plus_infinity_limb : minus_infinity_limb);
    }

    Address first_;
    std::uint32_t pitch_;  // in bytes
};

}  // namespace sumac::detail
