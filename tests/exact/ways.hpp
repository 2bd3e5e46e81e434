// An exact sum or dot of doubles through each way in, for tests that a plain C++ compiler builds.
#pragma once

#include <cstdint>
#include <ostream>
#include <vector>

#include <sumac/reducer.hpp>

/// Σ x[i], or Σ x[i] y[i] if `is_dot`.
struct Problem {
    std::vector<double> x;
    std::vector<double> y{};
    bool is_dot = false;
};

enum class Way : std::uint8_t {
    compiled,
    functor,
    own_kernel,  // on the CPU, which has no kernels, `ExactSum`s of interleaved terms that are then merged
    one_thread,  // an `ExactSum`, on the host or in a single device thread
};

inline constexpr Way ways[] = {Way::compiled, Way::functor, Way::own_kernel, Way::one_thread};

inline std::ostream& operator<<(std::ostream& stream, Way way) {
    constexpr const char* names[] = {"a compiled call", "a functor", "a caller's kernel", "one thread"};
    return stream << names[static_cast<int>(way)];
}

/// The launch of `Way::own_kernel`.
struct Launch {
    unsigned blocks = 3;
    unsigned threads_x = 96;
    unsigned threads_y = 1;
    int shared_limit = 32 << 10;
};

template <sumac::Backend B>
double exactly(sumac::Reducer<B>& reducer, const Problem& problem, Way way, Launch launch = {});
