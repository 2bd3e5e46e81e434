// Cuts a run of a vector into bytes of fixed-point numbers, which the integer tensor cores can multiply exactly.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/scalar.hpp>

namespace sumac::detail {

/// A term of `T` is `count` bytes, of which ordinary data leave the `low` lowest zero.
template <Real T>
struct Slices {
    static constexpr int count = sizeof(T) == sizeof(double) ? 12 : 8;
    static constexpr int low = count / 4;
    static constexpr int fraction_bits = (8 * count) - 1;
};

/// The fixed-point numbers from -2^top up to 2^top. Between these two tops, every product of two such numbers is finite
/// and a multiple of 2^-1074.
struct FixedWindow {
    static constexpr int lowest_top = 95 - 537;
    static constexpr int highest_top = 511;
    static constexpr int headroom = 2;
    static constexpr int most_headroom = 8;

    /// The top for a run whose largest magnitude has `high_word`. It stays if it can, since a move costs a flush.
    __device__ static int next_top(int top, unsigned high_word) {
        const int exponent = static_cast<int>(high_word >> 20U) - 1022;
        const bool moves = exponent > top || (high_word != 0 && exponent < top - most_headroom);
        return moves ? ::min(::max(exponent + headroom, lowest_top), highest_top) : top;
    }
};

/// floor(x 2^(95 - top)) + 2^95, in the low 48 bits of `high` and of `low`, if x is in the window's range.
/// A term of `T` keeps its top slices.
template <Real T>
struct FixedPoint {
    std::uint64_t high;
    std::uint64_t low;
    std::uint32_t low_rounded_up;

    __device__ FixedPoint(T term, int top) {
        constexpr double anchor = 2 + 0x1p-4;
        const double x = widen(term);
        const double scale = __hiloint2double((1023 - 4 - top) << 20, 0);
        const double head = __fma_rd(x, scale, anchor);
        const double rest = (anchor + 0x1p-47) - head;
        high = detail::bit_cast<std::uint64_t>(head);
        low = detail::bit_cast<std::uint64_t>(__fma_rd(x, scale, rest));
        low_rounded_up = __double2loint(__fma_ru(x, scale, rest));
    }

    /// It is 0 if the slices are exactly x: the head is from 2 up to 2.125, and nothing lies below them.
    [[nodiscard]] __device__ std::uint32_t misfit() const {
        const auto last = static_cast<std::uint32_t>(low);
        const std::uint32_t lost = Slices<T>::count == 12 ? last ^ low_rounded_up : last | low_rounded_up;
        return lost | (static_cast<std::uint32_t>(high >> 32U) & 0xbfff'0000U);
    }

    /// Its bytes 2 `pair` and 2 `pair` + 1, interleaved with those of `other`.
    [[nodiscard]] __device__ std::uint32_t interleaved(const FixedPoint& other, int pair) const {
        const auto word = [&](const FixedPoint& of) {
            return static_cast<std::uint32_t>((pair < 3 ? of.low : of.high) >> (pair % 3 == 2 ? 32U : 0U));
        };
        return __byte_perm(word(*this), word(other), pair % 3 == 1 ? 0x7362 : 0x5140);
    }
};

/// A run in shared memory. Term 32 e + l belongs to lane l, and is byte e of that lane's word in each slice. The top
/// slice is signed. The size puts the same word of eight runs in different banks.
template <Real T>
struct alignas(16) SlicedRun {
    static constexpr int slices = Slices<T>::count;

    std::uint32_t words[slices][32];
    std::uint32_t deep_lanes;    // those with a low slice that is not zero
    std::uint32_t misfit_lanes;  // those with a term that the window cannot hold, whose bytes are zero
    int top;
    int offset;                // of `source` in the stage
    std::uint32_t misfits[4];  // bit l of word e marks such a term, if l is among `misfit_lanes`
    const T* source;           // its first term in the block's first stage

    [[nodiscard]] __device__ std::uint32_t marks(int e) const { return misfits[e] & misfit_lanes; }

    /// A whole warp calls it, each lane with its own terms. If it returns true in any lane, `refit` must follow.
    /// With `wants_shallow` it also does so for a deep run, which a lower window might spare its low slices.
    __device__ bool slice(const T (&terms)[4], unsigned lane, bool wants_shallow = false) {
        const FixedPoint<T> fixed[] = {{terms[0], top}, {terms[1], top}, {terms[2], top}, {terms[3], top}};
        std::uint32_t low_bits = 0;
#pragma unroll
        for (int s = 0; s < slices; ++s) {
            const int pair = (s + 12 - slices) / 2;
            const std::uint32_t word = __byte_perm(fixed[0].interleaved(fixed[1], pair),
                                                   fixed[2].interleaved(fixed[3], pair), s % 2 == 0 ? 0x5410 : 0x7632);
            words[s][lane] = s == slices - 1 ? word ^ 0x8080'8080U : word;
            if (s < Slices<T>::low) low_bits |= word;
        }
        const unsigned deep = __ballot_sync(~0U, int{low_bits != 0});
        if (lane == 0) {
            deep_lanes = deep;
            misfit_lanes = 0;
        }
        return (fixed[0].misfit() | fixed[1].misfit() | fixed[2].misfit() | fixed[3].misfit() |
                (wants_shallow ? deep : 0)) != 0;
    }

    /// Moves the window to the terms, marks those that still do not fit, and slices the others.
    __device__ void refit(T (&terms)[4], unsigned lane) {
        unsigned largest = 0;
        for (const T term : terms)
            largest = ::max(largest, static_cast<unsigned>(__double2hiint(widen(term))) & 0x7fff'ffffU);
        const int new_top = FixedWindow::next_top(top, __reduce_max_sync(~0U, largest));
        std::uint32_t found[4];
        for (int e = 0; e < 4; ++e) {
            const bool fits = FixedPoint<T>{terms[e], new_top}.misfit() == 0;
            found[e] = __ballot_sync(~0U, int{!fits});
            if (!fits) terms[e] = 0;
        }
        __syncwarp();
        if (lane == 0) top = new_top;
        __syncwarp();
        slice(terms, lane);
        if (lane == 0) {
            for (int e = 0; e < 4; ++e) misfits[e] = found[e];
            misfit_lanes = found[0] | found[1] | found[2] | found[3];
        }
    }
};

static_assert(sizeof(SlicedRun<float>) % 128 == 48 && sizeof(SlicedRun<double>) % 128 == 48);

}  // namespace sumac::detail
