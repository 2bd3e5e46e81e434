// The fused multiply-add of a CPU's vector registers, for the tiles of block dots and block updates.
#pragma once

#include <cstddef>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "algorithms/elements.hpp"

namespace sumac::detail {

/// sum += a x, in each lane.
template <class Register>
void add_products(const Register& a, const Register& x, Register& sum) {
    Register result;
    for (std::size_t lane = 0; lane < sizeof(Register) / sizeof(x[0]); ++lane)
        result[lane] = times_plus(a[lane], x[lane], sum[lane]);
    sum = result;
}

#ifdef __x86_64__
// NOLINTBEGIN(portability-simd-intrinsics)
// GCC does not always make one instruction of that loop.
[[gnu::target("avx2,fma")]] inline void add_products(const __m256& a, const __m256& x, __m256& sum) {
    sum = _mm256_fmadd_ps(a, x, sum);
}

[[gnu::target("avx2,fma")]] inline void add_products(const __m256d& a, const __m256d& x, __m256d& sum) {
    sum = _mm256_fmadd_pd(a, x, sum);
}

[[gnu::target("avx512f")]] inline void add_products(const __m512& a, const __m512& x, __m512& sum) {
    sum = _mm512_fmadd_ps(a, x, sum);
}

[[gnu::target("avx512f")]] inline void add_products(const __m512d& a, const __m512d& x, __m512d& sum) {
    sum = _mm512_fmadd_pd(a, x, sum);
}
// NOLINTEND(portability-simd-intrinsics)
#endif

}  // namespace sumac::detail
