// Short dots beside OpenMP's, alone and straight after one of the caller's own parallel loops.
#include "benchmarks/openmp.hpp"

#include <memory>

#include <sumac/sumac.hpp>

#include "benchmarks/data.hpp"
#include "benchmarks/harness.hpp"

namespace {

using namespace sumac;

struct Dot {
    int n;
    Reducer<Cpu> reducer{};
    Buffer<double> x = drawn<double>(reducer, n, narrow_x);
    Buffer<double> y = drawn<double>(reducer, n, narrow_y);

    double by_sumac() { return dot(reducer, x, y).get(); }

    [[nodiscard]] double by_openmp() const {
        const double* const left = x.data();
        const double* const right = y.data();
        const int count = n;
        double total = 0;
#pragma omp parallel for simd reduction(+ : total) default(none) firstprivate(left, right, count)
        for (int i = 0; i < count; ++i) total += left[i] * right[i];
        return total;
    }
};

}  // namespace

void add_openmp_cases() {
    for (const int bits : {17, 20}) {
        const auto both = std::make_shared<Dot>(Dot{1 << bits});
        const auto truth = once([n = both->n] { return serial_dot(n, narrow_x, narrow_y); });
        const Case dots{"cpu_dot_2p" + std::to_string(bits), 201, after_a_rest(truth), {}};
        dots.add("sumac", [both] { return both->by_sumac(); });
        dots.add("openmp", [both] { return both->by_openmp(); });
        dots.add("openmp_then_sumac", [both] { return (both->by_openmp() + both->by_sumac()) / 2; });
    }
}
