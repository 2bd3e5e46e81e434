// The order of the collectives, and calls that fail on one rank. A deadlock ends at ctest's time limit.
#include <chrono>
#include <random>

#include <sumac/sumac.hpp>

#include "ranks/world.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;
using namespace std::chrono_literals;

SUMAC_RANK_SUITE(GlobalOrder, Everywhere);

TYPED_TEST(GlobalOrder, RanksCollectInAnyOrderOrDropTheirFutures) {
    auto reducer = this->global();
    std::vector<Buffer<double>> xs;
    std::vector<std::pair<int, Future<double>>> futures;
    for (int k = 0; k < 120; ++k) {
        const auto& x = xs.emplace_back(this->buffer({k * (this->rank + 1.0)}));
        auto future = k % 4 == 3 ? max(reducer, x) : sum(reducer, x, accuracies[k % 4]);
        if (k % 5 != this->rank) futures.emplace_back(k, std::move(future));
    }
    std::ranges::shuffle(futures, std::mt19937{static_cast<unsigned>(this->rank)});
    for (const auto& [k, future] : futures) EXPECT_EQ(future.get(), k * (k % 4 == 3 ? this->ranks : this->triangle()));
}

TYPED_TEST(GlobalOrder, ARankThatDropsEverythingStillTakesPart) {
    const auto x = this->buffer({this->rank + 1.0});
    Future<double> outlived;
    {
        auto reducer = this->global();
        for (int k = 0; k < 50; ++k) {
            const auto future = sum(reducer, x);
            if (this->rank != 0) {
                EXPECT_EQ(future.get(), this->triangle());
            }
        }
        outlived = sum(reducer, x, Accuracy::exact);
    }
    EXPECT_EQ(outlived.get(), this->triangle());
}

TYPED_TEST(GlobalOrder, ALocalCallMayComeBetweenTwoGlobalOnesOnOneRankAlone) {
    auto reducer = this->global(Accuracy::exact);
    const auto x = this->buffer({0x1p80, this->rank + 1.0, -0x1p80});
    const auto before = sum(reducer, x);
    if (this->is_last()) {
        EXPECT_EQ(sum(reducer.local(), x).get(), this->ranks);
    }
    EXPECT_EQ(max(reducer, x).get(), 0x1p80);
    EXPECT_EQ(before.get(), this->triangle());
    EXPECT_EQ(reducer.local().ranks(), 1);
}

TYPED_TEST(GlobalOrder, ASplitCommunicatorReducesOverItsOwnRanks) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, this->rank % 2, this->rank, &half);
    auto some = this->global({}, half);
    MPI_Comm_free(&half);
    auto all = this->global();
    int expected = 0;
    for (int other = this->rank % 2; other < this->ranks; other += 2) expected += other + 1;
    const auto x = this->buffer({this->rank + 1.0});
    for (int k = 0; k <= this->rank % 2; ++k) EXPECT_EQ(sum(some, x).get(), expected);
    EXPECT_EQ(sum(all, x).get(), this->triangle());
    EXPECT_TRUE(throws<InvalidArgument>("MPI_COMM_NULL", [] { mpi::communicator(MPI_COMM_NULL); }));
}

TYPED_TEST(GlobalOrder, NoCallWaitsForOrMeetsTheCallersOwnCollectives) {
    auto reducer = this->global();
    const auto x = this->buffer({this->rank + 1.0});
    Future<double> future;
    if (this->rank % 2 == 0) future = sum(reducer, x);
    EXPECT_TRUE(this->all_have(7));
    if (this->rank % 2 != 0) future = sum(reducer, x);
    EXPECT_EQ(future.get(), this->triangle());
}

TYPED_TEST(GlobalOrder, ReadyNeverWaitsForAnotherRankAndDrivesTheCallAlone) {
    auto reducer = this->global();
    const auto x = this->buffer({this->rank + 1.0});
    Future<double> future;
    if (!this->is_last()) {
        future = norm1(reducer, x);
        EXPECT_FALSE(future.ready());
        EXPECT_FALSE(future.wait_for(1ms));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (this->is_last()) future = norm1(reducer, x);
    while (!future.ready()) {
    }
    EXPECT_EQ(future.get(), this->triangle());
}

TYPED_TEST(GlobalOrder, ARefusalOnOneRankFailsTheCallOnAllAndNoOther) {
    auto reducer = this->global();
    const auto x = this->buffer({this->rank + 1.0});
    const auto y = this->buffer(std::vector(this->is_last() ? 2 : 1, 1.0));
    const auto keys = this->template buffer<int>({this->is_last() ? 3 : 0});
    const auto expect_failure = [&](const char* cause, const auto& call) {
        const auto before = sum(reducer, x);
        const auto run = [&] { call().get(); };
        EXPECT_TRUE(this->is_last()
                        ? throws<InvalidArgument>(cause, run)
                        : throws<RankError>("the call failed on rank " + std::to_string(this->ranks - 1), run));
        EXPECT_EQ(sum(reducer, x).get(), this->triangle());
        EXPECT_EQ(before.get(), this->triangle());
    };
    Buffer<double> kept{this->backend, 1};
    for (const Accuracy accuracy : accuracies) {
        expect_failure("y has 2", [&] { return dot(reducer, x, y, accuracy); });
        expect_failure("y has 2", [&] { return dot(reducer, x, y, accuracy, Into{kept}); });
        expect_failure("has 2", [&] { return gram(reducer, list_of(x, y), accuracy); });
    }
    expect_failure("y has 2", [&] { return max_deviation(reducer, x, y); });
    expect_failure("null pointer",
                   [&] { return gram(reducer, columns_of(this->is_last() ? nullptr : x.data(), 1, 1, 1)); });
    expect_failure("keys[0] is out of range", [&] { return keyed_sums(reducer, x, keys, 3); });
    EXPECT_EQ(kept.to_vector()[0], 0);
}

TYPED_TEST(GlobalOrder, AReducerThatCannotBeMadeOnOneRankIsMadeOnNone) {
    const auto make = [&] {
        const Reducer reducer{Cpu{this->rank == 0 ? -1 : 1}, {.communicator = mpi::communicator(MPI_COMM_WORLD)}};
    };
    EXPECT_TRUE(this->rank == 0 ? throws<InvalidArgument>("threads is -1", make)
                                : throws<RankError>("on rank 0", make));
}

TYPED_TEST(GlobalOrder, OneRankMayWaitForAResultWhileTheOthersBlockInMpi) {
    auto reducer = this->global();
    const auto x = this->buffer({this->rank + 1.0});
    const auto scalar = sum(reducer, x);
    const auto wide = gram(reducer, std::vector(9, std::span{x}), Accuracy::exact);
    if (this->rank == 0) wide.get();
    MPI_Barrier(MPI_COMM_WORLD);
    reducer.flush();
    EXPECT_EQ(scalar.get(), this->triangle());
}

TYPED_TEST(GlobalOrder, OneRankSkipsTheExchangeUnlessItIsAskedFor) {
    Reducer reducer{this->backend, {.communicator = communicator_for(this->on_gpu, MPI_COMM_SELF)}};
    EXPECT_EQ(&reducer.local(), &reducer);
    EXPECT_EQ(argmax_abs(reducer, this->buffer({1.0, -2.0})).get().index, 1);
}

}  // namespace
