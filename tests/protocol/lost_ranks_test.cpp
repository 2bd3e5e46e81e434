// Ranks that disagree, fall silent or die: the others get an error, and never a number.
#include <latch>

#include <sumac/ops.hpp>

#include "protocol/thread_ranks.hpp"

namespace {

using namespace sumac;
using namespace sumac::detail;
using namespace std::chrono_literals;

SUMAC_ON_THREAD_RANKS(LostRanks, Transport::caller, Transport::thread, Transport::stream);
SUMAC_ON_THREAD_RANKS(LostInAGraph, Transport::thread, Transport::stream);
SUMAC_ON_THREAD_RANKS(LostOnAStream, Transport::stream);

// The making of the exchange must meet it too, on a busy machine.
constexpr auto short_deadline = 1s;

void expect_lost(ThreadRank& own) {
    EXPECT_TRUE(throws<RankError>("the ranks were lost earlier", [&] { OnThreadRanks::exact(own); }));
}

TEST_P(LostRanks, ADisagreementNamesBothCallsOnEveryRank) {
    const auto expect = [&](const Shape& odd, const std::string& its, const Shape& usual, const std::string& theirs) {
        on_each_rank([&](ThreadRank& own) {
            const std::string cause = own.rank == 1 ? "this one called " + its + ", and 2 others called " + theirs
                                                    : "this one called " + theirs + ", and 1 other called " + its;
            EXPECT_TRUE(throws<RankError>(cause, [&] { exact(own, own.rank == 1 ? odd : usual).get(); }));
            expect_lost(own);
        });
    };
    expect({.name = "sum"}, "sum (1 result, exact)", {.name = "norm_squared"}, "norm_squared (1 result, exact)");
    expect({.count = 70, .is_wide = true}, "test (70 results, exact)", {}, "test (1 result, exact)");
    expect({.count = 0}, "test (0 results, exact)", {.count = 9, .is_wide = true}, "test (9 results, exact)");
}

TEST_P(LostRanks, AnotherOperationOfTheSameSizeIsADisagreement) {
    on_each_rank([](ThreadRank& own) {
        const auto one = [](int /*r*/) { return 1; };
        const auto run = [&] {
            (own.rank == 0 ? own.reduce(Min<int>{}, {}, one) : own.reduce(Max<int>{}, {}, one)).get();
        };
        EXPECT_TRUE(throws<RankError>("called test (1 result) with another type, operation or shape", run));
    });
}

TEST_P(LostRanks, CallsThatMatchAfterARankHasSkippedOneGiveNoNumber) {
    std::latch all_have_called{ranks};
    on_each_rank([&](ThreadRank& own) {
        const bool runs_ahead = transport() != Transport::caller;
        if (runs_ahead) own.device.pause();
        std::vector<Future<std::vector<double>>> futures;
        const auto calls = [&] {
            if (own.rank != 0) futures.push_back(exact(own, {.name = "skipped"}));
            for (int k = 0; k < 3; ++k) futures.push_back(exact(own));
        };
        try {
            calls();
        } catch (const RankError&) {
            EXPECT_FALSE(runs_ahead);
        }
        if (runs_ahead) own.device.resume();
        all_have_called.arrive_and_wait();
        for (const auto& future : futures) EXPECT_TRUE(throws<RankError>("skipped", [&] { future.get(); }));
    });
}

TEST_P(LostRanks, ASilentRankIsAnErrorAfterTheDeadline) {
    for (const int count : {1, 70}) {
        std::latch others_know{ranks - 1};
        const auto body = [&](ThreadRank& own) {
            EXPECT_EQ(exact(own).get(), exact_totals());
            if (own.rank == 1) {
                others_know.wait();
                return;
            }
            std::vector<double> into(count);
            const Shape shape{.count = count, .is_wide = count > 1, .into = own.rank == 0 ? into.data() : nullptr};
            EXPECT_TRUE(throws<RankError>("silent for 1 s", [&] { exact(own, shape).get(); }));
            own.device.drain();
            EXPECT_EQ(into, std::vector<double>(count));
            expect_lost(own);
            others_know.count_down();
        };
        on_each_rank(body, short_deadline);
    }
}

TEST_P(LostRanks, TimeBetweenCallsDoesNotCountTowardTheDeadline) {
    const auto body = [](ThreadRank& own) {
        EXPECT_EQ(exact(own).get(), exact_totals());
        std::this_thread::sleep_for(1300ms);
        EXPECT_EQ(exact(own).get(), exact_totals());
    };
    on_each_rank(body, short_deadline);
}

TEST_P(LostRanks, ARankThatLooksOnlyAfterTheDeadlineGetsWhatCameInTime) {
    const auto body = [&](ThreadRank& own) {
        collectives->slow_tests = 5;
        const auto future = exact(own);
        std::this_thread::sleep_for(1300ms);
        EXPECT_EQ(future.get(), exact_totals());
    };
    on_each_rank(body, short_deadline);
}

TEST_P(LostRanks, ADeadRankIsAnErrorAtOnce) {
    std::latch all_are_there{ranks};
    on_each_rank([&](ThreadRank& own) {
        all_are_there.arrive_and_wait();
        if (own.rank == 2) {
            collectives->has_dead_rank = true;
        } else {
            EXPECT_TRUE(throws<RankError>("a rank has died", [&] { mixed(own).get(); }));
        }
    });
}

TEST_P(LostRanks, ARankWhoseDeviceFaultsTellsTheOthersIfItCan) {
    const auto body = [](ThreadRank& own) {
        if (own.rank == 0) own.device.fault();
        // With no records, the rank has no kernel of its own to ask about.
        const auto run = [&] { exact(own, {.count = 0}).get(); };
        const char* const cause = transport() == Transport::stream ? "silent" : "on rank 0, where a GPU";
        for (int call = 0; call < 2; ++call)
            EXPECT_TRUE(own.rank == 0 ? throws<CudaError>("faulted", run) : throws<RankError>(cause, run));
    };
    on_each_rank(body, transport() == Transport::stream ? short_deadline : 100s);
}

TEST_P(LostInAGraph, ARankThatLaunchesFewerReplaysGivesTheOthersNoNumber) {
    std::latch others_know{ranks - 1};
    const auto body = [&](ThreadRank& own) {
        double into = 0;
        own.device.begin_capture();
        exact(own, {.into = &into});
        const Replays replays{mixed(own)};
        const ThreadDevice::Graph graph = own.device.end_capture();
        own.device.replay(graph);
        EXPECT_EQ(replays.of(1).get(), mixed_totals());
        if (own.rank == 0) {
            others_know.wait();
            return;
        }
        into = 0;
        own.device.replay(graph);
        // The caller blocks where Sumac cannot poll.
        own.device.drain();
        EXPECT_TRUE(throws<RankError>("silent", [&] { replays.of(2).get(); }));
        own.device.replay(graph);
        EXPECT_TRUE(throws<RankError>("silent", [&] { replays.of(3).get(); }));
        own.device.drain();
        EXPECT_EQ(into, 0);
        others_know.count_down();
    };
    on_each_rank(body, short_deadline);
}

TEST_P(LostInAGraph, ADisagreementInMidGraphFailsAllThatFollows) {
    on_each_rank([](ThreadRank& own) {
        std::vector<double> into(9);
        own.device.begin_capture();
        exact(own, {.count = own.rank == 0 ? 9 : 1, .is_wide = own.rank == 0, .into = into.data()});
        const Replays replays{exact(own)};
        const ThreadDevice::Graph graph = own.device.end_capture();
        own.device.replay(graph);
        EXPECT_TRUE(throws<RankError>("test (9 results, exact)", [&] { replays.of(1).get(); }));
        own.device.drain();
        EXPECT_EQ(into, std::vector<double>(9));
    });
}

TEST_P(LostInAGraph, ACaptureThatFailsIsHarmlessOnAllRanksAndALossOnOne) {
    on_each_rank([](ThreadRank& own) {
        const auto discard = [&] {
            own.device.begin_capture();
            exact(own);
            own.refuse();
            own.device.end_capture();
            const LaunchQueue::Use use{own.queue, "test"};
            own.exchange->discard_graph();
        };
        discard();
        EXPECT_EQ(exact(own).get(), exact_totals());
        if (own.rank == 1) {
            discard();
            return;
        }
        EXPECT_TRUE(throws<RankError>("on rank 1, where a GPU or a capture has failed", [&] { exact(own).get(); }));
    });
}

TEST_P(LostOnAStream, ARankThatIsRefusedAWideCallEarlyCannotMatchItsCollectives) {
    on_each_rank([](ThreadRank& own) {
        if (own.rank == 2) own.refuse();
        const auto run = [&] { exact(own, {.count = 9, .is_wide = true}).get(); };
        EXPECT_TRUE(throws<RankError>("on rank 2, too early", run));
    });
}

TEST_P(LostOnAStream, OldDataThatAnAbortedRankPassesOnIsNeverAResult) {
    constexpr std::size_t payload = sizeof(StreamMessage);
    // All of the message, its header alone, and its payload alone.
    for (const auto& [begin, end] : {std::pair<std::size_t, std::size_t>{0, 9999}, {0, payload}, {payload, 9999}}) {
        for (const bool is_callers : {false, true}) {
            stale_bytes = {2, begin, end};
            on_each_rank([&](ThreadRank& own) {
                // The two calls differ only in the signs of two ranks' terms.
                const auto sum = [&](double sign) {
                    const auto term = [x = own.rank == 0 ? 1 : sign](int /*r*/) { return ValueOf<Sum<double>>{{x}}; };
                    return own.reduce(Sum<double>{}, {.is_callers = is_callers}, term).get();
                };
                EXPECT_EQ(sum(1), std::vector{3.0});
                EXPECT_TRUE(throws<RankError>("left garbage", [&] { sum(-1); }));
            });
        }
    }
}

TEST_P(LostRanks, ACallThatFindsTheLossOfDroppedOnesIsAnError) {
    std::latch all_have_called{ranks};
    on_each_rank([&](ThreadRank& own) {
        if (own.rank == 0) all_have_called.arrive_and_wait();
        const auto run = [&] {
            for (int call = 0; call < 2; ++call) exact(own, {.name = own.rank == 0 ? "one" : "another"});
            if (own.rank != 0) all_have_called.count_down();
            std::this_thread::sleep_for(100ms);
            exact(own).get();
        };
        EXPECT_TRUE(throws<RankError>("the ranks disagree", run));
    });
}

TEST_P(LostOnAStream, AFutureThrowsEvenIfTheCallersOwnTransferHoldsTheStream) {
    const auto body = [](ThreadRank& own) {
        own.device.pause();
        EXPECT_TRUE(throws<RankError>("silent", [&] { exact(own).get(); }));
        own.device.resume();
    };
    on_each_rank(body, short_deadline);
}

}  // namespace
