// The matrix products of each back end's peer: OpenBLAS, or cuBLAS in its default math mode, which has no TF32.
#pragma once

#include <complex>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>

#include <cblas.h>
#ifdef SUMAC_WITH_CUDA
#include <cublas_v2.h>
#endif

#include <sumac/backend.hpp>
#include <sumac/scalar.hpp>

/// Y += X A, where X is `n` by `xs` and Y is `n` by `ys`, and all three lie column after column.
template <class T>
struct MatrixUpdate {
    int n;
    int xs;
    int ys;
    const T* x;
    const T* a;
    T* y;
};

/// C = Xᴴ Y, where X is `n` by `xs` and Y is `n` by `ys`, and all three lie column after column.
template <class T>
struct MatrixDots {
    int n;
    int xs;
    int ys;
    const T* x;
    const T* y;
    T* c;
};

/// The one for `T` among four, in BLAS's order of types: s, d, c, z.
template <class T, class... Choices>
auto choose_for(Choices... choices) {
    return std::get<(sumac::Complex<T> ? 2 : 0) + (std::same_as<sumac::RealOf<T>, double> ? 1 : 0)>(
        std::tuple{choices...});
}

/// Waits for the back end's work.
inline void await(sumac::Cpu /*backend*/) {}

#ifdef SUMAC_WITH_CUDA
inline void await(sumac::Cuda backend) {
    if (cudaStreamSynchronize(backend.stream) != cudaSuccess) throw std::runtime_error{"the GPU's work failed"};
}
#endif

template <class B>
class Blas;

template <>
class Blas<sumac::Cpu> {
public:
    static constexpr const char* name = "openblas";

    explicit Blas(sumac::Cpu /*backend*/) {}

    /// It names the processor that the kernels are for, which is an old one if OpenBLAS does not know this one.
    static std::string version() { return openblas_get_config(); }

    template <class T>
    void update(const MatrixUpdate<T>& m) const {
        static constexpr T unit = 1;
        // A complex factor goes by its address.
        const auto one = choose_for<T>(unit, unit, &unit, &unit);  // NOLINT(readability-qualified-auto)
        if (m.ys == 1) {
            choose_for<T>(cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv)(CblasColMajor, CblasNoTrans, m.n, m.xs,
                                                                              one, m.x, m.n, m.a, 1, one, m.y, 1);
        } else {
            choose_for<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
                CblasColMajor, CblasNoTrans, CblasNoTrans, m.n, m.ys, m.xs, one, m.x, m.n, m.a, m.xs, one, m.y, m.n);
        }
    }

    template <class T>
    void dots(const MatrixDots<T>& m) const {
        static constexpr T factors[] = {0, 1};
        const auto factor = [](int k) { return choose_for<T>(factors[k], factors[k], factors + k, factors + k); };
        if (m.ys == 1) {
            choose_for<T>(cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv)(
                CblasColMajor, CblasConjTrans, m.n, m.xs, factor(1), m.x, m.n, m.y, 1, factor(0), m.c, 1);
        } else {
            choose_for<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(CblasColMajor, CblasConjTrans,
                                                                              CblasNoTrans, m.xs, m.ys, m.n, factor(1),
                                                                              m.x, m.n, m.y, m.n, factor(0), m.c, m.xs);
        }
    }
};

#ifdef SUMAC_WITH_CUDA
template <>
class Blas<sumac::Cuda> {
public:
    static constexpr const char* name = "cublas";

    explicit Blas(sumac::Cuda backend) {
        cublasHandle_t handle = nullptr;
        require(cublasCreate(&handle));
        handle_.reset(handle, cublasDestroy);
        require(cublasSetStream(handle, backend.stream));
    }

    template <class T>
    void update(const MatrixUpdate<T>& m) const {
        using Native = decltype(choose_for<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));
        alignas(Native) static constexpr T unit = 1;
        const auto in = [](const T* values) { return reinterpret_cast<const Native*>(values); };
        auto* const y = reinterpret_cast<Native*>(m.y);
        if (m.ys == 1) {
            require(choose_for<T>(cublasSgemv, cublasDgemv, cublasCgemv, cublasZgemv)(
                handle_.get(), CUBLAS_OP_N, m.n, m.xs, in(&unit), in(m.x), m.n, in(m.a), 1, in(&unit), y, 1));
        } else {
            require(choose_for<T>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm)(
                handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, m.n, m.ys, m.xs, in(&unit), in(m.x), m.n, in(m.a), m.xs,
                in(&unit), y, m.n));
        }
    }

    template <class T>
    void dots(const MatrixDots<T>& m) const {
        using Native = decltype(choose_for<T>(float{}, double{}, cuComplex{}, cuDoubleComplex{}));
        alignas(Native) static constexpr T factors[] = {0, 1};
        const auto in = [](const T* values) { return reinterpret_cast<const Native*>(values); };
        auto* const c = reinterpret_cast<Native*>(m.c);
        if (m.ys == 1) {
            require(choose_for<T>(cublasSgemv, cublasDgemv, cublasCgemv, cublasZgemv)(
                handle_.get(), CUBLAS_OP_C, m.n, m.xs, in(factors + 1), in(m.x), m.n, in(m.y), 1, in(factors), c, 1));
        } else {
            require(choose_for<T>(cublasSgemm, cublasDgemm, cublasCgemm, cublasZgemm)(
                handle_.get(), CUBLAS_OP_C, CUBLAS_OP_N, m.xs, m.ys, m.n, in(factors + 1), in(m.x), m.n, in(m.y), m.n,
                in(factors), c, m.xs));
        }
    }

private:
    static void require(cublasStatus_t status) {
        if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error{cublasGetStatusString(status)};
    }

    std::shared_ptr<cublasContext> handle_;
};
#endif
