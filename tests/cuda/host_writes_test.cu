// What a call has written to pinned memory is there once its future is ready.
#include <algorithm>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(HostWritesLarge, OnGpu);

struct Set {
    double* y;
    double value;

    __device__ double operator()(std::int64_t i) const { return y[i] = value; }
    __device__ double operator()(std::int64_t i, int /*k*/) const { return y[i] = value; }
};

__global__ void set_all(ReduceArg<Max<double>> arg, Set set) {
    arg.reduce(set((blockIdx.x * blockDim.x) + threadIdx.x));
}

TYPED_TEST(HostWritesLarge, NoElementIsStaleStraightAfterGet) {
    auto& reducer = this->reducer();
    constexpr int most = 1 << 17;
    double* y = nullptr;
    ASSERT_EQ(cudaMallocHost(&y, most * sizeof(double)), cudaSuccess);
    const auto ones = this->buffer(std::vector(most, 1.0));
    // Without a fence, an H100's result overtakes its writes at the middle size.
    for (const int n : {256, 1 << 16, most}) {
        const auto expect_fresh = [&](const char* call, const auto& set_to) {
            std::fill_n(y, n, 0);
            int stale = 0;
            for (int value = 1; value <= 500; ++value) {
                set_to(value);
                // A few elements from all over, since reading them all gives the late ones time to arrive.
                for (int i = n - 1; i >= 0; i -= n / 16) stale += y[i] != value ? 1 : 0;
            }
            reducer.synchronize();
            EXPECT_EQ(stale, 0) << call << " of " << n;
        };
        expect_fresh("axpy_norm_squared", [&](double) { axpy_norm_squared(reducer, 1, ones.data(), y, n).get(); });
        expect_fresh("an exact one",
                     [&](double) { axpy_norm_squared(reducer, 1, ones.data(), y, n, Accuracy::exact).get(); });
        expect_fresh("a batch", [&](double) {
            axpy_norm_squared(reducer, 1, batch_of(columns_of(ones.data(), n / 2, 2, n / 2)),
                              batch_of(columns_of(y, n / 2, 2, n / 2)))
                .get();
        });
        expect_fresh("axpy, then a sum", [&](double) {
            axpy(reducer, 1, ones.data(), y, n);
            sum(reducer, ones.data(), 1).get();
        });
        expect_fresh("reduce", [&](double value) { reduce(reducer, n, Max<double>{}, Set{y, value}).get(); });
        expect_fresh("a table",
                     [&](double value) { reduce(reducer, n, DynamicArray{Max<double>{}, 1}, Set{y, value}).get(); });
        expect_fresh("launch", [&](double value) {
            const auto start = [&](auto arg) { set_all<<<n / 256, 256, 0, arg.stream()>>>(arg, {y, value}); };
            reducer.launch(Max<double>{}, {.blocks = n / 256}, start).get();
        });
        expect_fresh("nine_point_sums", [&](double value) {
            const auto grid = [&](auto* data) { return pitched(data, n / 128, 128, 128); };
            nine_point_sums(reducer, {value, 0, 0}, grid(ones.data()), grid(y), Boundary::zero).get();
        });
        Graph graph{reducer, [&] { return axpy_norm_squared(reducer, 1, ones.data(), y, n); }};
        expect_fresh("a replay", [&](double) { graph.launch().get(); });
    }
    cudaFreeHost(y);
}

}  // namespace
