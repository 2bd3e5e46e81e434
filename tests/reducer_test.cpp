// The life of reducers and futures.
#include <algorithm>
#include <chrono>
#include <thread>

#include <sumac/sumac.hpp>

#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Reducers, Everywhere);
SUMAC_SUITE(ReducersLarge, Everywhere);

static_assert(std::is_nothrow_move_constructible_v<Future<double>> && !std::is_copy_constructible_v<Future<double>>);

TYPED_TEST(Reducers, AFutureCanBePolledMovedAndReadAgain) {
    const auto x = this->buffer(counting(100));
    auto first = sum(this->reducer(), x);
    while (!first.ready()) {
    }
    const auto second = std::move(first);
    EXPECT_TRUE(second.wait_for(std::chrono::seconds{0}));
    EXPECT_EQ(second.get(), 5050);
    EXPECT_EQ(norm_squared(this->reducer(), x).get(), 338350);
    EXPECT_EQ(second.get(), 5050);
}

TEST(Futures, AnEmptyOneSaysSo) {
    const Future<double> empty;
    EXPECT_FALSE(empty.valid());
    EXPECT_TRUE(throws<InvalidArgument>("empty or was moved from", [&] { empty.get(); }));
    EXPECT_TRUE(throws<InvalidArgument>("empty or was moved from", [&] { return empty.ready(); }));
}

TYPED_TEST(Reducers, AFutureFollowsAReducerThatMoves) {
    const auto x = this->buffer(counting(30'000));
    auto first = this->new_reducer();
    const auto total = sum(first, x);
    auto second = std::move(first);
    EXPECT_EQ(total.get(), triangle(30'000));
    EXPECT_EQ(sum(second, x).get(), triangle(30'000));
    EXPECT_TRUE(throws<InvalidArgument>("moved from", [&] { sum(first, x); }));  // NOLINT(bugprone-use-after-move)
}

TYPED_TEST(Reducers, AReducerMayBeDestroyedUnusedOrBusyAndMadeAgain) {
    const auto x = this->buffer(counting(30'000));
    for (int round = 0; round < 6; ++round) {
        std::vector<Future<double>> survivors;
        {
            auto reducer = this->new_reducer();
            for (int i = 0; i < round * 4; ++i) {
                auto total = sum(reducer, x.data(), 20'000 + i);
                if (i % 2 == 0) survivors.push_back(std::move(total));
            }
        }
        for (std::size_t i = 0; i < survivors.size(); ++i) {
            EXPECT_TRUE(survivors[i].ready());
            EXPECT_EQ(survivors[i].get(), triangle(20'000 + (2 * i)));
        }
    }
}

TYPED_TEST(ReducersLarge, ThousandsInFlightAreCollectedInReverseWithSomeDropped) {
    const auto x = this->buffer(counting(30'000));
    std::vector<Future<double>> totals;
    for (int i = 0; i < 8192; ++i) {
        totals.push_back(sum(this->reducer(), x.data(), 3 * i));
        if (i % 3 == 1) totals.back() = {};
    }
    for (int i = 8191; i >= 0; --i) {
        if (i % 3 == 1) continue;
        ASSERT_EQ(totals[i].get(), triangle(3LL * i)) << i;
    }
}

TYPED_TEST(ReducersLarge, TheNextLaunchMayStartTheMomentAResultIsSeen) {
    const auto x = this->buffer(counting(20'000));
    for (int i = 0; i < 100'000; ++i) {
        const int n = 4000 + (i * 7 % 16'000);
        ASSERT_EQ(sum(this->reducer(), x.data(), n).get(), triangle(n)) << i;
    }
}

TYPED_TEST(ReducersLarge, ReducersOnTheirOwnThreadsAndStreamsChangeNoBitOfEachOther) {
    const auto x = this->buffer(random_vector<double>(1'000'003, 7, 30));
    const auto alone = [&](int who) { return dot(this->reducer(), x.data(), x.data() + who, 1'000'000).get(); };
    const double expected[] = {alone(1), alone(2), alone(3)};
    std::vector<std::jthread> threads;
    for (const int who : {1, 2, 3}) {
        threads.emplace_back([&, who] {
            const OwnStream<typename TypeParam::Backend> stream;
            Reducer reducer{stream.backend(), {.completion = TypeParam::completion}};
            for (int i = 0; i < (TestFixture::on_gpu ? 2000 : 30); ++i) {
                ASSERT_EQ(bits(dot(reducer, x.data(), x.data() + who, 1'000'000).get()), bits(expected[who - 1]));
            }
        });
    }
}

TYPED_TEST(Reducers, AWarmScalarCallAllocatesNothing) {
    const auto x = this->buffer(counting(30'000));
    const long cold = allocations();
    EXPECT_EQ(sum(this->reducer(), x).get(), triangle(30'000));
    const long warm = allocations();
    EXPECT_GT(warm, cold);
    for (int i = 0; i < 20; ++i) EXPECT_EQ(sum(this->reducer(), x).get(), triangle(30'000));
    EXPECT_EQ(allocations(), warm);
}

}  // namespace
