// A dot and conjugate gradients through NCCL, beside cuBLAS with its scalars on the device and ncclAllReduce. Run it
// under mpirun, with a GPU for each rank. One rank goes through the exchange too.
//
// In the solve each rank has a grid of its own, so the ranks share only their sums.
#include <memory>

#include <sumac/nccl.hpp>
#include <sumac/sumac.hpp>

#include "benchmarks/cublas_graph.cuh"
#include "benchmarks/data.hpp"
#include "benchmarks/gpu_peers.hpp"
#include "benchmarks/on_ranks.hpp"
#include "benchmarks/poisson_solve.hpp"

namespace {

using namespace sumac;

void compare(RankCases& cases, Cuda gpu, ncclComm_t comm, int argc, char** argv) {
    constexpr int n = 1 << 17;
    constexpr int size = 512;
    constexpr int iterations = 512;
    const auto global = [&](Accuracy accuracy) {
        return Reducer{gpu, {.accuracy = accuracy, .communicator = nccl::communicator(comm), .exchange_alone = true}};
    };
    const auto settle = [gpu] { cudaStreamSynchronize(gpu.stream); };
    const DeviceCublas peer{
        gpu, [=](double* total) {
            require(ncclAllReduce(total, total, 1, ncclDouble, ncclSum, comm, gpu.stream) == ncclSuccess);
        }};

    PoissonSolve<Cuda> plain{global(Accuracy::double_precision), size};
    PoissonSolve<Cuda> exact{global(Accuracy::exact), size};
    const auto x = drawn<double>(plain.reducer, n, narrow_x.from(std::int64_t{cases.rank} * n));
    const auto y = drawn<double>(plain.reducer, n, narrow_y.from(std::int64_t{cases.rank} * n));
    Buffer<double> total{gpu, 1};
    const auto truth = once([&] { return serial_dot(std::int64_t{cases.ranks} * n, narrow_x, narrow_y); });
    const Case dots{"nccl_dot_2p17", 401, truth, settle};
    cases.add(dots, "sumac", [&] { return dot(plain.reducer, x, y).get(); });
    cases.add(dots, "sumac_exact", [&] { return dot(exact.reducer, x, y).get(); });
    cases.add(dots, "cublas_then_nccl", [&] {
        peer.dot(x, y, total.data());
        return peer.fetch(total.data());
    });

    CublasGraphSolve by_peer{gpu, peer, plain.problem.source(), size};
    const auto residual = once([&] { return cases.ranks * PoissonSolve<Cpu>{Reducer<Cpu>{}, size}(iterations); });
    const Case solve{"nccl_cg_512", 1, residual, settle, 1e-7, iterations};
    cases.add(solve, "sumac", [&] { return plain(iterations); });
    cases.add(solve, "sumac_exact", [&] { return exact(iterations); });
    cases.add(solve, "cublas_then_nccl", [&] { return by_peer(iterations); });
    cases.run(argc, argv);
}

}  // namespace

int main(int argc, char** argv) {
    return run_with_mpi(MPI_THREAD_FUNNELED, [&](RankCases& cases) {
        int gpus = 0;
        if (cudaGetDeviceCount(&gpus) == cudaSuccess) require(cudaSetDevice(cases.rank % gpus) == cudaSuccess);
        const Cuda gpu = start_on_gpu();
        ncclUniqueId id{};
        require(cases.rank != 0 || ncclGetUniqueId(&id) == ncclSuccess);
        MPI_Bcast(&id, sizeof(id), MPI_BYTE, 0, MPI_COMM_WORLD);
        ncclComm_t comm = nullptr;
        require(ncclCommInitRank(&comm, cases.ranks, id, cases.rank) == ncclSuccess);
        compare(cases, gpu, comm, argc, argv);
        ncclCommDestroy(comm);
    });
}
