// The results and the order of global calls, with ranks that are late or fail.
#include <latch>

#include "protocol/thread_ranks.hpp"

namespace {

using namespace sumac;
using namespace sumac::detail;
using namespace std::chrono_literals;

SUMAC_ON_THREAD_RANKS(Exchanges, Transport::caller, Transport::thread, Transport::stream);
SUMAC_ON_THREAD_RANKS(Asynchronous, Transport::thread, Transport::stream);
SUMAC_ON_THREAD_RANKS(OnTheHost, Transport::caller, Transport::thread);

template <class T>
std::vector<T> kept(ThreadRank& own, std::vector<T>& into) {
    own.synchronize();
    std::vector<T> copy = into;
    std::ranges::fill(into, T{});
    return copy;
}

TEST_P(Exchanges, EveryShapeReachesTheHostAndTheDeviceWithItsInitialValueOnce) {
    on_each_rank([](ThreadRank& own) {
        for (Shape shape : {Shape{},
                            {.is_callers = true},
                            {.count = 4},
                            {.count = 5},
                            {.count = 0, .is_wide = true},
                            {.count = 2, .is_wide = true},
                            {.count = 70, .is_wide = true},
                            {}}) {
            EXPECT_EQ(exact(own, shape).get(), exact_totals(shape.count));
            EXPECT_EQ(mixed(own, shape).get(), mixed_totals(shape.count));
            std::vector<double> sums(shape.count);
            std::vector<ResultOf<Mixed>> both(shape.count);
            shape.into = sums.data();
            exact(own, shape);
            shape.into = both.data();
            mixed(own, shape);
            EXPECT_EQ(kept(own, sums), exact_totals(shape.count));
            EXPECT_EQ(kept(own, both), mixed_totals(shape.count));
        }
    });
}

/// It shows the order of its operands.
struct Digits {
    static std::uint64_t identity() { return 0; }
    static std::uint64_t join(std::uint64_t a, std::uint64_t b) { return a == 0 || b == 0 ? a + b : (10 * a) + b; }
};

TEST_P(Exchanges, ValuesOfEveryCountAreAddedOrJoinedInOneOrder) {
    on_each_rank([](ThreadRank& own) {
        // On a stream these are in the first message, gathered after it, and transposed with a short last piece.
        for (const int count : {1, 150, 600, 12'001}) {
            const Shape shape{.count = count, .is_wide = count > 1};
            const auto term = [rank = own.rank](int r) { return std::uint64_t{1} + ((rank + r) % 9); };
            const auto joined = own.reduce(Digits{}, shape, term).get();
            const auto added = own.reduce(Sum<std::uint64_t>{}, shape, term).get();
            int wrong = 0;
            for (int r = 0; r < count; ++r) {
                const std::uint64_t a = 1 + (r % 9);
                const std::uint64_t b = 1 + ((r + 1) % 9);
                const std::uint64_t c = 1 + ((r + 2) % 9);
                const std::uint64_t digits =
                    transport() == Transport::stream ? (100 * a) + (10 * b) + c : (10 * c) + (10 * b) + a;
                wrong += joined.at(r) == digits && added.at(r) == a + b + c ? 0 : 1;
            }
            EXPECT_EQ(wrong, 0) << count;
        }
    });
}

TEST_P(Exchanges, LateRanksThatDropOrReorderTheirFuturesStayInStep) {
    on_each_rank([](ThreadRank& own) {
        std::vector<std::pair<int, Future<std::vector<double>>>> futures;
        std::vector<double> into(1);
        for (int k = 0; k < 30; ++k) {
            if (k % 7 == own.rank) std::this_thread::sleep_for(3ms);
            const int count = k % 4 == 3 ? 9 : 1;
            // The ranks need not agree on where a result goes.
            const bool stays = count == 1 && (k + own.rank) % 3 == 0;
            auto future = exact(own, {.count = count, .is_wide = count > 1, .into = stays ? into.data() : nullptr});
            if (!stays && k % 5 != own.rank) futures.emplace_back(count, std::move(future));
        }
        for (auto each = futures.rbegin(); each != futures.rend(); ++each)
            EXPECT_EQ(each->second.get(), exact_totals(each->first));
        EXPECT_EQ(kept(own, into), exact_totals());
    });
}

TEST_P(Exchanges, ARankThatGoesOnToBlockElsewhereHoldsNobodyUp) {
    std::latch first_has_it{1};
    on_each_rank([&](ThreadRank& own) {
        exact(own);
        const auto wide = exact(own, {.count = 9, .is_wide = true});
        if (own.rank != 0) first_has_it.wait();
        EXPECT_EQ(wide.get(), exact_totals(9));
        if (own.rank == 0) first_has_it.count_down();
    });
}

TEST_P(Exchanges, AScalarCallReturnsBeforeTheOthersHaveMadeIt) {
    std::latch others_have_called{ranks - 1};
    on_each_rank([&](ThreadRank& own) {
        if (own.rank == 0) others_have_called.wait();
        const auto first = mixed(own);
        const auto second = exact(own, {.count = 4});
        EXPECT_TRUE(own.rank == 0 || !first.ready());
        if (own.rank != 0) others_have_called.count_down();
        EXPECT_EQ(second.get(), exact_totals(4));
        EXPECT_EQ(first.get(), mixed_totals());
    });
}

TEST_P(Exchanges, FuturesOutliveTheExchange) {
    on_each_rank([](ThreadRank& own) {
        const auto future = exact(own, {.count = 9, .is_wide = true});
        own.exchange.reset();
        EXPECT_EQ(future.get(), exact_totals(9));
    });
}

TEST_P(Exchanges, AFailureOnOneRankFailsThatCallOnAllAndWritesNoResult) {
    on_each_rank([](ThreadRank& own) {
        const auto expect = [&](Shape shape, const char* cause) {
            std::vector<double> into(shape.count);
            if (own.rank != 1) shape.mistake = Mistake::none;
            for (double* const where : {static_cast<double*>(nullptr), into.data()}) {
                shape.into = where;
                const auto run = [&] { exact(own, shape).get(); };
                EXPECT_TRUE(own.rank == 1 ? throws<Error>(cause, run) : throws<RankError>("failed on rank 1", run));
                EXPECT_EQ(exact(own, {.is_callers = shape.is_callers}).get(), exact_totals());
            }
            EXPECT_EQ(kept(own, into), std::vector<double>(shape.count));
        };
        expect({.mistake = Mistake::throws}, "its own refusal");
        expect({.mistake = Mistake::bad_input}, "bad key 7");
        expect({.is_callers = true, .mistake = Mistake::bad_input}, "bad key 7");
        expect({.is_callers = true, .mistake = Mistake::absent_block}, "without result 0; each of its 2 blocks");
        expect({.count = 70, .is_wide = true, .mistake = Mistake::throws}, "its own refusal");
        expect({.count = 70, .is_wide = true, .mistake = Mistake::bad_input}, "bad key 7");
    });
}

TEST_P(Exchanges, RanksThatAreRefusedEarlyFailThatCallAlone) {
    on_each_rank([](ThreadRank& own) {
        if (own.rank == 0) {
            EXPECT_TRUE(throws<RankError>("failed on 2 other ranks", [&] { mixed(own).get(); }));
        } else {
            own.refuse();
        }
        own.refuse();
        EXPECT_EQ(mixed(own).get(), mixed_totals());
    });
}

TEST_P(OnTheHost, SoDoesOneThatIsRefusedAWideCall) {
    on_each_rank([](ThreadRank& own) {
        if (own.rank == 2) {
            own.refuse();
        } else {
            EXPECT_TRUE(throws<RankError>("on rank 2", [&] { exact(own, {.count = 9, .is_wide = true}).get(); }));
        }
        EXPECT_EQ(exact(own).get(), exact_totals());
    });
}

TEST_P(OnTheHost, TheErrorOfADroppedCallThatWroteToMemoryIsThrownOnce) {
    on_each_rank([](ThreadRank& own) {
        const Shape failing{.is_callers = true, .mistake = Mistake::absent_block};
        const auto synchronize = [&] { own.synchronize(); };
        exact(own, failing);
        EXPECT_TRUE(throws<KernelError>("with no future to report it", synchronize));
        {
            const auto dropped_later = exact(own, failing);
            synchronize();
        }
        EXPECT_TRUE(throws<KernelError>("with no future to report it", synchronize));
        EXPECT_TRUE(throws<KernelError>("ended without result", [&] { exact(own, failing).get(); }));
        synchronize();
    });
}

TEST_P(Asynchronous, NoCallWaitsForItsOwnKernelOrForAnotherRank) {
    on_each_rank([](ThreadRank& own) {
        std::vector<double> one(1);
        std::vector<double> many(70);
        own.device.pause();
        exact(own, {.into = one.data()});
        const auto wide = mixed(own, {.count = 70, .is_wide = true});
        exact(own, {.count = 70, .is_wide = true, .into = many.data()});
        EXPECT_FALSE(wide.ready());
        own.device.resume();
        // Nothing but the stream is waited for.
        own.device.drain();
        EXPECT_EQ(one, exact_totals());
        EXPECT_EQ(many, exact_totals(70));
        EXPECT_EQ(wide.get(), mixed_totals(70));
    });
}

TEST_P(Asynchronous, EveryBitOfAShortRecordReachesTheKernel) {
    on_each_rank([](ThreadRank& own) {
        for (const std::uint64_t total : {std::uint64_t{0}, ~std::uint64_t{0}, std::uint64_t{0x81c3'5a00'ff17'e2d4}}) {
            std::vector<std::uint64_t> into(1, 1);
            own.reduce(Sum<std::uint64_t>{}, {.into = into.data()},
                       [term = own.rank == 1 ? total : 0](int /*r*/) { return term; });
            EXPECT_EQ(kept(own, into).front(), total);
        }
    });
}

TEST_P(Asynchronous, AnotherRanksFailureInADroppedCallReachesTheNextFuture) {
    on_each_rank([](ThreadRank& own) {
        double into = 0;
        exact(own, {.into = &into, .mistake = own.rank == 0 ? Mistake::bad_input : Mistake::none});
        const auto next = exact(own);
        EXPECT_TRUE(throws<Error>(own.rank == 0 ? "bad key 7 (in an earlier" : "on rank 0 (in an earlier",
                                  [&] { next.get(); }));
        EXPECT_EQ(next.get(), exact_totals());
    });
}

TEST_P(Asynchronous, ReplaysThatTheCallerLaunchesUnseenMixWithOtherCalls) {
    on_each_rank([](ThreadRank& own) {
        std::vector<double> one(1);
        std::vector<double> many(70);
        std::vector<std::uint64_t> digits(1);
        const auto body = [&] {
            exact(own, {.into = one.data()});
            own.reduce(Digits{}, {.into = digits.data()}, [](int /*r*/) { return std::uint64_t{7}; });
            exact(own, {.count = 70, .is_wide = true, .into = many.data()});
            return mixed(own, {.is_callers = true});
        };
        own.device.begin_capture();
        const Replays replays{body()};
        const ThreadDevice::Graph graph = own.device.end_capture();
        // The last rank makes the same calls with no graph.
        for (int replay = 1; replay <= 4; ++replay) {
            if (replay == 3) std::this_thread::sleep_for(150ms);
            const auto before = exact(own, {.name = "before"});
            if (own.rank != ranks - 1) own.device.replay(graph);
            const auto last = own.rank != ranks - 1 ? replays.of(replay) : body();
            EXPECT_EQ(exact(own, {.name = "after"}).get(), exact_totals());
            EXPECT_EQ(last.get(), mixed_totals());
            EXPECT_EQ(before.get(), exact_totals());
            EXPECT_EQ(kept(own, one), exact_totals());
            EXPECT_EQ(kept(own, digits).front(), transport() == Transport::stream ? 777 : 147);
            EXPECT_EQ(kept(own, many), exact_totals(70));
        }
    });
}

TEST_P(Asynchronous, AFailureInMidGraphIsThrownInPlaceOfTheReplaysResult) {
    on_each_rank([](ThreadRank& own) {
        double into = 0;
        own.device.begin_capture();
        exact(own, {.into = &into, .mistake = own.rank == 2 ? Mistake::bad_input : Mistake::none});
        const Replays replays{exact(own)};
        const ThreadDevice::Graph graph = own.device.end_capture();
        for (int replay = 1; replay <= 2; ++replay) {
            own.device.replay(graph);
            EXPECT_TRUE(throws<Error>(own.rank == 2 ? "bad key 7" : "on rank 2", [&] { replays.of(replay).get(); }));
        }
        EXPECT_EQ(exact(own).get(), exact_totals());
        EXPECT_EQ(into, 0);
    });
}

}  // namespace
