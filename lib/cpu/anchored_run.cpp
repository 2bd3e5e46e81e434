// Adds each term to a large constant, the anchor, and what that rounds away to a second sum.
//
// AVX-512 can keep single instructions from raising flags. Only the steps that are meant to round do that here, so if
// the inexact flag stays clear, every other step was exact and no bit was lost. A poor anchor can only raise the flag.
#include <sumac/detail/cpu/anchored_run.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace sumac::detail {

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics)
namespace {

constexpr int lanes = 8;
constexpr int step = 2 * lanes;
constexpr int quietly = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
constexpr __mmask8 all_lanes = 0xff;

/// Pinned here, so that the compiler neither loads it again for each use nor starts on it ahead of the cleared flag.
[[gnu::target("avx512f")]] __m512d load(const double* address) {
    __m512d values = _mm512_loadu_pd(address);
    asm volatile("" : "+v"(values));
    return values;
}

/// Each lane of `high - anchor + low` is the sum of its terms.
struct Pair {
    __m512d high;
    __m512d low;

    [[gnu::target("avx512f")]] explicit Pair(double anchor) : high{_mm512_set1_pd(anchor)}, low{_mm512_setzero_pd()} {}

    [[gnu::target("avx512f")]] void add(__m512d x) {
        const __m512d sum = _mm512_maskz_add_round_pd(all_lanes, high, x, quietly);
        low += x + (high - sum);
        high = sum;
    }
};

using Parts = std::array<double, 8>;

/// Adds the lanes of `a` and `b` up into two parts. It takes half of each significand at a time, which leaves room for
/// the carries.
[[gnu::target("avx512f")]] void add_across(__m512d a, __m512d b, double* parts) {
    const __m512i mask = _mm512_set1_epi64(-(1LL << 26));
    const __m512d upper_a = _mm512_castsi512_pd(_mm512_castpd_si512(a) & mask);
    const __m512d upper_b = _mm512_castsi512_pd(_mm512_castpd_si512(b) & mask);
    for (const __m512d v : {upper_a + upper_b, (a - upper_a) + (b - upper_b)}) {
        *parts++ = ((v[0] + v[4]) + (v[2] + v[6])) + ((v[1] + v[5]) + (v[3] + v[7]));
    }
}

[[gnu::target("avx512f")]] void add_across(const Pair (&pairs)[2], double anchor, double* parts) {
    add_across(pairs[0].high - anchor, pairs[1].high - anchor, parts);
    add_across(pairs[0].low, pairs[1].low, parts + 2);
}

/// Returns whether `parts`, if finite, add up to the terms. `count` is a multiple of `step`.
template <bool Products>
[[gnu::target("avx512f")]] bool add_up(const double* left, const double* right, int count, double anchor,
                                       Parts& parts) {
    const double error_anchor = anchor * 0x1p-53;
    Pair terms[] = {Pair{anchor}, Pair{anchor}};
    Pair errors[] = {Pair{error_anchor}, Pair{error_anchor}};
    const unsigned callers = _mm_getcsr();
    _mm_setcsr(callers & ~_MM_EXCEPT_INEXACT);
    // Compilers do not know that arithmetic raises flags. All of it lies between the loads and the stores.
    asm volatile("" : : : "memory");
    for (int i = 0; i < count; i += step) {
#pragma GCC unroll 2
        for (int k = 0; k < 2; ++k) {
            const __m512d a = load(&left[i + (k * lanes)]);
            if constexpr (Products) {
                const __m512d b = load(&right[i + (k * lanes)]);
                const __m512d product = _mm512_maskz_mul_round_pd(all_lanes, a, b, quietly);
                terms[k].add(product);
                errors[k].add(_mm512_fmsub_pd(a, b, product));
            } else {
                terms[k].add(a);
            }
        }
    }
    add_across(terms, anchor, parts.data());
    if constexpr (Products) add_across(errors, error_anchor, &parts[4]);
    asm volatile("" : "+m"(parts) : : "memory");
    const bool exact = (_mm_getcsr() & _MM_EXCEPT_INEXACT) == 0;
    _mm_setcsr(callers);
    return exact;
}

/// A number above all that a lane is likely to add up, going by the first terms that are not all 0, as those that a
/// mask leaves out are. Each doubling of it costs a binade of the least terms.
[[gnu::target("avx512f")]] double anchor_for(const double* left, const double* right, int count) {
    int first = 0;
    const __m512i unsigned_bits = _mm512_set1_epi64(INT64_MAX);
    while (first + step < count && _mm512_test_epi64_mask(_mm512_loadu_si512(left + first), unsigned_bits) == 0)
        first += lanes;
    double greatest = 0;
    for (int i = first; i < first + step; ++i)
        greatest = std::max(greatest, std::abs(left[i] * (right != nullptr ? right[i] : 1)));
    return greatest * (4.0 * AnchoredRun::longest / step);
}

}  // namespace
// NOLINTEND(portability-simd-intrinsics)

int AnchoredRun::take(const double* left, const double* right, int count, ExactSum& total) {
    constexpr int shortest = 16 * step;  // that is worth the final sum across lanes
    constexpr int most_failures = 7;
    if (count < shortest) return 0;
    if (runs_to_skip_ > 0) {
        --runs_to_skip_;
        return 0;
    }
    count -= count % step;
    Parts parts{};
    const double anchor = anchor_for(left, right, count);
    const bool exact = right != nullptr ? add_up<true>(left, right, count, anchor, parts)
                                        : add_up<false>(left, right, count, anchor, parts);
    if (!exact || !std::ranges::all_of(parts, [](double part) { return std::isfinite(part); })) {
        runs_to_skip_ = (1 << failures_) - 1;
        failures_ = std::min(failures_ + 1, most_failures);
        return 0;
    }
    failures_ = 0;
    for (const double part : parts) total.add(part);
    return count;
}
#else
int AnchoredRun::take(const double* /*left*/, const double* /*right*/, int /*count*/, ExactSum& /*total*/) {
    return 0;
}
#endif

}  // namespace sumac::detail
