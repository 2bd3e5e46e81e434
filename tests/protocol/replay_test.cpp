// Captured launches and their replays, with host threads playing the blocks.
#include <optional>

#include <gtest/gtest.h>

#include <sumac/detail/ops/sum.hpp>
#include <sumac/detail/runtime/last_block.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/replays.hpp>

#include "protocol/thread_device.hpp"
#include "support/errors.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;
using namespace sumac::detail;
using Total = Sum<std::uint64_t>;
using Totals = std::vector<std::int64_t>;

class Replay : public testing::TestWithParam<Completion> {
public:
    void TearDown() override {
        queue.reset();
        EXPECT_EQ(device.live, 0);
    }

    void tick() {
        device.launch(1, 1, [this](const ThreadBlock& /*block*/) { ++clock; });
    }

    /// Four blocks give `term(clock)` to each of `count` reductions, but one never does when the clock is `broken`.
    template <class Op, class Term>
    FutureHandle launch(unsigned count, Term term, std::int64_t broken = -1) {
        const LaunchQueue::Use use{*queue, "test"};
        return queue->launch(scalar_request<Op>("test", 4, count), [&](const LaunchParams& params) {
            device.launch(4, 1, [=, this](const ThreadBlock& block) {
                for (unsigned k = 0; k < count && (clock != broken || block.place() != 2); ++k) {
                    finish_block(block, Op{}, params, term(clock), k);
                }
            });
        });
    }

    Future<Totals> totals(std::int64_t broken = -1) {
        return Future<Totals>{launch<Total>(3, std::identity{}, broken)};
    }

    ThreadDevice device;
    std::int64_t clock = 0;
    std::unique_ptr<LaunchQueue> queue = std::make_unique<LaunchQueue>(device, GetParam());
};

INSTANTIATE_TEST_SUITE_P(, Replay, testing::Values(Completion::atomic, Completion::event));

TEST_P(Replay, EachHasItsOwnResultEvenAfterOneThatFailed) {
    device.begin_capture();
    tick();
    totals();
    const Replays small{totals(7)};
    const Replays wide{Future<Bytes<400>>{launch<AddBytes<400>>(1, ScrambledBytes<400>{})}};
    const auto graph = device.end_capture();
    std::vector<Future<Totals>> smalls;
    std::vector<Future<Bytes<400>>> wides;
    for (int number = 1; number <= 40; ++number) {
        small.make_room_for(number);
        wide.make_room_for(number);
        device.replay(graph);
        smalls.push_back(small.of(number));
        wides.push_back(wide.of(number));
        if (number % 8 == 0) totals();
    }
    for (std::int64_t number = 40; number > 0; --number) {
        if (number == 7) {
            EXPECT_TRUE(throws<KernelError>("ended without result 0", [&] { smalls[number - 1].get(); }));
        } else {
            EXPECT_EQ(smalls[number - 1].get(), Totals(3, 4 * number));
        }
        Bytes<400> expected = ScrambledBytes<400>{}(number);
        for (std::uint8_t& byte : expected.byte) byte *= 4;
        EXPECT_TRUE(wides[number - 1].get() == expected) << number;
    }
}

TEST_P(Replay, AFewRecordsThatShareAnEntryAreRead) {
    device.begin_capture();
    const auto start = [&](const WideWriter& writer) {
        device.launch(1, 1, [writer](const ThreadBlock& block) {
            for (const std::int64_t i : {0, 1}) writer.write_record(i, i + 5);
            writer.close(block);
        });
    };
    const Replays replays{Future<Totals>{
        queue->launch_wide(wide_request("test", 2, sizeof(std::int64_t), {.records = true}, {}), 1, start)}};
    const auto graph = device.end_capture();
    device.replay(graph);
    EXPECT_EQ(replays.of(1).get(), (Totals{5, 6}));
    device.drain();
}

TEST_P(Replay, TheLatestResultIsAlwaysWhole) {
    device.begin_capture();
    tick();
    const Replays replays{totals()};
    const auto graph = device.end_capture();
    for (int i = 0; i < 200; ++i) device.replay(graph);
    for (std::int64_t seen = 0; seen < 200; std::this_thread::yield()) {
        if (const auto latest = replays.latest()) {
            ASSERT_GE(latest->number, seen);
            seen = latest->number;
            ASSERT_EQ(latest->result, Totals(3, 4 * seen));
        }
    }
    EXPECT_TRUE(throws<InvalidArgument>("replay 196 was not read in time", [&] { replays.of(196).get(); }));
    EXPECT_TRUE(throws<InvalidArgument>("replay 201 has not been launched", [&] { replays.of(201).get(); }));
    queue.reset();
    EXPECT_TRUE(throws<InvalidArgument>("the reducer is gone", [&] { replays.of(200).get(); }));
}

TEST_P(Replay, StorageIsReusedOnceItsGraphIsGoneAndNotBefore) {
    const auto capture = [&] {
        device.begin_capture();
        tick();
        Replays replays{totals()};
        return std::pair{std::move(replays), device.end_capture()};
    };
    const auto [kept, persistent] = capture();
    int allocated = 0;
    for (std::int64_t round = 1; round <= 30; ++round) {
        if (round == 3) allocated = device.allocations;
        const auto [replays, graph] = capture();
        device.replay(graph);
        EXPECT_EQ(replays.of(1).get(), Totals(3, 4 * ((2 * round) - 1)));
        device.replay(persistent);
        EXPECT_EQ(kept.of(round).get(), Totals(3, 8 * round));
        device.drain();
    }
    EXPECT_EQ(device.allocations, allocated);
}

TEST_P(Replay, DroppedFuturesHoldNoStorageAndASmallGraphClearsLittle) {
    // Leaves idle slots, so that nothing else has a reason to look at the dropped futures.
    std::vector<FutureHandle> burst(50);
    for (FutureHandle& handle : burst) handle = queue->finished(0).first;
    burst.clear();
    const auto replay_once = [&](std::size_t partial_bytes) {
        device.begin_capture();
        const Replays replays{totals()};
        queue->launch({"test", 2, 1, 8, {}, {1, 2 * partial_bytes}}, [](const LaunchParams& /*params*/) {});
        const auto graph = device.end_capture();
        device.replay(graph);
        static_cast<void>(replays.of(1));
        device.drain();
    };
    replay_once(1 << 22);
    const int allocated = device.allocations;
    device.cleared = 0;
    for (int round = 0; round < 20; ++round) replay_once(1 << 15);
    EXPECT_LE(device.allocations, allocated + 1);
    EXPECT_LE(device.cleared, std::size_t{20} << 17U);
}

TEST_P(Replay, ACaptureThatRanOutOfMemoryCanGoOn) {
    for (int failing = 0; failing < 3; ++failing) {
        queue = std::make_unique<LaunchQueue>(device, GetParam());
        device.failing = device.acquired + failing;
        device.begin_capture();
        tick();
        EXPECT_TRUE(throws<OutOfMemory>("memory ran out", [&] { totals(); }));
        const Replays replays{totals()};
        const auto graph = device.end_capture();
        device.replay(graph);
        EXPECT_EQ(replays.of(1).get(), Totals(3, 4L * (failing + 1)));
    }
}

TEST_P(Replay, AFaultThatNobodySubscribesToIsThrownOnceByTheNextGet) {
    std::int64_t kept = 0;
    device.begin_capture();
    tick();
    queue->launch(scalar_request<Sum<int>>("logged", 2, 1, delivery_to(&kept)), [&](const LaunchParams& params) {
        device.launch(2, 1, [=, this](const ThreadBlock& block) {
            const std::uint64_t term = clock % 5 == 3 ? INT64_MAX : clock;
            finish_block(block, Sum<int>{}, params, SignedTotal{term}, 0);
        });
    });
    const Replays replays{totals()};
    const auto graph = device.end_capture();
    for (std::int64_t number = 1; number <= 40; ++number) {
        device.replay(graph);
        const auto future = replays.of(number);
        if (number % 5 == 3) {
            EXPECT_TRUE(throws<OverflowError>("sumac::logged", [&] { future.get(); }));
        }
        EXPECT_EQ(future.get(), Totals(3, 4 * number));
    }
    device.drain();
    EXPECT_EQ(kept, 80);
}

TEST_P(Replay, AFaultOfTheDeviceIsAnErrorAndNoHang) {
    device.begin_capture();
    const Replays replays{totals()};
    const auto graph = device.end_capture();
    device.fault();
    device.replay(graph);
    EXPECT_TRUE(throws<CudaError>("faulted", [&] { replays.of(1).get(); }));
}

}  // namespace
