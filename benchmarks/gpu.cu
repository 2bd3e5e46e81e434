// The GPU's cases for one sum at a time, and the program that runs them with the others.
#include <complex>
#include <numeric>

#include <sumac/sumac.hpp>

#include "benchmarks/workbench.hpp"
#include "common/program.hpp"
#include "lattice_qcd/generate.hpp"
#include "lattice_qcd/plaquette.hpp"

namespace {

using namespace sumac;

/// A caller's short kernel: four pairs for each thread, for a length that divides evenly.
__global__ void own_sum(ReduceArg<Sum<double>> arg, const double2* x) {
    auto sum = arg.accumulator();
    for (unsigned step = 0; step < 4; ++step) {
        const double2 pair = x[(((blockIdx.x * 4) + step) * blockDim.x) + threadIdx.x];
        sum.add(pair.x + pair.y);
    }
    arg.reduce(sum);
}

/// Index i has a term for each of `Width` sums, from vectors of `length` that lie end to end.
template <std::size_t Width>
struct Across {
    const double* x;
    std::int64_t length;

    __device__ auto operator()(std::int64_t i) const {
        cuda::std::array<double, Width> terms;
        for (std::size_t k = 0; k < Width; ++k) terms[k] = x[(k * length) + i];
        return terms;
    }
};

struct Bench : Workbench {
    Reducer<Cuda> by_event{backend, {.completion = Completion::event}};
    Reducer<Cuda> exact{backend, {.accuracy = Accuracy::exact}};
    Buffer<double> wide = drawn<double>(reducer, longest, wide_x);
    qcd::GaugeField field = qcd::generate(reducer, {{32, 32, 32, 32}}, 1);

    void add_sums() {
        for (const int power : {10, 17, 28}) {
            const int n = 1 << power;
            const Case sums =
                make_case("sum_2p" + std::to_string(power), 8LL * n, [n] { return serial_sum(n, narrow_x); });
            sums.add_each_accuracy([this, n](Accuracy accuracy) { return sum(reducer, x.data(), n, accuracy).get(); });
            sums.add("cub_copy", [this, n] { return peers.cub_copy(x.data(), n); });
            if (power == 10) sums.add("launch_floor", [this] { return peers.launch_floor(); }, [] { return 1; });
            if (power != 17) continue;
            sums.add("cub_mapped", [this, n] { return peers.cub_mapped(x.data(), n); });
            sums.add("sumac_event", [this, n] { return sum(by_event, x.data(), n).get(); });
            sums.add("sumac_own_kernel", [this, n] { return sum_with_own_kernel(n); });
        }
        const Case spread = make_case("sum_wide_2p28", 8LL * longest, [] { return serial_sum(longest, wide_x); });
        spread.add_each_accuracy([this](Accuracy accuracy) { return sum(reducer, wide, accuracy).get(); });
        spread.add("cub_copy", [this] { return peers.cub_copy(wide.data(), longest); });
        Case singles = make_case("sum_float_2p28", 4LL * longest, [] { return serial_sum<float>(longest, narrow_x); });
        singles.add_each_accuracy([this](Accuracy accuracy) { return sum(reducer, floats, accuracy).get(); });
        singles.tolerance = 1e-4;
        singles.add("cub_copy", [this] { return peers.cub_copy(floats.data(), longest); });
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

    /// 2^26 doubles, shared out among `Width` sums of one functor.
    template <std::size_t Width>
    void add_array() {
        constexpr std::int64_t n = 1 << 26;
        const auto total = [this](auto op) {
            const auto sums =
                reduce(reducer, n / Width, Array<decltype(op), Width>{}, Across<Width>{x.data(), n / Width});
            const auto results = sums.get();
            return std::accumulate(results.begin(), results.end(), 0.0);
        };
        const Case array =
            make_case("functor_" + std::to_string(Width) + "_sums_2p26", 8 * n, [] { return serial_sum(n, narrow_x); });
        array.add("sumac", [total] { return total(Sum<double, Accuracy::double_precision>{}); });
        array.add("sumac_exact", [total] { return total(Sum<double, Accuracy::exact>{}); });
    }

    void add_dots() {
        for (const int power : {17, 28}) {
            const int n = 1 << power;
            const Case dots = make_case("dot_2p" + std::to_string(power), 16LL * n,
                                        [n] { return serial_dot(n, narrow_x, narrow_y); });
            dots.add_each_accuracy(
                [this, n](Accuracy accuracy) { return dot(reducer, x.data(), y.data(), n, accuracy).get(); });
            dots.add("cublas", [this, n] { return peers.cublas_dot(x.data(), y.data(), n); });
        }
    }

    void add_spinors() {
        const auto* const u = reinterpret_cast<const std::complex<double>*>(x.data());
        const auto* const v = reinterpret_cast<const std::complex<double>*>(y.data());
        for (const std::int64_t side : {16, 32}) {
            const std::int64_t n = 12 * side * side * side * side;
            make_case("norm_squared_L" + std::to_string(side), 16 * n, [n] {
                return serial_dot(2 * n, narrow_x, narrow_x);
            }).add_each_accuracy([this, u, n](Accuracy accuracy) {
                return norm_squared(reducer, u, n, accuracy).get();
            });
            make_case("dot_L" + std::to_string(side), 32 * n, [n] {
                return serial_dot(2 * n, narrow_x, narrow_y);
            }).add_each_accuracy([this, u, v, n](Accuracy accuracy) {
                return dot(reducer, u, v, n, accuracy).get().real();
            });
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
        plaquette.add("sumac_exact", [this, total] { return total(exact, field); });
        add_read(plaquette, field.tiles.data(), bytes);
    }
};

}  // namespace

int main(int argc, char** argv) {
    return program::run("gpu_benchmarks", [&] {
        Bench bench{{start_on_gpu()}};
        bench.add_sums();
        bench.add_array<1>();
        bench.add_array<4>();
        bench.add_array<32>();
        bench.add_array<128>();
        bench.add_dots();
        bench.add_spinors();
        bench.add_plaquette();
        add_fused_cases(bench);
        add_fusion_cases(bench);
        add_batch_cases(bench);
        add_named_cases(bench);
        add_block_cases(bench);
        add_many_sum_cases(bench);
        add_stencil_cases(bench);
        add_solver_cases(bench);
        add_label_cases(bench);
        run_benchmarks(argc, argv);
    });
}
