// Host-only code that a kernel would reach, which nvcc by itself would drop with a warning.
#include <array>

#include <sumac/sumac.hpp>

using namespace sumac;

struct Least {
#ifndef HOST_OPERATION
    __host__ __device__
#endif
        static double identity() {
        return 1e300;
    }
    __host__ __device__ static double join(double a, double b) { return fmin(a, b); }
};

struct Twice {
#ifdef HOST_TERM
    using Terms = std::array<double, 2>;
#else
    using Terms = cuda::std::array<double, 2>;
#endif
    __device__ Terms operator()(std::int64_t i) const { return {1.0, i == 0 ? 0.0 : 2.0}; }
};

void call(Reducer<Cuda>& reducer) {
    reduce(reducer, 1, Array<Least, 2>{}, Twice{});
}
