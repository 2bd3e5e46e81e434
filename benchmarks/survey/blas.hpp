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

/// The one for `T` among four, in BLAS's order of types: s, d, c, z.
template <class T, class... Choices>
auto choose_for(Choices... choices) {
    return std::get<(sumac::Complex<T> ? 2 : 0) + (std::same_as<sumac::RealOf<T>, double> ? 1 : 0)>(
        std::tuple{choices...});
}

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

private:
    static void require(cublasStatus_t status) {
        if (status != CUBLAS_STATUS_SUCCESS) throw std::runtime_error{cublasGetStatusString(status)};
    }

    std::shared_ptr<cublasContext> handle_;
};
#endif
