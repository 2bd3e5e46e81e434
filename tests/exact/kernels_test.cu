// Exact sums in a caller's own kernels, and their shared memory.
#include <complex>

#include <sumac/sumac.hpp>

#include "cuda/kernels.cuh"
#include "exact/terms.hpp"
#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(ExactKernel, OnTheGpu);
SUMAC_SUITE(ExactKernelLarge, OnGpu);

static_assert(!std::is_copy_constructible_v<Accumulator<Exact>> &&
              std::is_copy_constructible_v<Accumulator<Sum<double>>>);

/// Row y of the grid sums sequences `share` y, `share` y + 1, ... Lanes take different branches and trip counts.
__global__ void __launch_bounds__(1024) sequences(ReduceArg<Exact> arg, std::int64_t n, int share) {
    for (int k = static_cast<int>(blockIdx.y) * share, end = k + share; k < end; ++k) {
        auto sum = arg.accumulator();
        const std::int64_t stride = std::int64_t{gridDim.x} * block_threads();
        for (std::int64_t i = thread_in_grid() % stride; i < n; i += stride) {
            if (i % 5 < 2) {
                sum.add(masked(i, k));
            } else {
                sum.add(Product{masked(i, k) / 4, 4});
            }
        }
        arg.reduce(sum, k);
    }
}

void expect_sequences(Reducer<Cuda>& reducer, dim3 grid, dim3 block, int share, int limit, std::int64_t n = 600) {
    const int count = static_cast<int>(grid.y) * share;
    const auto start = [&](auto arg) {
        EXPECT_LE(arg.shared_bytes(), limit);
        starter(sequences, grid, block, n, share)(arg);
    };
    const auto totals =
        reducer.launch(Exact{}, {.blocks = grid.x, .count = count, .shared_limit = SharedBytes{limit}}, start).get();
    for (int k = 0; k < count; ++k) {
        ASSERT_EQ(totals[k], masked_total(n, k)) << k << ", " << volume(block) << " threads, limit " << limit;
    }
}

TYPED_TEST(ExactKernel, BlocksMayHaveAnyShapeAndFeedSeveralIndices) {
    for (const dim3 block : {dim3{1}, dim3{31}, dim3{33}, dim3{96}, dim3{5, 3, 7}, dim3{1024}}) {
        expect_sequences(this->reducer(), 1, block, 2, 32 << 10);
        expect_sequences(this->reducer(), {3, 2}, block, 2, 32 << 10);
    }
}

TYPED_TEST(ExactKernel, LessSharedMemoryChangesNoBit) {
    for (const int limit : {0, 600, 1100, 2100, 4200, 8300}) expect_sequences(this->reducer(), {2, 2}, 70, 2, limit);
    EXPECT_TRUE(throws<InvalidArgument>("shared_limit is -1", [&] { expect_sequences(this->reducer(), 1, 1, 1, -1); }));
}

TYPED_TEST(ExactKernelLarge, EveryBlockSizeAndVeryManyBlocksAndResultsAreRight) {
    for (unsigned threads = 1; threads <= 1024; ++threads) {
        expect_sequences(this->reducer(), 1 + (threads * 37 % 300), threads, 1, 32 << 10, 300'000);
    }
    expect_sequences(this->reducer(), 1'000'003, 33, 1, 32 << 10, 90'000'000);
    for (const int limit : {0, 32 << 10}) expect_sequences(this->reducer(), {3, 5000}, 64, 4, limit);
}

__global__ void running_totals(ReduceArg<Exact> arg) {
    auto sum = arg.accumulator();
    for (int k = 0; k < 3; ++k) {
        sum.add(masked(thread_in_grid(), k));
        arg.reduce(sum, k);
    }
}

TYPED_TEST(ExactKernel, AnAccumulatorGoesOnAfterItIsReduced) {
    Buffer<double> kept{this->backend, 3};
    this->reducer().launch(Exact{}, {.blocks = 3, .count = 3}, starter(running_totals, 3, 100), Into{kept}).get();
    const double first = masked_total(300, 0);
    EXPECT_EQ(kept.to_vector(), (std::vector{first, (2 * first) + 100, (3 * first) + 300}));
}

struct Several {
    __device__ auto operator()(std::int64_t i) const {
        return Tuple{cuda::std::array{masked(i, 1), masked(i, 2)}, i, masked(i, 3)};
    }
};

TYPED_TEST(ExactKernel, PlainTermsFeedNestedOperationsAndWideResults) {
    const All op{Array<Exact, 2>{}, Max<std::int64_t>{}, WithInitial{UnroundedSum<double, Accuracy::exact>{}, 0.5}};
    for (const dim3 block : {dim3{3}, dim3{11, 9}}) {
        for (const unsigned blocks : {1, 5}) {
            const std::int64_t n = blocks * volume(block);
            const auto [pair, last, whole] = launch_terms(this->reducer(), op, Several{}, blocks, block).get();
            EXPECT_TRUE(pair == (cuda::std::array{masked_total(n, 1), masked_total(n, 2)}));
            EXPECT_EQ(last, n - 1);
            EXPECT_EQ(whole.rounded(), masked_total(n, 3) + 0.5);
        }
    }
}

using ComplexExact = Sum<std::complex<double>, Accuracy::exact>;

/// Its own bytes are filled before the accumulators start, and read back after the last add.
__global__ void crowded(ReduceArg<ComplexExact> first, ReduceArg<Exact> second, ReduceArg<Exact> third, int bytes) {
    extern __shared__ unsigned char own_bytes[];
    for (int i = static_cast<int>(threadIdx.x); i < bytes; i += static_cast<int>(blockDim.x)) own_bytes[i] = 1;
    auto a = first.accumulator();
    auto b = second.accumulator();
    auto c = third.accumulator();
    a.add(Parts<double>{masked(thread_in_grid(), 0), masked(thread_in_grid(), 1)});
    b.add(masked(thread_in_grid(), 2));
    __syncthreads();
    for (int i = static_cast<int>(threadIdx.x); i < bytes; i += static_cast<int>(blockDim.x)) c.add(own_bytes[i]);
    third.reduce(c);
    first.reduce(a);
    second.reduce(b);
}

TYPED_TEST(ExactKernel, SeveralArgsAndTheKernelsOwnBytesFitOneLaunch) {
    auto& reducer = this->reducer();
    auto other = this->new_reducer();
    for (const int own : {0, 1, 3001}) {
        Future<double> second_total;
        Future<double> bytes_total;
        const auto first_total = reducer.launch(ComplexExact{}, {.blocks = 3}, [&](auto first) {
            second_total = other.launch(Exact{}, {.blocks = 3}, [&](auto second) {
                bytes_total = reducer.launch(Exact{}, {.blocks = 3}, [&](auto third) {
                    const std::size_t shared =
                        own + first.shared_bytes() + second.shared_bytes() + third.shared_bytes();
                    crowded<<<3, 100, shared, third.stream()>>>(first, second, third, own);
                });
            });
        });
        EXPECT_EQ(first_total.get(), std::complex(masked_total(300, 0), masked_total(300, 1)));
        EXPECT_EQ(second_total.get(), masked_total(300, 2));
        EXPECT_EQ(bytes_total.get(), 3 * own);
    }
}

enum class Breach : std::uint8_t { none, absent_block, two_accumulators, feeds_twice };

__global__ void breaching(ReduceArg<Exact> arg, Breach breach) {
    if (breach == Breach::absent_block && blockIdx.x == 1) return;
    auto sum = arg.accumulator();
    sum.add(1000);
    if (breach == Breach::two_accumulators) arg.accumulator().add(1);
    arg.reduce(sum);
    if (breach == Breach::feeds_twice) arg.reduce(sum);
}

/// The next call gets the slot, and so the rows, that `bad` has just left.
template <class Bad>
void expect_contained(Reducer<Cuda>& reducer, std::string_view words, const Bad& bad) {
    EXPECT_TRUE(throws<KernelError>(words, [&] { bad().get(); }));
    expect_sequences(reducer, 3, 64, 1, 32 << 10);
}

TYPED_TEST(ExactKernel, ABreachIsNamedAndLeavesNoTermForTheNextCall) {
    auto& reducer = this->reducer();
    const auto launch = [&](Breach breach, unsigned grid, int limit) {
        return reducer.launch(Exact{}, {.blocks = 4, .shared_limit = SharedBytes{limit}},
                              starter(breaching, grid, 64, breach));
    };
    for (const int limit : {0, 32 << 10}) {
        expect_contained(reducer, "ended without result", [&] { return launch(Breach::absent_block, 4, limit); });
        expect_contained(reducer, "had started another", [&] { return launch(Breach::two_accumulators, 4, limit); });
    }
    expect_contained(reducer, "the grid has 400 blocks", [&] { return launch(Breach::none, 400, 32 << 10); });
}

SUMAC_SUITE(ExactKernelMisuse, OnTheGpu);

/// These have threads race on one word of shared memory, or blocks on one result.
TYPED_TEST(ExactKernelMisuse, TooLittleMemoryOrASurplusFeedHarmsNoOtherCall) {
    auto& reducer = this->reducer();
    expect_contained(reducer, "only 16 bytes of dynamic shared memory", [&] {
        return reducer.launch(Exact{}, {.blocks = 4}, [](auto arg) {
            breaching<<<4, 64, arg.shared_bytes() % 100, arg.stream()>>>(arg, Breach::none);
        });
    });
    const auto forgetful = [](auto arg) { breaching<<<4, 64, 40'000, arg.stream()>>>(arg, Breach::none); };
    expect_contained(reducer, "this arg has exact sums, and its shared_bytes() was never called",
                     [&] { return reducer.launch(Exact{}, {.blocks = 4}, forgetful); });
    expect_contained(reducer, "the arg of an enclosing launch", [&] {
        return reducer.launch(Exact{}, {.blocks = 4}, [&](auto /*outer*/) {
            reducer.launch(Exact{}, {.blocks = 4}, starter(breaching, 4, 64, Breach::none));
        });
    });
    const auto roomy = [](auto arg) {
        breaching<<<4, 64, 40'000 + arg.shared_bytes(), arg.stream()>>>(arg, Breach::none);
    };
    EXPECT_TRUE(throws<CudaError>("shared_limit can lower", [&] { reducer.launch(Exact{}, {.blocks = 4}, roomy); }));
    EXPECT_EQ(reducer.launch(Exact{}, {.blocks = 4, .shared_limit = SharedBytes{6000}}, roomy).get(), 256'000);
    expect_contained(reducer, "the grid has 400000 blocks", [&] {
        return reducer.launch(Exact{}, {.blocks = 4, .shared_limit = SharedBytes{0}},
                              starter(breaching, 400'000, 64, Breach::none));
    });
    for (int i = 0; i < 200; ++i) {
        reducer.launch(Exact{}, {.blocks = 1 + (i % 4)}, starter(breaching, 1 + (i % 4), 64, Breach::feeds_twice));
        expect_sequences(reducer, 3, 64, 1, 32 << 10);
    }
}

}  // namespace
