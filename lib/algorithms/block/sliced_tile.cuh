// One warp's exact dots of 16 sliced runs with 8 others, on the integer tensor cores.
#pragma once

#include <cstdint>

#include <sumac/detail/ops/limbs.hpp>

#include "algorithms/block/sliced_run.cuh"

namespace sumac::detail {

/// The products of slice a and slice b add up in diagonal a + b, which counts units of 256^(a + b). A lane has four
/// dots, and a step takes 32 terms: the words of 8 lanes.
template <Real T>
class SlicedTile {
    static constexpr int slices = Slices<T>::count;
    static constexpr int diagonals = (2 * slices) - 1;

public:
    static constexpr int rows = 16;
    static constexpr int columns = 8;

    /// A step adds under 11 × 32 × 255² to a diagonal, which is 2^31 / 93. It adds about 2^19 to the top one.
    static constexpr int steps_to_carry = 64;
    static constexpr int steps_to_flush = 2048;

    __device__ static int row_of(int dot, unsigned lane) { return (dot / 2 * 8) + static_cast<int>(lane / 4); }
    __device__ static int column_of(int dot, unsigned lane) { return (dot % 2) + static_cast<int>(lane % 4 * 2); }

    /// Lane l passes row l % 16 and column l % 8. Only a `deep` step has anything in its low slices.
    __device__ void add_step(const SlicedRun<T>& row, const SlicedRun<T>& column, int step, bool deep, unsigned lane) {
        const std::uint32_t* const left = &row.words[0][(8 * step) + (lane / 16 * 4)];
        const std::uint32_t* const right = &column.words[lane / 16][(8 * step) + (lane / 8 % 2 * 4)];
        Fragment b[slices / 2];
        for (int pair = 0; pair < slices / 2; ++pair) b[pair] = load_fragment(right + (std::ptrdiff_t{pair} * 64));
        // A loop, because the compiler would predicate each product of an `if`, and they would take their time anyway.
#pragma unroll 1
        for (int turns = opaque(int{deep}); turns != 0; --turns) multiply<true>(left, b);
        multiply<false>(left, b);
    }

    __device__ void carry() {
#pragma unroll
        for (int k = 0; k < 4 * (diagonals - 1); ++k) {
            sums_[(k / 4) + 1][k % 4] += sums_[k / 4][k % 4] >> 8;
            sums_[k / 4][k % 4] &= 0xff;
        }
    }

    /// Calls `take(k, amount)` to add a dot to limbs, with amounts of up to 2^36, and leaves it zero. `tops` is the sum
    /// of those of its two windows.
    template <class Take>
    __device__ void flush(int dot, int tops, const Take& take) {
        constexpr int bits = 2 * digit_bits;
        constexpr Limb mask = (Limb{1} << bits) - 1;
        constexpr int pieces = (8 * (diagonals - 1) / bits) + 1;
        const int position = tops - (2 * Slices<T>::fraction_bits) + 1074;
        const int k = first_limb + (position / digit_bits);
        const int shift = position % digit_bits;
        Limb whole = 0;
        Limb shifted = 0;
#pragma unroll
        for (int piece = 0; piece <= pieces; ++piece) {
#pragma unroll
            for (int d = 0; d < diagonals; ++d) {
                if (8 * d / bits != piece) continue;
                whole += Limb{sums_[d][dot]} << (8 * d % bits);
                sums_[d][dot] = 0;
            }
            shifted += (piece < pieces ? whole & mask : whole) << shift;
            take(k + (2 * piece), shifted & mask);
            whole >>= bits;
            shifted >>= bits;
        }
        take(k + (2 * pieces) + 2, shifted);
    }

private:
    struct Fragment {
        std::uint32_t words[4];
    };

    __device__ static int opaque(int value) {
        asm volatile("" : "+r"(value));
        return value;
    }

    /// Word m comes from the addresses of lanes 8 m to 8 m + 7.
    __device__ static Fragment load_fragment(const std::uint32_t* address) {
        Fragment loaded;
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(loaded.words[0]), "=r"(loaded.words[1]), "=r"(loaded.words[2]), "=r"(loaded.words[3])
                     : "r"(static_cast<std::uint32_t>(__cvta_generic_to_shared(address)))
                     : "memory");
        return loaded;
    }

    /// The pairs of slices with a low one among them, or else the others.
    template <bool Low>
    __device__ void multiply(const std::uint32_t* left, const Fragment (&b)[slices / 2]) {
#pragma unroll
        for (int i = Low ? 0 : Slices<T>::low; i < slices; ++i) {
            const Fragment a = load_fragment(left + (std::ptrdiff_t{i} * 32));
#pragma unroll
            for (int j = 0; j < slices; ++j) {
                if (Low == (i < Slices<T>::low || j < Slices<T>::low))
                    multiply(sums_[i + j], a, i == slices - 1, &b[j / 2].words[j % 2 * 2], j == slices - 1);
            }
        }
    }

    // NOLINTNEXTLINE(readability-non-const-parameter)
    __device__ static void multiply(int (&sum)[4], const Fragment& a, bool a_is_signed, const std::uint32_t* b,
                                    bool b_is_signed) {
#define SUMAC_MULTIPLY(types)                                         \
    asm("mma.sync.aligned.m16n8k32.row.col.s32." types                \
        ".s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1," \
        " %2, %3};"                                                   \
        : "+r"(sum[0]), "+r"(sum[1]), "+r"(sum[2]), "+r"(sum[3])      \
        : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b[0]), "r"(b[1]))
        // NOLINTBEGIN(bugprone-branch-clone)
        if (a_is_signed && b_is_signed) {
            SUMAC_MULTIPLY("s8.s8");
        } else if (a_is_signed) {
            SUMAC_MULTIPLY("s8.u8");
        } else if (b_is_signed) {
            SUMAC_MULTIPLY("u8.s8");
        } else {
            SUMAC_MULTIPLY("u8.u8");
        }
        // NOLINTEND(bugprone-branch-clone)
#undef SUMAC_MULTIPLY
    }

    int sums_[diagonals][4] = {};
};

}  // namespace sumac::detail
