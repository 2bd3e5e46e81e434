// The GPU's cases.
#include <complex>

#include <sumac/sumac.hpp>

#include "benchmarks/data.hpp"
#include "benchmarks/gpu_peers.cuh"
#include "benchmarks/harness.hpp"
#include "common/program.hpp"
#include "lattice_qcd/generate.hpp"
#include "lattice_qcd/plaquette.hpp"

namespace {

using namespace sumac;

constexpr int longest = 1 << 28;

/// A caller's short kernel: four pairs for each thread, for a length that divides evenly.
__global__ void own_sum(ReduceArg<Sum<double>> arg, const double2* x) {
    auto sum = arg.accumulator();
    for (unsigned step = 0; step < 4; ++step) {
        const double2 pair = x[(((blockIdx.x * 4) + step) * blockDim.x) + threadIdx.x];
        sum.add(pair.x + pair.y);
    }
    arg.reduce(sum);
}

struct Bench {
    Cuda backend;
    Reducer<Cuda> reducer{backend};
    Reducer<Cuda> by_event{backend, {.completion = Completion::event}};
    GpuPeers peers{backend};
    Buffer<double> x = drawn<double>(reducer, longest, 1);
    Buffer<double> y = drawn<double>(reducer, longest, 2);
    Buffer<float> singles = drawn<float>(reducer, longest, 1);
    qcd::GaugeField field = qcd::generate(reducer, {{32, 32, 32, 32}}, 1);

    template <class Expected>
    Case make_case(const std::string& name, std::int64_t bytes, Expected expected) {
        const auto calls = static_cast<int>(std::clamp<std::int64_t>((std::int64_t{1} << 33) / bytes, 5, 401) | 1);
        return {name, calls, once(expected), [this] { cudaStreamSynchronize(backend.stream); }};
    }

    void add_sums() {
        for (const int power : {10, 17, 28}) {
            const int n = 1 << power;
            const Case sums = make_case("sum_2p" + std::to_string(power), 8LL * n, [n] { return serial_sum(n, 1); });
            sums.add("sumac", [this, n] { return sum(reducer, x.data(), n).get(); });
            sums.add("sumac_double_double",
                     [this, n] { return sum(reducer, x.data(), n, Accuracy::double_double).get(); });
            sums.add("cub_copy", [this, n] { return peers.cub_copy(x.data(), n); });
            if (power == 10) sums.add("launch_floor", [this] { return peers.launch_floor(); }, [] { return 1; });
            if (power != 17) continue;
            sums.add("cub_mapped", [this, n] { return peers.cub_mapped(x.data(), n); });
            sums.add("sumac_event", [this, n] { return sum(by_event, x.data(), n).get(); });
            sums.add("sumac_own_kernel", [this, n] { return sum_with_own_kernel(n); });
        }
        Case floats = make_case("sum_float_2p28", 4LL * longest, [] { return serial_sum<float>(longest, 1); });
        floats.add("sumac", [this] { return sum(reducer, singles).get(); });
        floats.tolerance = 1e-4;
        floats.add("cub_copy", [this] { return peers.cub_copy(singles.data(), longest); });
    }

    double sum_with_own_kernel(int n) {
        constexpr int threads = 128;
        const int blocks = n / (8 * threads);
        const auto start = [&](auto arg) {
            own_sum<<<blocks, threads, arg.shared_bytes(), arg.stream()>>>(arg,
                                                                           reinterpret_cast<const double2*>(x.data()));
        };
        return reducer.launch(Sum<double>{}, {.blocks = blocks}, start).get();
    }

    void add_dots() {
        for (const int power : {17, 28}) {
            const int n = 1 << power;
            const Case dots =
                make_case("dot_2p" + std::to_string(power), 16LL * n, [n] { return serial_dot(n, 1, 2); });
            dots.add("sumac", [this, n] { return dot(reducer, x.data(), y.data(), n).get(); });
            dots.add("cublas", [this, n] { return peers.cublas_dot(x.data(), y.data(), n); });
        }
    }

    void add_spinors() {
        const auto* const u = reinterpret_cast<const std::complex<double>*>(x.data());
        const auto* const v = reinterpret_cast<const std::complex<double>*>(y.data());
        for (const std::int64_t side : {16, 32}) {
            const std::int64_t n = 12 * side * side * side * side;
            make_case("norm_squared_L" + std::to_string(side), 16 * n, [n] {
                return serial_dot(2 * n, 1, 1);
            }).add("sumac", [this, u, n] { return norm_squared(reducer, u, n).get(); });
            make_case("dot_L" + std::to_string(side), 32 * n, [n] {
                return serial_dot(2 * n, 1, 2);
            }).add("sumac", [this, u, v, n] { return dot(reducer, u, v, n).get().real(); });
        }
    }

    void add_plaquette() {
        const auto total = [](auto& where, const qcd::GaugeField& links) {
            const auto [spatial, temporal] = qcd::sum_plaquettes(where, links.links()).get();
            return spatial + temporal;
        };
        const std::int64_t bytes = field.tiles.size() * static_cast<std::int64_t>(sizeof(qcd::Tile));
        const Case plaquette = make_case("plaquette_L32", bytes, [this, total] {
            Reducer cpu{Cpu{}};
            return total(cpu, qcd::generate(cpu, field.lattice, 1));
        });
        plaquette.add("sumac", [this, total] { return total(reducer, field); });
        plaquette.add("read", [this, bytes] { return peers.read(field.tiles.data(), bytes); }, [] { return 1; });
    }
};

}  // namespace

int main(int argc, char** argv) {
    return program::run("gpu_benchmarks", [&] {
        Cuda backend;
        cudaDeviceProp gpu{};
        if (!cuda_available()) throw std::runtime_error{"there is no GPU"};
        require(cudaGetDeviceProperties(&gpu, 0) == cudaSuccess);
        require(cudaStreamCreateWithFlags(&backend.stream, cudaStreamNonBlocking) == cudaSuccess);
        benchmark::AddCustomContext("gpu", gpu.name);
        Bench bench{backend};
        bench.add_sums();
        bench.add_dots();
        bench.add_spinors();
        bench.add_plaquette();
        run_benchmarks(argc, argv);
    });
}
