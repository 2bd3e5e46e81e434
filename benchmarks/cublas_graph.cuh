// Conjugate gradients from cuBLAS with its scalars on the device, as a graph.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include <sumac/buffer.hpp>

#include "benchmarks/classic_sweeps.hpp"
#include "benchmarks/gpu_peers.hpp"
#include "poisson/problem.hpp"

/// cuBLAS in device-pointer mode. `after_dot` may queue an exchange of each dot's result.
class DeviceCublas {
public:
    explicit DeviceCublas(sumac::Cuda gpu, std::function<void(double*)> after_dot = {})
        : gpu_{gpu}, after_dot_{std::move(after_dot)} {
        require(cudaMallocHost(&pinned_, sizeof(double)) == cudaSuccess);
        require(cublasCreate(&cublas) == CUBLAS_STATUS_SUCCESS);
        require(cublasSetStream(cublas, gpu.stream) == CUBLAS_STATUS_SUCCESS);
        require(cublasSetWorkspace(cublas, workspace_.data(), workspace_.size()) == CUBLAS_STATUS_SUCCESS);
        require(cublasSetPointerMode(cublas, CUBLAS_POINTER_MODE_DEVICE) == CUBLAS_STATUS_SUCCESS);
    }

    DeviceCublas(const DeviceCublas&) = delete;
    DeviceCublas& operator=(const DeviceCublas&) = delete;

    ~DeviceCublas() {
        cublasDestroy(cublas);
        cudaFreeHost(pinned_);
    }

    void dot(const sumac::Buffer<double>& x, const sumac::Buffer<double>& y, double* total) const {
        require(cublasDdot(cublas, static_cast<int>(x.size()), x.data(), 1, y.data(), 1, total) ==
                CUBLAS_STATUS_SUCCESS);
        if (after_dot_) after_dot_(total);
    }

    void axpy(const double* a, const sumac::Buffer<double>& x, sumac::Buffer<double>& y) const {
        require(cublasDaxpy(cublas, static_cast<int>(x.size()), a, x.data(), 1, y.data(), 1) == CUBLAS_STATUS_SUCCESS);
    }

    [[nodiscard]] double fetch(const double* value) const {
        require(cudaMemcpyAsync(pinned_, value, sizeof(double), cudaMemcpyDeviceToHost, gpu_.stream) == cudaSuccess);
        require(cudaStreamSynchronize(gpu_.stream) == cudaSuccess);
        return *pinned_;
    }

    cublasHandle_t cublas = nullptr;

private:
    sumac::Cuda gpu_;
    std::function<void(double*)> after_dot_;
    sumac::Buffer<char> workspace_{gpu_, 32 << 20};
    double* pinned_ = nullptr;
};

struct CgScalars {
    double residual, next_residual, curvature, alpha, minus_alpha, beta;
    double one = 1;
};

// NOLINTBEGIN(misc-use-anonymous-namespace): two programs include this, and a kernel cannot be inline.
static __global__ void find_alpha(CgScalars* s) {
    s->alpha = s->residual / s->curvature;
    s->minus_alpha = -s->alpha;
}

static __global__ void find_beta(CgScalars* s) {
    s->beta = s->next_residual / s->residual;
    s->residual = s->next_residual;
}
// NOLINTEND(misc-use-anonymous-namespace)

/// The solve from a plain sweep, as a graph of 32 iterations. A border of zeros stands for the boundary.
class CublasGraphSolve {
public:
    CublasGraphSolve(sumac::Cuda gpu, const DeviceCublas& peer, const sumac::Buffer<double>& source, int size)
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

    CublasGraphSolve(const CublasGraphSolve&) = delete;
    CublasGraphSolve& operator=(const CublasGraphSolve&) = delete;
    ~CublasGraphSolve() { cudaGraphExecDestroy(graph_); }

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
        CgScalars* const s = scalars_.data();
        const ClassicSweep<double> sweep{poisson::laplacian, p_.data(), ap_.data(), side_, side_, side_};
        sweep.queue(gpu_, Scheme::points_per_thread);
        peer_.dot(p_, ap_, &s->curvature);
        find_alpha<<<1, 1, 0, gpu_.stream>>>(s);
        peer_.axpy(&s->alpha, p_, x_);
        peer_.axpy(&s->minus_alpha, ap_, r_);
        peer_.dot(r_, r_, &s->next_residual);
        find_beta<<<1, 1, 0, gpu_.stream>>>(s);
        // One call gives p = r + beta p. It is slow on a single column.
        require(cublasDgeam(peer_.cublas, CUBLAS_OP_N, CUBLAS_OP_N, side_, side_, &s->beta, p_.data(), side_, &s->one,
                            r_.data(), side_, p_.data(), side_) == CUBLAS_STATUS_SUCCESS);
    }

    sumac::Cuda gpu_;
    const DeviceCublas& peer_;
    int side_;
    int n_ = side_ * side_;
    sumac::Buffer<double> b_{gpu_, n_};
    sumac::Buffer<double> x_{gpu_, n_};
    sumac::Buffer<double> r_{gpu_, n_};
    sumac::Buffer<double> p_{gpu_, n_};
    sumac::Buffer<double> ap_{gpu_, n_};
    sumac::Buffer<CgScalars> scalars_{gpu_, std::vector<CgScalars>(1)};
    cudaGraphExec_t graph_ = nullptr;
};
