// The slots, counters, mailbox and futures, with host threads playing the blocks.
#include <optional>

#include <gtest/gtest.h>

#include <sumac/detail/ops/sum.hpp>
#include <sumac/detail/runtime/last_block.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/future.hpp>

#include "protocol/thread_device.hpp"
#include "support/errors.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;
using namespace sumac::detail;
using Total = Sum<std::uint64_t>;
using Totals = std::vector<std::int64_t>;

class Protocol : public testing::TestWithParam<Completion> {
public:
    void TearDown() override {
        queue.reset();
        EXPECT_EQ(device.live, 0);
    }

    /// Launches `kernel(block, params)` on `grid` blocks of `threads` threads.
    template <class Op, class Kernel>
    FutureHandle launch(unsigned blocks, unsigned count, unsigned grid, unsigned threads, Kernel kernel,
                        void* into = nullptr) {
        const LaunchQueue::Use use{*queue, "test"};
        return queue->launch(scalar_request<Op>("test", blocks, count, delivery_to(into)),
                             [&](const LaunchParams& params) {
                                 device.launch(grid, threads, [=](const ThreadBlock& block) { kernel(block, params); });
                             });
    }

    /// Block b gives b + `seed`, so the result is `expected(seed, blocks)`.
    Future<std::int64_t> good(std::int64_t seed, unsigned blocks = 4) {
        return Future<std::int64_t>{
            launch<Total>(blocks, 1, blocks, 1, [=](const ThreadBlock& block, const LaunchParams& params) {
                finish_block(block, Total{}, params, block.place() + seed, 0);
            })};
    }

    static std::int64_t expected(std::int64_t seed, std::int64_t blocks = 4) {
        return (blocks * seed) + (blocks * (blocks - 1) / 2);
    }

    Future<std::int64_t> unfinished() {
        return Future<std::int64_t>{launch<Total>(4, 1, 4, 1, [](const ThreadBlock& block, const LaunchParams& params) {
            if (block.place() != 2) finish_block(block, Total{}, params, 1000, 0);
        })};
    }

    /// Index k gets k + 1 from each thread that feeds it.
    FutureHandle by_groups(unsigned blocks, unsigned count, unsigned groups, unsigned threads, void* into = nullptr) {
        const auto kernel = [=](const ThreadBlock& block, const LaunchParams& params) {
            const std::int64_t share = count / groups;
            const auto first = static_cast<std::int64_t>(block.place() / blocks) * share;
            for (std::int64_t index = first; index < first + share; ++index)
                finish_block(block, Total{}, params, index + 1, index);
        };
        return launch<Total>(blocks, count, blocks * groups, threads, kernel, into);
    }

    ThreadDevice device;
    std::unique_ptr<LaunchQueue> queue = std::make_unique<LaunchQueue>(device, GetParam());
};

INSTANTIATE_TEST_SUITE_P(Modes, Protocol, testing::Values(Completion::atomic, Completion::event),
                         [](const auto& mode) { return mode.param == Completion::atomic ? "Atomic" : "Event"; });

TEST_P(Protocol, EachLayoutOfBlocksThreadsAndIndicesIsRight) {
    for (const unsigned blocks : {1, 2, 19}) {
        for (const unsigned threads : {1, 3}) {
            for (const unsigned groups : {1, 2, 4}) {
                const std::int64_t each = std::int64_t{blocks} * threads;
                EXPECT_EQ(Future<Totals>{by_groups(blocks, 4, groups, threads)}.get(),
                          (Totals{each, 2 * each, 3 * each, 4 * each}));
            }
        }
    }
}

TEST_P(Protocol, BackToBackLaunchesReuseOneSlot) {
    EXPECT_EQ(good(0).get(), expected(0));
    const int warm = device.acquired;
    for (int i = 1; i < 1000; ++i) ASSERT_EQ(good(i, 1 + (i % 5)).get(), expected(i, 1 + (i % 5)));
    EXPECT_EQ(device.acquired, warm);
}

TEST_P(Protocol, ThousandsInFlightAreCollectedInReverseWithSomeDropped) {
    device.pause();
    std::vector<Future<std::int64_t>> totals;
    for (int i = 0; i < 4500; ++i) {
        totals.push_back(good(i, 2));
        if (i % 10 == 3) totals.back() = {};
    }
    EXPECT_FALSE(totals.front().wait_for(std::chrono::milliseconds{2}));
    device.resume();
    for (int i = 4499; i >= 0; --i) {
        if (i % 10 == 3) continue;
        ASSERT_EQ(totals[i].get(), expected(i, 2));
    }
}

TEST_P(Protocol, DroppedLaunchesGiveTheirSlotsBackEvenIfTheyFailed) {
    const auto round = [&] {
        unfinished();
        good(1);
        device.drain();
    };
    for (int i = 0; i < 1000; ++i) round();
    // Some events, and chunks of memory. A launch with no result gives up its mailbox, to which it may yet write.
    EXPECT_LE(device.acquired, 10);
}

template <std::size_t Size>
void expect_every_byte(Protocol& test) {
    const auto kernel = [](const ThreadBlock& block, const LaunchParams& params) {
        finish_block(block, AddBytes<Size>{}, params, ScrambledBytes<Size>{}(static_cast<std::int64_t>(block.place())),
                     0);
    };
    for (const unsigned blocks : {1, 5, 2}) {
        const Future<Bytes<Size>> total{test.launch<AddBytes<Size>>(blocks, 1, blocks, 1, kernel)};
        EXPECT_TRUE(total.get() == scrambled_total<Size>(blocks)) << Size;
    }
}

TEST_P(Protocol, EveryByteArrivesInBothFormsOfEntry) {
    expect_every_byte<1>(*this);
    expect_every_byte<3>(*this);
    expect_every_byte<12>(*this);
    expect_every_byte<20>(*this);
    expect_every_byte<256>(*this);
    expect_every_byte<257>(*this);
    expect_every_byte<1448>(*this);
}

TEST_P(Protocol, AnOldPayloadIsNeverTakenForATaggedWord) {
    // A wide result leaves words with the next launch's tag all over the mailbox that the next launch then gets.
    queue = std::make_unique<LaunchQueue>(device, GetParam(), 0);
    Bytes<400> forged{};
    for (std::size_t i = 4; i < sizeof(forged); i += 8) forged.byte[i] = 2;
    const auto forge = [=](const ThreadBlock& block, const LaunchParams& params) {
        finish_block(block, AddBytes<400>{}, params, forged, 0);
    };
    EXPECT_TRUE(Future<Bytes<400>>{launch<AddBytes<400>>(1, 1, 1, 1, forge)}.get() == forged);

    const auto value = ScrambledBytes<160>{}(0);
    const auto kernel = [=](const ThreadBlock& block, const LaunchParams& params) {
        // Only the first word is new when the host looks.
        std::uint32_t first = 0;
        std::memcpy(&first, &value, sizeof(first));
        const MailboxWriter mailbox = mailbox_of(params);
        mailbox.post(mailbox.words[fault_words], first, cuda::memory_order_relaxed);
        std::this_thread::sleep_for(std::chrono::milliseconds{20});
        finish_block(block, AddBytes<160>{}, params, value, 0);
    };
    EXPECT_TRUE(Future<Bytes<160>>{launch<AddBytes<160>>(1, 1, 1, 1, kernel)}.get() == value);
}

TEST_P(Protocol, ResultsThatStayBehindAreThereOnceTheFutureIsReady) {
    Totals kept(3);
    Future<void>{by_groups(5, 3, 3, 2, kept.data())}.get();
    EXPECT_EQ(kept, (Totals{10, 20, 30}));
}

TEST_P(Protocol, TwoArgsOfOneKernelShareNoStorage) {
    Future<std::int64_t> inner;
    const Future<std::int64_t> outer{queue->launch(scalar_request<Total>("test", 6, 1), [&](const LaunchParams& first) {
        inner =
            Future<std::int64_t>{launch<Total>(6, 1, 6, 2, [=](const ThreadBlock& block, const LaunchParams& second) {
                finish_block(block, Total{}, first, 1, 0);
                finish_block(block, Total{}, second, 100, 0);
            })};
    })};
    EXPECT_EQ(outer.get(), 12);
    EXPECT_EQ(inner.get(), 1200);
}

TEST_P(Protocol, AnUnfinishedCountReachesNoOtherLaunch) {
    device.pause();
    const auto before = good(1);
    const auto failed = unfinished();
    const auto after = good(2);
    device.resume();
    EXPECT_TRUE(throws<KernelError>("ended without result 0", [&] { failed.get(); }));
    EXPECT_EQ(after.get(), expected(2));
    EXPECT_EQ(before.get(), expected(1));
}

TEST_P(Protocol, TagsWrapAroundEvenPastAnUnfinishedCount) {
    queue = std::make_unique<LaunchQueue>(device, GetParam(), UINT32_MAX - 2);
    EXPECT_EQ(good(1).get(), expected(1));
    unfinished();
    for (int i = 0; i < 3; ++i) EXPECT_EQ(good(i).get(), expected(i));
}

TEST_P(Protocol, EachBreachOfContractIsNamed) {
    const auto run = [&](unsigned grid, auto index_of) {
        Future<Totals>{launch<Total>(3, 3, grid, 2, [=](const ThreadBlock& block, const LaunchParams& params) {
            finish_block(block, Total{}, params, 1, index_of(static_cast<std::int64_t>(block.place())));
        })}.get();
    };
    for (const unsigned grid : {2, 4, 6, 12}) {
        EXPECT_TRUE(
            throws<KernelError>("the grid has " + std::to_string(grid), [&] { run(grid, [](auto) { return 0; }); }));
    }
    EXPECT_TRUE(
        throws<KernelError>("index 3, and count is 3", [&] { run(9, [](auto b) { return b == 4 ? 3 : b / 3; }); }));
    EXPECT_TRUE(throws<KernelError>("the wrong block", [&] { run(9, [](auto b) { return b % 3; }); }));
    EXPECT_EQ(good(5).get(), expected(5));
}

/// Each block in turn leaves its old partial, while the next feeds the index twice.
template <std::size_t Size>
void expect_no_old_partial(Protocol& test) {
    constexpr unsigned blocks = 7;
    const auto run = [&](unsigned absent) {
        const auto kernel = [=](const ThreadBlock& block, const LaunchParams& params) {
            const auto feed = [&] {
                finish_block(block, AddBytes<Size>{}, params,
                             ScrambledBytes<Size>{}(static_cast<std::int64_t>(block.place())), 0);
            };
            if (block.place() != absent) feed();
            if (absent < blocks && block.place() == (absent + 1) % blocks) feed();
        };
        return Future<Bytes<Size>>{test.launch<AddBytes<Size>>(blocks, 1, blocks, 1, kernel)}.get();
    };
    for (unsigned absent = 0; absent < blocks; ++absent) {
        EXPECT_TRUE(run(blocks) == scrambled_total<Size>(blocks)) << Size;
        EXPECT_TRUE(throws<KernelError>("a partial that is not its own", [&] { run(absent); }))
            << Size << ' ' << absent;
    }
}

TEST_P(Protocol, ABlockThatFeedsAnIndexTwiceGetsNoOldPartial) {
    expect_no_old_partial<8>(*this);
    expect_no_old_partial<256>(*this);
    EXPECT_EQ(good(5).get(), expected(5));
}

TEST_P(Protocol, AKernelOnAnotherStreamCannotSlipATermIntoALaterLaunch) {
    LaunchParams stray{};
    queue->launch(scalar_request<Total>("test", 4, 1), [&](const LaunchParams& params) { stray = params; });
    // One thread plays this launch's first block, then a late block of the stray kernel, then this launch's second.
    const Future<std::int64_t> victim{
        launch<Total>(2, 1, 2, 1, [=](const ThreadBlock& block, const LaunchParams& params) {
            if (block.place() != 0) return;
            finish_block(block, Total{}, params, 1, 0);
            ThreadBlock::Shared shared{1};
            finish_block(ThreadBlock{shared, 0, 0, 4}, Total{}, stray, 1000, 0);
            finish_block(ThreadBlock{shared, 0, 1, 2}, Total{}, params, 2, 0);
        })};
    EXPECT_THROW(victim.get(), KernelError);
    EXPECT_EQ(good(5).get(), expected(5));
}

TEST_P(Protocol, AnotherThreadMayDropFuturesWhileTheQueueWorksAndEnds) {
    std::vector<Future<std::int64_t>> futures(300);
    for (auto& future : futures) future = good(1, 1);
    const std::jthread other{[&] {
        for (auto& future : futures) {
            future = {};
            std::this_thread::yield();
        }
    }};
    for (int i = 0; i < 50; ++i) {
        const LaunchQueue::Use use{*queue, "test"};
        ASSERT_EQ(good(i).get(), expected(i));
    }
    queue.reset();
}

TEST_P(Protocol, OfTwoThreadsAtOnceOneIsRefused) {
    std::atomic<int> sums = 0;
    const auto work = [&](std::int64_t seed) {
        while (sums < 200) {
            try {
                const LaunchQueue::Use use{*queue, "test"};
                ASSERT_EQ(good(seed).get(), expected(seed));
                ++sums;
            } catch (const InvalidArgument&) {
                std::this_thread::yield();
            }
        }
    };
    const std::jthread other{work, 1};
    work(2);
}

TEST_P(Protocol, ALaunchThatAlwaysDeliversNeedsNoEventAndStillSeesAFault) {
    LaunchRequest request = scalar_request<Total>("test", 1, 1);
    request.always_delivers = true;
    device.fault();
    const Future<std::int64_t> never{
        queue->launch(request, [&](const LaunchParams& /*params*/) { device.launch(1, 1, {}); })};
    EXPECT_TRUE(throws<CudaError>("faulted", [&] { never.get(); }));
}

TEST_P(Protocol, ADeviceFaultFailsWhatWasStillToCome) {
    const auto before = good(1);
    EXPECT_EQ(before.get(), expected(1));
    device.fault();
    const auto first = good(2);
    const auto second = good(3);
    EXPECT_TRUE(throws<CudaError>("faulted", [&] { second.get(); }));
    queue.reset();
    EXPECT_TRUE(throws<CudaError>("faulted", [&] { first.get(); }));
    EXPECT_EQ(before.get(), expected(1));
}

TEST_P(Protocol, AQueueWhoseDeviceIsGoneReadsNoMailbox) {
    const auto read = good(1);
    EXPECT_EQ(read.get(), expected(1));
    const auto unread = good(2);
    device.drain();
    device.gone = true;
    queue.reset();
    EXPECT_TRUE(throws<CudaError>("was reset", [&] { unread.get(); }));
    EXPECT_EQ(read.get(), expected(1));
}

TEST_P(Protocol, FuturesOutliveTheirQueue) {
    const auto failed = unfinished();
    good(0);
    const auto total = good(7);
    queue.reset();
    EXPECT_TRUE(total.ready());
    EXPECT_EQ(total.get(), expected(7));
    EXPECT_TRUE(throws<KernelError>("ended without result", [&] { failed.get(); }));
}

TEST_P(Protocol, RunningOutOfMemoryAnywhereLeavesTheQueueUsable) {
    const auto wide = [&] { return Future<Totals>{by_groups(2, 9000, 1, 1)}.get().back(); };
    for (int place = 0; place < 5; ++place) {
        queue = std::make_unique<LaunchQueue>(device, GetParam());
        device.failing = device.acquired + place;
        EXPECT_TRUE(throws<OutOfMemory>("memory ran out", wide)) << place;
        EXPECT_EQ(good(1).get(), expected(1));
        EXPECT_EQ(wide(), 18'000);
    }
}

}  // namespace
