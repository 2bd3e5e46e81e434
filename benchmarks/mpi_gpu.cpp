// A global dot and then an update that uses it, on a GPU and over MPI. Run it under mpirun. The other ranks are on the
// CPU with no elements, so that one GPU is enough.
#include <sumac/sumac.hpp>

#include <sumac/mpi.hpp>

#include "benchmarks/data.hpp"
#include "benchmarks/gpu_peers.hpp"
#include "benchmarks/on_ranks.hpp"

namespace {

using namespace sumac;

template <Backend B>
void compare(RankCases& cases, B backend, int n, const std::function<void()>& settle, int argc, char** argv) {
    Reducer reducer{backend, {.communicator = mpi::communicator(MPI_COMM_WORLD)}};
    Reducer cpu{Cpu{1}};
    const Buffer<double> x{backend, drawn<double>(cpu, n, narrow_x).to_vector()};
    const Buffer<double> y{backend, drawn<double>(cpu, n, narrow_y).to_vector()};
    Buffer<double> z{backend, n};
    Buffer<double> total{backend, 1};

    // The update is z = ⟨x, y⟩ x, and its norm shows that it has ended.
    const auto update = [&](const auto& factor) { return axpby_norm_squared(reducer.local(), factor, x, 0, z); };
    const auto both = [&] {
        dot(reducer, x, y, Into{total});
        return update(Resident{total.data()});
    };
    Graph graph{reducer, both};
    const auto truth = [n] {
        return std::pow(serial_dot(n, narrow_x, narrow_y), 2) * serial_dot(n, narrow_x, narrow_x);
    };
    const Case pair{"mpi_dot_then_axpy_2p17", 1001, once(truth), settle};
    cases.add(pair, "sumac_graph", [&] { return graph.launch().get(); });
    cases.add(pair, "sumac_stream", [&] { return both().get(); });
    cases.add(pair, "get_then_launch", [&] { return update(dot(reducer, x, y).get()).get(); });
    cases.add(pair, "local_then_allreduce", [&] {
        double sum = dot(reducer.local(), x, y).get();
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        return update(sum).get();
    });
    cases.run(argc, argv);
}

}  // namespace

int main(int argc, char** argv) {
    return run_with_mpi(MPI_THREAD_MULTIPLE, [&](RankCases& cases) {
        if (cases.rank != 0) {
            compare(cases, Cpu{1}, 0, {}, argc, argv);
            return;
        }
        const Cuda gpu = start_on_gpu();
        compare(cases, gpu, 1 << 17, [gpu] { cudaStreamSynchronize(gpu.stream); }, argc, argv);
    });
}
