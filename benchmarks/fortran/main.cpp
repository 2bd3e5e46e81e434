// The Fortran module's cases: on the CPU beside the compiler's inexact intrinsics, and on a GPU beside contiguous
// arrays.
#include <array>
#include <cmath>
#include <optional>
#include <random>
#include <span>
#include <vector>

#include <sumac/buffer.hpp>

#include "benchmarks/gpu_name.hpp"
#include "benchmarks/harness.hpp"
#include "common/program.hpp"

extern "C" {
double by_sumac(int which, void* const* addresses, int halo, int on_gpu);
double by_intrinsics(int which, void* const* addresses, int halo);
}

namespace {

using namespace sumac;

/// An ocean of 360 x 300 x 50 cells. Its coasts are smooth, so that a branch on the mask is mostly predicted.
struct Fields {
    int halo;
    Buffer<double> x;
    Buffer<double> y;
    Buffer<int> wet;
    Buffer<int> basin;

    template <Backend B>
    Fields(B backend, int width) : halo{width} {
        std::mt19937_64 generator{1};
        std::normal_distribution<double> normal{10, 5};
        const std::size_t size = std::size_t{50} * (360 + (2 * halo)) * (300 + (2 * halo));
        std::vector<double> xs(size);
        std::vector<double> ys(size);
        std::vector<int> wets(size);
        std::vector<int> basins(size);
        for (int cell = 0; cell < 360 * 300 * 50; ++cell) {
            const int i = cell % 360;
            const int j = cell / 360 % 300;
            const int k = cell / 360 / 300;
            const std::size_t at = (((k * (300 + (2 * halo))) + j + halo) * (360 + (2 * halo))) + i + halo;
            xs[at] = normal(generator);
            ys[at] = normal(generator);
            wets[at] = k < 35 + (50 * std::sin(i / 28.0) * std::cos(j / 40.0)) ? 1 : 0;
            basins[at] = 1 + (i / 90) + (4 * (j / 100));
        }
        x = {backend, std::span<const double>{xs}};
        y = {backend, std::span<const double>{ys}};
        wet = {backend, std::span<const int>{wets}};
        basin = {backend, std::span<const int>{basins}};
    }

    [[nodiscard]] std::array<void*, 4> addresses() { return {x.data(), y.data(), wet.data(), basin.data()}; }
};

}  // namespace

int main(int argc, char** argv) {
    return program::run("fortran_benchmarks", [&] {
        Fields host{Cpu{}, 4};
        std::optional<Fields> sections;
        std::optional<Fields> contiguous;
        if (cuda_available()) {
            name_the_gpu();
            sections.emplace(Cuda{}, 4);
            contiguous.emplace(Cuda{}, 0);
        }
        int which = 0;
        for (const std::string name :
             {"section", "masked_layers", "masked_dot", "masked_max", "norm", "keys", "axpy_norm"}) {
            const auto plainly = [&host, which] { return by_intrinsics(which, host.addresses().data(), host.halo); };
            const auto call_on = [which](Fields& fields, int on_gpu) {
                return [&fields, which, on_gpu] {
                    return by_sumac(which, fields.addresses().data(), fields.halo, on_gpu);
                };
            };
            const Case cpu{"cpu_fortran_" + name, 9, once(plainly), {}};
            cpu.add("sumac", call_on(host, 0));
            cpu.add(which < 3 ? "intrinsic_sum" : "plain", plainly);
            if (sections && contiguous) {
                const Case gpu{"fortran_" + name, 51, cpu.expected, {}};
                gpu.add("sumac", call_on(*sections, 1));
                gpu.add("contiguous", call_on(*contiguous, 1));
            }
            ++which;
        }
        run_benchmarks(argc, argv);
    });
}
