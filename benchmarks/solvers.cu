// The GPU's cases for conjugate gradients, the Wilson operator and the pion.
#include <memory>
#include <string>
#include <vector>

#include "benchmarks/classic_sweeps.hpp"
#include "benchmarks/cublas_graph.cuh"
#include "benchmarks/poisson_solve.hpp"
#include "benchmarks/workbench.hpp"
#include "lattice_qcd/generate.hpp"
#include "lattice_qcd/normal_equations.hpp"
#include "lattice_qcd/pion.hpp"
#include "lattice_qcd/wilson_sweep.cuh"

namespace {

using namespace sumac;

/// The solve from a plain sweep and cuBLAS. A border of zeros stands for the boundary.
class CublasSolve {
public:
    CublasSolve(Workbench& bench, const Buffer<double>& source, int size) : bench_{bench}, side_{size + 2} {
        const std::size_t row_bytes = size * sizeof(double);
        bench.reducer.synchronize();
        require(cudaMemcpy2DAsync(b_.data() + side_ + 1, side_ * sizeof(double), source.data(), row_bytes, row_bytes,
                                  size, cudaMemcpyDefault, bench.backend.stream) == cudaSuccess);
    }

    double operator()(int iterations) {
        GpuPeers& peers = bench_.peers;
        const ClassicSweep<double> sweep{poisson::laplacian, p_.data(), ap_.data(), side_, side_, side_};
        require(cudaMemsetAsync(x_.data(), 0, n_ * sizeof(double), bench_.backend.stream) == cudaSuccess);
        peers.queue_copy(r_.data(), b_.data(), n_ * sizeof(double));
        peers.queue_copy(p_.data(), b_.data(), n_ * sizeof(double));
        double residual = peers.cublas_dot(r_.data(), r_.data(), n_);
        for (int i = 0; i < iterations; ++i) {
            sweep.queue(bench_.backend, Scheme::points_per_thread);
            const double alpha = residual / peers.cublas_dot(p_.data(), ap_.data(), n_);
            peers.cublas_axpy(alpha, p_.data(), x_.data(), n_);
            peers.cublas_axpy(-alpha, ap_.data(), r_.data(), n_);
            const double old = std::exchange(residual, peers.cublas_dot(r_.data(), r_.data(), n_));
            peers.cublas_scale(residual / old, p_.data(), n_);
            peers.cublas_axpy(1, r_.data(), p_.data(), n_);
        }
        return residual;
    }

private:
    Workbench& bench_;
    int side_;
    int n_ = side_ * side_;
    Buffer<double> b_{bench_.backend, n_};
    Buffer<double> x_{bench_.backend, n_};
    Buffer<double> r_{bench_.backend, n_};
    Buffer<double> p_{bench_.backend, n_};
    Buffer<double> ap_{bench_.backend, n_};
};

/// A call is the start of a solve, and its time is shared among its iterations.
void add_cg(Workbench& bench, int size, int iterations) {
    Case solve = bench.make_case("cg_" + std::to_string(size), 1,
                                 [size, iterations] { return PoissonSolve<Cpu>{Reducer<Cpu>{}, size}(iterations); });
    solve.calls = 1;
    solve.steps = iterations;
    solve.tolerance = 1e-7;
    for (const Accuracy accuracy : {Accuracy::double_precision, Accuracy::exact}) {
        const std::shared_ptr<PoissonSolve<Cuda>> own{
            new PoissonSolve<Cuda>{Reducer{bench.backend, {.accuracy = accuracy}}, size}};
        solve.add(accuracy == Accuracy::exact ? "sumac_exact" : "sumac",
                  [own, iterations] { return (*own)(iterations); });
        if (accuracy == Accuracy::exact) continue;
        const auto peer = std::make_shared<CublasSolve>(bench, own->problem.source(), size);
        solve.add("cublas", [peer, iterations] { return (*peer)(iterations); });
        const auto cublas = std::make_shared<DeviceCublas>(bench.backend);
        const auto graph = std::make_shared<CublasGraphSolve>(bench.backend, *cublas, own->problem.source(), size);
        solve.add("cublas_graph", [cublas, graph, iterations] { return (*graph)(iterations); });
    }
}

qcd::WilsonSite<double> on_reals(const qcd::Wilson& wilson, const double* in, double* out) {
    return {wilson, {reinterpret_cast<const qcd::Complex*>(in), reinterpret_cast<qcd::Complex*>(out)}};
}

void add_wilson(Workbench& bench, int side) {
    constexpr double kappa = 0.12;
    const qcd::Lattice lattice{{side, side, side, side}};
    const std::int64_t n = 2 * qcd::elements_in_field(lattice);
    const Case hop = bench.make_case("wilson_L" + std::to_string(side), 40 * n, [lattice, n] {
        Reducer cpu{Cpu{}};
        const qcd::GaugeField field = qcd::generate(cpu, lattice, 1);
        const Buffer<double> in = drawn<double>(cpu, n, narrow_x);
        Buffer<double> out{cpu.backend(), n};
        qcd::WilsonSweep{cpu}(on_reals({field.links(), kappa}, in.data(), out.data()));
        return norm_squared(cpu, out).get();
    });
    const auto field = std::make_shared<qcd::GaugeField>(qcd::generate(bench.reducer, lattice, 1));
    const auto sweep = std::make_shared<qcd::WilsonSweep<Cuda>>(bench.reducer);
    const auto apply = on_reals({field->links(), kappa}, bench.x.data(), bench.spare.data());
    hop.add("sumac", [sweep, field, apply] { return sweep->with_norm(apply).get(); });
    hop.add_writer(
        "sumac_no_sum", [&bench, n] { fill(bench.reducer, 0, bench.spare.data(), n); },
        [sweep, apply] { (*sweep)(apply); },
        [&bench, n] { return norm_squared(bench.reducer, bench.spare.data(), n).get(); });
}

/// A call is what `lattice_qcd` times as its solve, with the allocations. Its value is the least of C(t).
void add_pion(Workbench& bench, int side) {
    const auto field = std::make_shared<qcd::GaugeField>(qcd::generate(bench.reducer, {{side, side, side, side}}, 1));
    const qcd::Wilson wilson{field->links(), 0.12};
    const auto in_double = [&bench, field, wilson, side] {
        std::vector<qcd::Solve> solves(qcd::sources);
        for (int source = 0; source < qcd::sources; ++source) solves[source].source = source;
        qcd::solve_in_double(bench.reducer, wilson, {}, qcd::SolveLimits{}.iterations, solves);
        double total = 0;
        for (const qcd::Solve& solve : solves) total += solve.slices[side / 2];
        return total;
    };
    Case pion = bench.make_case("pion_L" + std::to_string(side), 1, in_double);
    pion.calls = 1;
    pion.repetitions = 3;
    const auto add = [&](const char* contender, Accuracy accuracy, int sources) {
        const auto reducer = std::make_shared<Reducer<Cuda>>(bench.backend, ReducerOptions{.accuracy = accuracy});
        pion.add(contender,
                 [=] { return qcd::pion_correlator(*reducer, wilson, {.sources = sources}, {}).correlator[side / 2]; });
    };
    add("sumac", Accuracy::double_precision, qcd::sources);
    add("sumac_exact", Accuracy::exact, qcd::sources);
    add("sumac_one_by_one", Accuracy::double_precision, 1);
}

}  // namespace

void add_solver_cases(Workbench& bench) {
    add_cg(bench, 512, 512);
    add_cg(bench, 4096, 64);
    add_wilson(bench, 32);
    add_pion(bench, 32);
}
