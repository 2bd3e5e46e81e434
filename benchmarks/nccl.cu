// A dot and conjugate gradients through NCCL, beside cuBLAS with its scalars on the device and ncclAllReduce. Run it
// under mpirun, with a GPU for each rank. One rank goes through the exchange too.
//
// In the solve each rank has a grid of its own, so the ranks share only their sums.
#include <memory>

#include <sumac/nccl.hpp>
#include <sumac/sumac.hpp>

#include "benchmarks/classic_sweeps.hpp"
#include "benchmarks/data.hpp"
#include "benchmarks/gpu_peers.hpp"
#include "benchmarks/on_ranks.hpp"
#include "benchmarks/poisson_solve.hpp"

namespace {

using namespace sumac;

class CublasAndNccl {
public:
    CublasAndNccl(Cuda gpu, ncclComm_t comm) : gpu_{gpu}, comm_{comm} {
        require(cudaMallocHost(&pinned_, sizeof(double)) == cudaSuccess);
        require(cublasCreate(&cublas) == CUBLAS_STATUS_SUCCESS);
        require(cublasSetStream(cublas, gpu.stream) == CUBLAS_STATUS_SUCCESS);
        require(cublasSetWorkspace(cublas, workspace_.data(), workspace_.size()) == CUBLAS_STATUS_SUCCESS);
        require(cublasSetPointerMode(cublas, CUBLAS_POINTER_MODE_DEVICE) == CUBLAS_STATUS_SUCCESS);
    }

    CublasAndNccl(const CublasAndNccl&) = delete;
    CublasAndNccl& operator=(const CublasAndNccl&) = delete;

    ~CublasAndNccl() {
        cublasDestroy(cublas);
        cudaFreeHost(pinned_);
    }

    void dot(const Buffer<double>& x, const Buffer<double>& y, double* total) const {
        require(cublasDdot(cublas, static_cast<int>(x.size()), x.data(), 1, y.data(), 1, total) ==
                CUBLAS_STATUS_SUCCESS);
        require(ncclAllReduce(total, total, 1, ncclDouble, ncclSum, comm_, gpu_.stream) == ncclSuccess);
    }

    void axpy(const double* a, const Buffer<double>& x, Buffer<double>& y) const {
        require(cublasDaxpy(cublas, static_cast<int>(x.size()), a, x.data(), 1, y.data(), 1) == CUBLAS_STATUS_SUCCESS);
    }

    [[nodiscard]] double fetch(const double* value) const {
        require(cudaMemcpyAsync(pinned_, value, sizeof(double), cudaMemcpyDeviceToHost, gpu_.stream) == cudaSuccess);
        require(cudaStreamSynchronize(gpu_.stream) == cudaSuccess);
        return *pinned_;
    }

    cublasHandle_t cublas = nullptr;

private:
    Cuda gpu_;
    ncclComm_t comm_;
    Buffer<char> workspace_{gpu_, 32 << 20};
    double* pinned_ = nullptr;
};

struct Scalars {
    double residual, next_residual, curvature, alpha, minus_alpha, beta;
    double one = 1;
};

__global__ void find_alpha(Scalars* s) {
    s->alpha = s->residual / s->curvature;
    s->minus_alpha = -s->alpha;
}

__global__ void find_beta(Scalars* s) {
    s->beta = s->next_residual / s->residual;
    s->residual = s->next_residual;
}

/// The solve from a plain sweep, as a graph of 32 iterations. A border of zeros stands for the boundary.
class PeerSolve {
public:
    PeerSolve(Cuda gpu, const CublasAndNccl& peer, const Buffer<double>& source, int size)
        : gpu_{gpu}, peer_{peer}, side_{size + 2} {
        const std::size_t row_bytes = size * sizeof(double);
        require(cudaMemcpy2DAsync(b_.data() + side_ + 1, side_ * sizeof(double), source.data(), row_bytes, row_bytes,
                                  size, cudaMemcpyDefault, gpu.stream) == cudaSuccess);
        start();
        cudaGraph_t captured = nullptr;
        require(cudaStreamBeginCapture(gpu.stream, cudaStreamCaptureModeThreadLocal) == cudaSuccess);
        for (int i = 0; i < batch; ++i) iterate();
        require(cudaStreamEndCapture(gpu.stream, &captured) == cudaSuccess);
        require(cudaGraphInstantiate(&graph_, captured) == cudaSuccess);
        cudaGraphDestroy(captured);
    }

    PeerSolve(const PeerSolve&) = delete;
    PeerSolve& operator=(const PeerSolve&) = delete;
    ~PeerSolve() { cudaGraphExecDestroy(graph_); }

    /// |r|² after so many iterations.
    double operator()(int iterations) {
        start();
        for (int i = 0; i < iterations; i += batch) require(cudaGraphLaunch(graph_, gpu_.stream) == cudaSuccess);
        return peer_.fetch(&scalars_.data()->residual);
    }

private:
    static constexpr int batch = 32;

    void start() {
        const std::size_t bytes = n_ * sizeof(double);
        require(cudaMemsetAsync(x_.data(), 0, bytes, gpu_.stream) == cudaSuccess);
        for (double* const to : {r_.data(), p_.data()})
            require(cudaMemcpyAsync(to, b_.data(), bytes, cudaMemcpyDefault, gpu_.stream) == cudaSuccess);
        peer_.dot(r_, r_, &scalars_.data()->residual);
    }

    void iterate() {
        Scalars* const s = scalars_.data();
        const ClassicSweep<double> sweep{poisson::laplacian, p_.data(), ap_.data(), side_, side_, side_};
        sweep.queue(gpu_, Scheme::points_per_thread);
        peer_.dot(p_, ap_, &s->curvature);
        find_alpha<<<1, 1, 0, gpu_.stream>>>(s);
        peer_.axpy(&s->alpha, p_, x_);
        peer_.axpy(&s->minus_alpha, ap_, r_);
        peer_.dot(r_, r_, &s->next_residual);
        find_beta<<<1, 1, 0, gpu_.stream>>>(s);
        // One call gives p = r + beta p.
        require(cublasDgeam(peer_.cublas, CUBLAS_OP_N, CUBLAS_OP_N, n_, 1, &s->beta, p_.data(), n_, &s->one, r_.data(),
                            n_, p_.data(), n_) == CUBLAS_STATUS_SUCCESS);
    }

    Cuda gpu_;
    const CublasAndNccl& peer_;
    int side_;
    int n_ = side_ * side_;
    Buffer<double> b_{gpu_, n_};
    Buffer<double> x_{gpu_, n_};
    Buffer<double> r_{gpu_, n_};
    Buffer<double> p_{gpu_, n_};
    Buffer<double> ap_{gpu_, n_};
    Buffer<Scalars> scalars_{gpu_, std::vector<Scalars>(1)};
    cudaGraphExec_t graph_ = nullptr;
};

void compare(RankCases& cases, Cuda gpu, ncclComm_t comm, int argc, char** argv) {
    constexpr int n = 1 << 17;
    constexpr int size = 512;
    constexpr int iterations = 512;
    const auto global = [&](Accuracy accuracy) {
        return Reducer{gpu, {.accuracy = accuracy, .communicator = nccl::communicator(comm), .exchange_alone = true}};
    };
    const auto settle = [gpu] { cudaStreamSynchronize(gpu.stream); };
    const CublasAndNccl peer{gpu, comm};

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

    PeerSolve by_peer{gpu, peer, plain.problem.source(), size};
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
