// Compiles a loop once for each vector instruction set, and picks one at run time.
#pragma once

#include <cstdint>

// sumac::reproducible chooses its flags by the C++ compiler, and nvcc may have another for the host.
#if defined(SUMAC_TRUSTS_THE_VECTORISER) && !defined(__clang__) && __GNUC__ * 100 + __GNUC_MINOR__ < 1203
#error \
    "sumac: nvcc's host compiler is a GCC that fuses complex products; set CMAKE_CUDA_HOST_COMPILER to the C++ compiler"
#endif

namespace sumac::detail {

enum class Instructions : std::uint8_t { baseline, avx2, avx512 };

/// The widest set that this processor has.
Instructions widest_instructions() noexcept;

// `flatten` inlines all that `body` calls, so that the whole of it is compiled for the wrapper's target.
template <class Body>
[[gnu::flatten]] void run_baseline(const Body& body) {
    body();
}

#ifdef __x86_64__
template <class Body>
[[gnu::flatten, gnu::target("avx2,fma")]] void run_avx2(const Body& body) {
    body();
}

template <class Body>
[[gnu::flatten, gnu::target("avx2,fma,avx512f,avx512dq,avx512vl,avx512bw")]] void run_avx512(const Body& body) {
    body();
}
#endif

template <class Body>
void run_with([[maybe_unused]] Instructions instructions, const Body& body) {
#ifdef __x86_64__
    if (instructions == Instructions::avx512) return run_avx512(body);
    if (instructions == Instructions::avx2) return run_avx2(body);
#endif
    run_baseline(body);
}

}  // namespace sumac::detail
