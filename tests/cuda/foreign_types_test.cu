// The number types of CUDA and Thrust, and Thrust's vectors, as they are.
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>
#include <sumac/fuse.hpp>

#include "support/backends.hpp"

// NOLINTBEGIN(readability-isolate-declaration): the vectors of a fusion are declared together.
namespace {

using namespace sumac;
using Number = std::complex<double>;

SUMAC_SUITE(CudaNumbers, BothBackends);
SUMAC_SUITE(ThrustOnTheHost, OnCpu);
SUMAC_SUITE(ThrustOnTheDevice, OnGpu);

static_assert(AnyOutput<thrust::device_vector<float>&> && !AnyOutput<thrust::device_vector<float>> &&
              !AnyOutput<const thrust::device_vector<float>&>);

TYPED_TEST(CudaNumbers, TheyAreElementsCoefficientsAndResults) {
    auto& reducer = this->reducer();
    const Buffer<cuDoubleComplex> x{this->backend, {cuDoubleComplex{1, 2}, cuDoubleComplex{3, 4}}};
    Buffer<cuFloatComplex> y{this->backend, 2};
    Buffer<cuDoubleComplex> kept{this->backend, 1};
    axpy(reducer, cuDoubleComplex{0, 1}, x.data(), y.data(), 2);
    dot(reducer, x, y, Into{kept.data()});
    scale(reducer, Resident{kept}, y);
    EXPECT_EQ(sum(reducer, y).get(), (Number{0, 30} * Number{-6, 4}));
    EXPECT_EQ(gram(reducer, columns_of(x.data(), 1, 2, 1)).get()(0, 1), (Number{11, -2}));

    const Buffer<__half> h{this->backend, {__float2half(0.1F), __float2half(-300)}};
    Buffer<__nv_bfloat16> b{this->backend, 2};
    copy(reducer, h, b);
    EXPECT_EQ(__bfloat162float(b.to_vector()[0]), __bfloat162float(__float2bfloat16(__half2float(__float2half(0.1F)))));
    EXPECT_EQ(sum(reducer, h).get(), double{__half2float(__float2half(0.1F))} - 300);
}

template <template <class...> class Vector, class B>
void expect_served(Reducer<B>& reducer) {
    using Single = thrust::complex<float>;
    // Made from the host's, so that Thrust compiles no kernels here.
    const Vector<Single> x{thrust::host_vector<Single>(1000, Single{1, 2})};
    Vector<thrust::complex<double>> y{thrust::host_vector<thrust::complex<double>>(1000, 3)};
    Vector<double> square{thrust::host_vector<double>(1)};
    if constexpr (std::same_as<B, Cuda>) cudaDeviceSynchronize();
    EXPECT_EQ(norm_squared(reducer, x, Into{square}.and_host()).get(), 5000);
    const Symbol u{x}, v{y};
    EXPECT_EQ(fuse(reducer, {assign(v, Resident{square} * v + Single{0, 1} * u)}, {sum_of(v)}).get()[0],
              (Number{14'998'000, 1000}));
    EXPECT_EQ(max_abs(reducer, square).get(), 5000);
}

TYPED_TEST(ThrustOnTheHost, ItsVectorsGoInAsTheyAre) {
    expect_served<thrust::host_vector>(this->reducer());
}

TYPED_TEST(ThrustOnTheDevice, ItsVectorsGoInAsTheyAre) {
    expect_served<thrust::device_vector>(this->reducer());
}

}  // namespace
// NOLINTEND(readability-isolate-declaration)
