// A caller's own kernels.
#include <sumac/sumac.hpp>

#include "cuda/kernels.cuh"
#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(OwnKernel, OnTheGpu);
SUMAC_SUITE(OwnKernelLarge, OnTheGpu);

const dim3 block_shapes[] = {{1},    {31},   {32},    {33},    {96},      {1000},
                             {1024}, {7, 9}, {32, 8}, {1, 33}, {5, 3, 7}, {2, 8, 64}};

TYPED_TEST(OwnKernel, BlocksAndGridsMayHaveAnyShape) {
    for (const dim3 block : block_shapes) {
        for (const dim3 grid : {dim3{1}, dim3{2}, dim3{33}, dim3{3, 2, 5}, dim3{13, 11}}) {
            EXPECT_EQ(launch_terms(this->reducer(), Total{}, IndexPlusOne{}, grid, block).get(),
                      triangle(volume(grid) * volume(block)))
                << volume(grid) << " blocks of " << block.x << 'x' << block.y << 'x' << block.z;
        }
    }
}

TYPED_TEST(OwnKernelLarge, EveryBlockSizeAndVeryManyBlocksAreRight) {
    for (unsigned threads = 1; threads <= 1024; ++threads) {
        const unsigned blocks = 1 + (threads * 37 % 1500);
        ASSERT_EQ(launch_terms(this->reducer(), Total{}, IndexPlusOne{}, blocks, threads).get(),
                  triangle(1LL * blocks * threads));
    }
    EXPECT_EQ(launch_terms(this->reducer(), Total{}, IndexPlusOne{}, 1'000'003, 33).get(), triangle(33'000'099));
}

struct BelowZero {
    __device__ double operator()(std::int64_t i) const { return -2.0 - static_cast<double>((i + 50) % 101); }
};

TYPED_TEST(OwnKernel, IdleThreadsOfTheLastBlockAddNoZero) {
    EXPECT_EQ(launch_terms(this->reducer(), Max<double>{}, BelowZero{}, 3, 256).get(), -2);
    EXPECT_EQ(launch_terms(this->reducer(), Min<std::int64_t>{}, IndexPlusOne{}, 3, 256).get(), 1);
}

template <std::size_t Size, class Fixture>
void expect_every_byte(Fixture& test) {
    for (const dim3 block : {dim3{1}, dim3{33}, dim3{7, 19}, dim3{1024}}) {
        for (const unsigned blocks : {1, 3}) {
            EXPECT_TRUE(launch_terms(test.reducer(), AddBytes<Size>{}, ScrambledBytes<Size>{}, blocks, block).get() ==
                        scrambled_total<Size>(blocks * volume(block)))
                << Size << " bytes, " << blocks << " blocks of " << volume(block);
        }
    }
}

TYPED_TEST(OwnKernel, EveryByteArrivesFromRaggedBlocks) {
    expect_every_byte<3>(*this);
    expect_every_byte<70>(*this);
    expect_every_byte<1448>(*this);
}

/// Each group of `blocks` blocks feeds `share` indices. Reduction k gets (k + 1) times the sum of 1, 2, ...
__global__ void by_groups(ReduceArg<Total> arg, int blocks, int share) {
    const std::int64_t group = block_in_grid() / blocks;
    const std::int64_t term = (thread_in_grid() % (std::int64_t{blocks} * block_threads())) + 1;
    for (std::int64_t index = group * share; index < (group + 1) * share; ++index) {
        auto sum = arg.accumulator();
        for (std::int64_t i = 0; i <= index % 5; ++i) sum.add(term);
        sum.add(Product{term, index - (index % 5)});
        arg.reduce(sum, index);
    }
}

std::vector<std::int64_t> group_totals(int blocks, int threads, int count) {
    std::vector<std::int64_t> totals(count);
    for (int k = 0; k < count; ++k) totals[k] = (k + 1) * static_cast<std::int64_t>(triangle(1LL * blocks * threads));
    return totals;
}

TYPED_TEST(OwnKernel, AnIndexTellsReductionsApartInEachLayout) {
    struct Layout {
        dim3 grid;
        int blocks;
        int count;
    };
    for (const auto [grid, blocks, count] :
         {Layout{{5, 7}, 5, 7}, Layout{{2, 3, 4}, 6, 4}, Layout{{1, 40}, 1, 40}, Layout{{5}, 5, 7}, Layout{{1}, 1, 9},
          Layout{{4, 3}, 4, 12}, Layout{{3}, 3, 1}}) {
        const int share = count / static_cast<int>(volume(grid) / blocks);
        const auto totals = this->reducer().launch(Total{}, {.blocks = blocks, .count = count},
                                                   starter(by_groups, grid, 70, blocks, share));
        EXPECT_EQ(totals.get(), group_totals(blocks, 70, count)) << blocks << " blocks, count " << count;
    }
}

TYPED_TEST(OwnKernelLarge, StorageGrowsUnderLaunchesInFlight) {
    std::vector<Future<std::vector<std::int64_t>>> totals;
    for (int count = 1; count <= 65'535; count = (count * 2) + 1) {
        totals.push_back(this->reducer().launch(Total{}, {.blocks = 3, .count = count},
                                                starter(by_groups, dim3(3, count), 40, 3, 1)));
    }
    for (int count = 65'535; count > 0; count /= 2, totals.pop_back()) {
        EXPECT_TRUE(totals.back().get() == group_totals(3, 40, count)) << count;
    }
}

TYPED_TEST(OwnKernel, ResultsCanStayOnTheDevice) {
    Buffer<std::int64_t> kept{this->backend, 7};
    const auto done =
        this->reducer().launch(Total{}, {.blocks = 5, .count = 7}, starter(by_groups, {5, 7}, 70, 5, 1), Into{kept});
    EXPECT_EQ(sum(this->reducer(), kept).get(), 28 * triangle(350));
    done.get();
    EXPECT_EQ(kept.to_vector(), group_totals(5, 70, 7));
    this->reducer().launch(Total{}, {.blocks = 2}, starter(by_groups, 2, 5, 2, 1), Into{kept.data()}).get();
    EXPECT_EQ(kept.to_vector().front(), 55);
}

/// Passes each term through shared memory of its own, before and after a reduction.
__global__ void three_args(ReduceArg<Total> first, ReduceArg<Total> second, ReduceArg<Max<double>> third) {
    extern __shared__ std::int64_t own[];
    own[threadIdx.x] = thread_in_grid() + 1;
    first.reduce(own[threadIdx.x]);
    second.reduce(3 * own[blockDim.x - 1 - threadIdx.x]);
    third.reduce(-static_cast<double>(own[threadIdx.x]));
}

TYPED_TEST(OwnKernel, SeveralArgsAndSharedMemoryServeOneKernel) {
    auto& reducer = this->reducer();
    for (const int blocks : {1, 2, 40}) {
        for (const int threads : {32, 100, 512}) {
            Future<std::int64_t> tripled;
            Future<double> peak;
            const auto total = reducer.launch(Total{}, {.blocks = blocks}, [&](auto first) {
                tripled = reducer.launch(Total{}, {.blocks = blocks}, [&](auto second) {
                    peak = reducer.launch(Max<double>{}, {.blocks = blocks}, [&](auto third) {
                        const std::size_t shared = (threads * sizeof(std::int64_t)) + first.shared_bytes() +
                                                   second.shared_bytes() + third.shared_bytes();
                        three_args<<<blocks, threads, shared, third.stream()>>>(first, second, third);
                    });
                });
            });
            EXPECT_EQ(total.get(), triangle(1LL * blocks * threads));
            EXPECT_EQ(tripled.get(), 3 * triangle(1LL * blocks * threads));
            EXPECT_EQ(peak.get(), -1);
        }
    }
}

}  // namespace
