// `N_VDotProdMulti` on Sumac's vector, and on SUNDIALS's OpenMP vector over the same memory.
#include "benchmarks/nvector.hpp"

#include <array>
#include <memory>
#include <stdexcept>
#include <vector>

#include <nvector/nvector_openmp.h>
#include <omp.h>

#include <sumac/sundials.hpp>

#include "benchmarks/data.hpp"
#include "benchmarks/harness.hpp"

namespace {

constexpr int n = 1 << 20;
constexpr int count = 16;

Source source_of(int vector) {
    return narrow_x.from(std::int64_t{vector} * n);
}

struct Vectors {
    sundials::Context context;
    sumac::Reducer<sumac::Cpu> reducer;
    std::vector<sumac::Buffer<double>> memory;
    std::vector<sumac::sundials::OwnedVector> owners;
    std::vector<N_Vector> ours;
    std::vector<N_Vector> theirs;

    Vectors() {
        for (int k = 0; k <= count; ++k) {
            sumac::Buffer<double>& values = memory.emplace_back(drawn<double>(reducer, n, source_of(k)));
            ours.push_back(owners.emplace_back(sumac::sundials::wrap(reducer, values, context)).get());
            theirs.push_back(
                owners.emplace_back(N_VMake_OpenMP(n, values.data(), omp_get_max_threads(), context)).get());
            if (N_VEnableFusedOps_OpenMP(theirs.back(), SUNTRUE) != 0) throw std::runtime_error{"no OpenMP vector"};
        }
    }
};

/// The dots of the last vector with the others, as one number in which each has its own weight.
double weighted_dots(std::vector<N_Vector>& vectors) {
    std::array<double, count> dots{};
    N_VDotProdMulti(count, vectors[count], vectors.data(), dots.data());
    double total = 0;
    for (int k = 0; k < count; ++k) total += (k + 1) * dots[k];
    return total;
}

/// The same by a loop for each dot. Debian compiles SUNDIALS with no optimisation, and this shows what that hides.
double weighted_dots_by_loops(const std::vector<sumac::Buffer<double>>& memory) {
    const double* const x = memory[count].data();
    double total = 0;
    for (int k = 0; k < count; ++k) {
        const double* const y = memory[k].data();
        double dot = 0;
#pragma omp parallel for default(none) shared(x, y) reduction(+ : dot) schedule(static)
        for (int i = 0; i < n; ++i) dot += x[i] * y[i];
        total += (k + 1) * dot;
    }
    return total;
}

double serial_weighted_dots() {
    double total = 0;
    for (int k = 0; k < count; ++k) total += (k + 1) * serial_dot(n, source_of(count), source_of(k));
    return total;
}

}  // namespace

void add_nvector_cases() {
    const auto vectors = std::make_shared<Vectors>();
    const Case dots{"cpu_nvector_dot_multi_2p20", 49, once(serial_weighted_dots), {}};
    dots.add("sumac", [vectors] { return weighted_dots(vectors->ours); });
    dots.add("sundials_openmp", [vectors] { return weighted_dots(vectors->theirs); });
    dots.add("openmp_loops", [vectors] { return weighted_dots_by_loops(vectors->memory); });
}
