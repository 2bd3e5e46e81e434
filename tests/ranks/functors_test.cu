// A caller's operations, functors and kernels over ranks.
#include <algorithm>
#include <stdexcept>

#include <sumac/sumac.hpp>

#include "ranks/world.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;
using Exact = Sum<double, Accuracy::exact>;

SUMAC_RANK_SUITE(GlobalFunctors, BothBackends);

/// Gives `functor` the global index.
template <class Functor>
struct From {
    std::int64_t first;
    Functor functor{};

    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const { return functor(first + i); }
};

struct Mixed {
    SUMAC_HOST_DEVICE Tuple<double, Indexed<int>, int, double> operator()(std::int64_t i) const {
        const auto x = static_cast<double>(i);
        return {x, {static_cast<int>((i + 1) % 4000), i}, -static_cast<int>(i) - 3, x};
    }
};

TYPED_TEST(GlobalFunctors, OnlyTheTotalOfAllRanksDecidesWhetherASignedSumFits) {
    auto reducer = this->global();
    const auto total = [&](const std::vector<std::int64_t>& terms) {
        const std::int64_t n = std::ssize(terms);
        return sum(reducer, Buffer{this->backend, std::span{terms}.subspan(this->first(n), this->count(n))}).get();
    };
    EXPECT_EQ(total({INT64_MAX, INT64_MAX, INT64_MAX, -INT64_MAX, -INT64_MAX, -7}), INT64_MAX - 7);
    EXPECT_TRUE(throws<OverflowError>("does not fit", [&] { total({INT64_MAX, 0, 0, 1}); }));
}

TYPED_TEST(GlobalFunctors, ATupleJoinsEachMemberItsOwnWayAndAnInitialValueCountsOnce) {
    auto reducer = this->global();
    constexpr int n = 9000;
    const All op{WithInitial{Exact{}, 5.0}, ArgMin<int>{}, Max<int>{}, WithInitial{PlainSum<>{}, 0.5}};
    const auto [exact, least, greatest, plain] = reduce(reducer, this->count(n), op, From<Mixed>{this->first(n)}).get();
    EXPECT_EQ(exact, triangle(n - 1) + 5);
    EXPECT_EQ(least, (Indexed<int>{0, 3999}));
    EXPECT_EQ(greatest, -3);
    EXPECT_EQ(plain, triangle(n - 1) + 0.5);
}

TYPED_TEST(GlobalFunctors, EveryByteOfACallersValueArrives) {
    auto reducer = this->global();
    const auto expect = [&]<std::size_t Size>(AddBytes<Size> op) {
        const From<ScrambledBytes<Size>> terms{this->first(3000)};
        EXPECT_TRUE(reduce(reducer, this->count(3000), op, terms).get() == scrambled_total<Size>(3000));
    };
    expect(AddBytes<3>{});
    expect(AddBytes<300>{});
}

struct Modular {
    std::uint64_t modulus;

    SUMAC_HOST_DEVICE static std::uint64_t identity() { return 1; }
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t join(std::uint64_t a, std::uint64_t b) const {
        return a * b % modulus;
    }
};

struct Factor {
    SUMAC_HOST_DEVICE std::uint64_t operator()(std::int64_t i) const { return i + 1; }
};

TYPED_TEST(GlobalFunctors, CallsInFlightEachJoinWithTheirOwnOperationsState) {
    auto reducer = this->global();
    std::vector<std::pair<int, Future<std::uint64_t>>> futures;
    for (const int prime : {101, 7919, 1009}) {
        const From<Factor> terms{this->first(prime - 1)};
        futures.emplace_back(
            prime, reduce(reducer, this->count(prime - 1), Modular{static_cast<std::uint64_t>(prime)}, terms));
    }
    // Wilson's theorem.
    for (const auto& [prime, factorial] : futures) EXPECT_EQ(factorial.get(), prime - 1);
}

struct Columns {
    std::int64_t first;

    SUMAC_HOST_DEVICE Tuple<double, int> operator()(std::int64_t i, int k) const {
        return {static_cast<double>(k * (first + i + 1)), static_cast<int>(first + i) - k};
    }
};

TYPED_TEST(GlobalFunctors, AnArrayOfRunTimeWidthIsGlobal) {
    auto reducer = this->global();
    const All op{WithInitial{Exact{}, 0.5}, Max<int>{}};
    for (const auto& [n, width] : {std::pair{1, 1}, {40'000, 3}, {50, 181}, {3, 20'000}}) {
        const auto found = reduce(reducer, this->count(n), DynamicArray{op, width}, Columns{this->first(n)}).get();
        std::vector<Tuple<double, int>> expected(width);
        for (int k = 0; k < width; ++k) expected[k] = {(k * triangle(n)) + 0.5, n - 1 - k};
        EXPECT_TRUE(found == expected) << n << " by " << width;
    }
    const auto misfit = [&] { reduce(reducer, 1, DynamicArray{op, this->rank == 0 ? -1 : 1}, Columns{0}).get(); };
    EXPECT_TRUE(this->rank == 0 ? throws<InvalidArgument>("the width", misfit)
                                : throws<RankError>("on rank 0", misfit));
    EXPECT_TRUE(throws<InvalidArgument>("the limit is 2^30",
                                        [&] { reduce(reducer, 0, DynamicArray{op, 1 << 24}, Columns{0}); }));
}

struct SameInEachColumn {
    double term;

    SUMAC_HOST_DEVICE double operator()(std::int64_t /*i*/, int /*k*/) const { return term; }
};

TYPED_TEST(GlobalFunctors, PlainSumsThatDependOnTheirOrderAreAlikeOnAllRanksAndInEachRun) {
    auto reducer = this->global();
    const SameInEachColumn terms{std::array{1e16, 1.25, -1e16, 0.75}[this->rank % 4]};
    for (const int width : {3, 1000, 40'001}) {
        const auto found = reduce(reducer, 1, DynamicArray{PlainSum<>{}, width}, terms).get();
        EXPECT_TRUE(this->all_have(found.front()) && this->all_have(found.back()));
        EXPECT_TRUE(reduce(reducer, 1, DynamicArray{PlainSum<>{}, width}, terms).get() == found);
        if (!this->on_gpu || chosen_transport < Transport::staged) continue;
        double in_order = 0;
        for (int other = 0; other < this->ranks; ++other) in_order += std::array{1e16, 1.25, -1e16, 0.75}[other % 4];
        EXPECT_EQ(std::ranges::count(found, in_order), width);
    }
}

struct CountSite {
    SUMAC_HOST_DEVICE double operator()(const Window<double, 2, 1>& in, double& out) const {
        return out = in(offset, 0);
    }

    int offset;
};

TYPED_TEST(GlobalFunctors, AStencilsBadOffsetOnOneRankFailsTheCallOnAll) {
    auto reducer = this->global(Accuracy::exact);
    const auto in = this->buffer(std::vector(12, 1.0));
    Buffer<double> out{this->backend, 12};
    const auto sweep = [&](int offset) {
        return stencil<1>(reducer, pitched(in.data(), 3, 4, 4), pitched(out.data(), 3, 4, 4), Boundary::periodic,
                          Sum<double>{}, CountSite{offset})
            .get();
    };
    const auto bad = [&] { sweep(this->rank == 0 ? 2 : 1); };
    EXPECT_TRUE(this->rank == 0 ? throws<InvalidArgument>("offset", bad) : throws<RankError>("on rank 0", bad));
    EXPECT_EQ(sweep(1), 12 * this->ranks);
}

struct PlusColumn {
    int rank;

    SUMAC_HOST_DEVICE std::int8_t operator()(std::int64_t /*i*/, int k) const {
        return static_cast<std::int8_t>(rank + (k % 100) + 1);
    }
};

TYPED_TEST(GlobalFunctors, WideRecordsOfAFewBytesArrive) {
    auto reducer = this->global();
    for (const int width : {1, 4, 5, 256, 257}) {
        const auto found = reduce(reducer, 1, DynamicArray{Max<std::int8_t>{}, width}, PlusColumn{this->rank}).get();
        for (int k = 0; k < width; ++k) EXPECT_EQ(found.at(k), this->ranks + (k % 100));
    }
}

struct Tally {
    double* calls;

    SUMAC_HOST_DEVICE float operator()(double total, int index) const {
        calls[index] += total;
        return static_cast<float>(-total);
    }
};

struct Halve {
    static constexpr bool touches_no_memory = true;

    SUMAC_HOST_DEVICE double operator()(double total) const { return total / 2; }
};

TYPED_TEST(GlobalFunctors, AnEpilogueRunsOnceOnTheGlobalResultBeforeLaterWork) {
    auto reducer = this->global();
    const auto x = this->buffer({this->rank + 1.0});
    Buffer<double> seen{this->backend, 1};
    Buffer<float> kept{this->backend, 1};
    const WithEpilogue op{Exact{}, Tally{seen.data()}};
    EXPECT_EQ(reduce(reducer, 1, op, Read{x.data()}).get(), -this->triangle());
    reduce(reducer, 1, op, Read{x.data()}, Into{kept});
    EXPECT_EQ(seen.to_vector()[0], 2 * this->triangle());
    EXPECT_EQ(kept.to_vector()[0], -this->triangle());
}

TYPED_TEST(GlobalFunctors, NoEpilogueThatTouchesNoMemoryWaitsForTheOtherRanks) {
    auto reducer = this->global();
    const auto x = this->buffer({this->rank + 1.0});
    const auto halved = [&] { return reduce(reducer, 1, WithEpilogue{PlainSum<>{}, Halve{}}, Read{x.data()}); };
    Future<double> half;
    if (!this->is_last()) half = halved();
    MPI_Barrier(MPI_COMM_WORLD);
    if (this->is_last()) half = halved();
    EXPECT_EQ(half.get(), this->triangle() / 2.0);
}

using GlobalCpuFunctors = OnRanks<OnCpu>;

struct Throwing {
    bool throws;

    double operator()(std::int64_t /*i*/) const { return throws ? throw std::range_error{"the functor's own"} : 1; }
};

TEST_F(GlobalCpuFunctors, AFunctorThatThrowsFailsTheCallOnEveryRank) {
    auto reducer = global();
    const auto run = [&] { reduce(reducer, 5000, PlainSum<>{}, Throwing{rank % 2 == 0}).get(); };
    EXPECT_TRUE(rank % 2 == 0 ? throws<std::range_error>("own", run)
                              : throws<RankError>(ranks == 2 ? "on rank 0" : "other ranks", run));
    EXPECT_EQ(reduce(reducer, 5000, PlainSum<>{}, Throwing{false}).get(), 5000 * ranks);
}

#ifdef SUMAC_WITH_CUDA
/// Block (x, y) feeds reduction y, unless it is `absent`.
template <class Op>
__global__ void feed(ReduceArg<Op> arg, double term, unsigned absent) {
    if (blockIdx.x != absent) arg.reduce(term * (blockIdx.y + 1), blockIdx.y);
}

template <class Op>
auto fed(Reducer<Cuda>& reducer, const Op& op, unsigned blocks, double term, unsigned absent = ~0U,
         unsigned threads = 32) {
    return reducer.launch(op, {.blocks = blocks, .count = 2}, [&](auto arg) {
        feed<<<dim3{blocks, 2}, threads, arg.shared_bytes(), arg.stream()>>>(arg, term, absent);
    });
}

SUMAC_RANK_SUITE(GlobalKernels, OnTheGpu);

TYPED_TEST(GlobalKernels, EachRankHasItsOwnGrid) {
    auto reducer = this->global();
    const unsigned blocks = this->rank + 1;
    const double total = 32.0 * this->triangle();
    EXPECT_EQ(fed(reducer, PlainSum<>{}, blocks, 1).get(), (std::vector{total, 2 * total}));
    EXPECT_EQ(fed(reducer, WithInitial{Exact{}, 1.0}, blocks, 1).get(), (std::vector{total + 1, (2 * total) + 1}));
    Buffer<double> seen{this->backend, 2};
    fed(reducer, WithEpilogue{PlainSum<>{}, Tally{seen.data()}}, blocks, 1);
    EXPECT_EQ(seen.to_vector(), (std::vector{total, 2 * total}));
}

__global__ void feed_both(ReduceArg<PlainSum<>> sum, ReduceArg<Max<int>> greatest, int term) {
    sum.reduce(term);
    greatest.reduce(term);
}

TYPED_TEST(GlobalKernels, OneKernelFeedsAGlobalAndALocalReductionButNotTwoGlobalOnes) {
    auto reducer = this->global();
    Future<int> greatest;
    const auto both = [&](Reducer<Cuda>& second) {
        return reducer.launch(PlainSum<>{}, {.blocks = 3}, [&](auto outer) {
            greatest = second.launch(Max<int>{}, {.blocks = 3}, [&](auto inner) {
                feed_both<<<3, 1, 0, inner.stream()>>>(outer, inner, this->rank + 1);
            });
        });
    };
    EXPECT_TRUE(throws<InvalidArgument>("cannot start within another", [&] { both(reducer); }));
    EXPECT_EQ(both(reducer.local()).get(), 3 * this->triangle());
    EXPECT_EQ(greatest.get(), this->rank + 1);
}

SUMAC_RANK_SUITE(GlobalMisuse, OnTheGpu);

TYPED_TEST(GlobalMisuse, AKernelThatFailsOnOneRankFailsTheCallOnAllAndNoOther) {
    auto reducer = this->global();
    const auto expect = [&](const auto& op) {
        const auto bad = fed(reducer, op, 3, 1, this->rank == 0 ? 1 : ~0U);
        const auto good = fed(reducer, op, 3, 1);
        const auto get = [&] { bad.get(); };
        EXPECT_TRUE(this->rank == 0 ? throws<KernelError>("without result", get) : throws<RankError>("on rank 0", get));
        const auto too_large = [&] { fed(reducer, op, 3, 1, ~0U, this->rank == 0 ? 2048 : 32).get(); };
        EXPECT_TRUE(this->rank == 0 ? throws<CudaError>("launch", too_large)
                                    : throws<RankError>("on rank 0", too_large));
        EXPECT_EQ(good.get()[0], 96 * this->ranks);
    };
    expect(PlainSum<>{});
    expect(WithInitial{Exact{}, 0.0});
}

__global__ void trap_if(ReduceArg<PlainSum<>> arg, bool traps) {
    if (traps) __trap();
    arg.reduce(1.0);
}

// It takes rank 0's context with it, so it runs alone.
using GlobalDeath = OnRanks<OnGpu>;

TEST_F(GlobalDeath, AKernelThatTrapsFailsEveryLaterCallOnEveryRank) {
    auto reducer = global();
    const auto run = [&] {
        reducer
            .launch(PlainSum<>{}, {.blocks = 1}, [&](auto arg) { trap_if<<<1, 1, 0, arg.stream()>>>(arg, rank == 0); })
            .get();
    };
    for (int call = 0; call < 3; ++call) {
        EXPECT_TRUE(rank == 0 ? throws<CudaError>("", run) : throws<RankError>("on rank 0", run));
    }
}
#endif

}  // namespace
