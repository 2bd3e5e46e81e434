// Ranks that disagree, are refused or fall silent.
#include <chrono>
#include <complex>
#include <optional>

#include <sumac/sumac.hpp>

#include "ranks/world.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;
using namespace std::chrono_literals;

SUMAC_RANK_SUITE(GlobalLoss, BothBackends);

TYPED_TEST(GlobalLoss, RanksThatMakeDifferentCallsAreToldBoth) {
    if (this->ranks == 1) return;
    auto reducer = this->global();
    const auto x = this->buffer({2.0});
    const auto run = [&] { (this->rank == 0 ? sum(reducer, x) : norm_squared(reducer, x)).get(); };
    EXPECT_TRUE(throws<RankError>(this->rank == 0 ? "called norm_squared (1 result, double_precision)"
                                                  : "this one called norm_squared (1 result, double_precision), and 1 "
                                                    "other called sum (1 result, double_precision)",
                                  run));
    EXPECT_TRUE(throws<RankError>("lost earlier: the ranks disagree", [&] { sum(reducer, x); }));
    EXPECT_EQ(sum(reducer.local(), x).get(), 2);
}

TYPED_TEST(GlobalLoss, SoAreRanksThatDifferInAccuracyCountOrShape) {
    if (this->ranks == 1) return;
    const bool odd = this->is_last();
    const auto x = this->buffer(std::vector(6, 1.0));
    const auto keys = this->buffer(std::vector(6, 0));
    const auto expect = [&](const char* cause, const auto& call) {
        auto reducer = this->global();
        EXPECT_TRUE(throws<RankError>(cause, [&] { call(reducer).get(); }));
    };
    expect("sum (1 result, exact)",
           [&](auto& reducer) { return sum(reducer, x, odd ? Accuracy::exact : Accuracy::double_double); });
    expect("keyed_sums (3000 results, exact)",
           [&](auto& reducer) { return keyed_sums(reducer, x, keys, odd ? 3000 : 2); });
    expect("slice_sums (6 results, double_precision) with another type, operation or shape", [&](auto& reducer) {
        return slice_sums(reducer, cuda::std::mdspan{x.data(), odd ? 2 : 3, odd ? 3 : 2}, 0);
    });
}

TYPED_TEST(GlobalLoss, ARankThatIsRefusedForAWidthOrAListFailsOnlyThatCall) {
    auto reducer = this->global();
    const bool odd = this->is_last();
    const auto x = this->buffer({1.0});
    const auto keys = this->buffer(std::vector{0});
    const auto expect = [&](const char* cause, const auto& call) {
        const auto run = [&] { call().get(); };
        EXPECT_TRUE(odd ? throws<InvalidArgument>(cause, run) : throws<RankError>("the call failed on rank", run));
        EXPECT_EQ(sum(reducer, x).get(), this->ranks);
    };
    expect("count is -1", [&] { return keyed_sums(reducer, x, keys, odd ? -1 : 1); });
    expect("axis is 7", [&] { return slice_sums(reducer, cuda::std::mdspan{x.data(), 1, 1}, odd ? 7 : 0); });
    expect("", [&] { return gram(reducer, std::vector(odd ? 100'000 : 1, std::span{x})); });
    expect("", [&] { return sum(reducer, x, odd ? Accuracy{9} : Accuracy::exact); });
    Buffer<double> kept{this->backend, 900};
    expect("for a result count of 900",
           [&] { return keyed_sums(reducer, x, keys, 900, Into{kept.data(), odd ? 899 : 900}); });

    // A call that stays on its rank tells nobody.
    Buffer<std::int32_t> labels{this->backend, 1};
    const auto misfit = [&] { label(reducer, pitched(keys.data(), 1, 1, 1), pitched(labels.data(), 0, 1, 1)); };
    EXPECT_TRUE(!odd || throws<InvalidArgument>("", misfit));
    EXPECT_EQ(sum(reducer, x).get(), this->ranks);
}

TYPED_TEST(GlobalLoss, NobodyWaitsForASilentRankPastTheDeadline) {
    if (this->ranks == 1) return;
    const auto x = this->buffer({1.0});
    Buffer<double> kept{this->backend, 1};
    MPI_Barrier(MPI_COMM_WORLD);
    auto reducer = this->global({}, MPI_COMM_WORLD, 2s);
    EXPECT_EQ(sum(reducer, x).get(), this->ranks);
    if (!this->is_last()) {
        const auto run = [&] { this->rank == 0 ? sum(reducer, x, Into{kept}).get() : void(sum(reducer, x).get()); };
        EXPECT_TRUE(throws<RankError>(chosen_transport == Transport::nccl ? "" : "silent for 2 s", run));
        EXPECT_EQ(kept.to_vector()[0], 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

TYPED_TEST(GlobalLoss, NorForOneThatNeverMakesTheReducerAndTheRestGoOn) {
    if (this->ranks == 1) return;
    const auto x = this->buffer({1.0});
    MPI_Comm all = MPI_COMM_NULL;  // which is left with a collective in flight, and so is never freed
    MPI_Comm side = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &all);
    MPI_Comm_split(MPI_COMM_WORLD, this->is_last() ? 1 : 0, 0, &side);
    const auto make = [&] { static_cast<void>(this->global({}, all, 1s)); };
    EXPECT_TRUE(this->is_last() || throws<RankError>("sumac::Reducer: some rank has been silent for 1 s", make));
    MPI_Barrier(MPI_COMM_WORLD);
    // It comes after the others have given up.
    EXPECT_TRUE(!this->is_last() || throws<RankError>("silent for 1 s", make));
    auto rest = this->global({}, side);
    EXPECT_EQ(sum(rest, x).get(), this->is_last() ? 1 : this->ranks - 1);
    MPI_Comm_free(&side);
    MPI_Barrier(MPI_COMM_WORLD);
}

TYPED_TEST(GlobalLoss, RanksThatGaveUpOnALateOneCanTryAgain) {
    if (this->ranks == 1) return;
    const auto x = this->buffer({this->rank + 1.0});
    const auto make = [&] { static_cast<void>(this->global({}, MPI_COMM_WORLD, 1s)); };
    MPI_Comm aside = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &aside);
    EXPECT_TRUE(this->is_last() || throws<RankError>("silent for 1 s", make));
    MPI_Barrier(aside);
    auto reducer = this->global();
    EXPECT_EQ(sum(reducer, x).get(), this->triangle());
    MPI_Comm_free(&aside);
}

// The others have destroyed their reducer by the time that the first rank sends to it, and go on without that rank.
TEST(GlobalLossOnCpu, ACallThatTheOthersNeverMadeReachesNoLaterReducer) {
    const auto make = [](MPI_Comm comm, auto deadline) {
        return Reducer{Cpu{}, {.communicator = mpi::communicator(comm), .deadline = deadline}};
    };
    MPI_Barrier(MPI_COMM_WORLD);
    std::optional<Reducer<Cpu>> first = make(MPI_COMM_WORLD, 1s);
    if (first->ranks() < 3) return;
    MPI_Comm side = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, first->rank() == 0 ? 0 : 1, 0, &side);
    if (first->rank() != 0) first.reset();
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_TRUE(!first || throws<RankError>("silent", [&] { sum(*first, std::vector{1000.0}).get(); }));
    first.reset();
    MPI_Barrier(MPI_COMM_WORLD);
    for (int round = 0; round < 3; ++round) {
        auto later = make(side, 20s);
        for (const double term : {1.0, 2.0}) EXPECT_EQ(sum(later, std::vector{term}).get(), term * later.ranks());
    }
    MPI_Comm_free(&side);
}

TYPED_TEST(GlobalLoss, ADeadlineMustBeAboveZero) {
    const auto make = [&] { static_cast<void>(this->global({}, MPI_COMM_WORLD, this->rank == 0 ? 0s : 100s)); };
    EXPECT_TRUE(this->rank == 0 ? throws<InvalidArgument>("the deadline is 0 s", make)
                                : throws<RankError>("on rank 0", make));
}

}  // namespace
