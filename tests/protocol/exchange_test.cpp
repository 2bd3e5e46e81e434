// Records and the order of their collectives, with host threads playing the blocks and a twin playing the other rank.
#include <algorithm>
#include <vector>

#include <gtest/gtest.h>

#include <sumac/detail/runtime/erased_op.hpp>
#include <sumac/detail/runtime/exchange.hpp>
#include <sumac/detail/runtime/last_block.hpp>
#include <sumac/detail/runtime/wide_step.hpp>
#include <sumac/future.hpp>

#include "protocol/thread_device.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;
using namespace sumac::detail;
using Op = All<WithInitial<Sum<double, Accuracy::exact>, double>, Sum<int>>;
using Results = std::vector<ResultOf<Op>>;

const Op op{{{}, 0.5}, {}};

/// The other rank brings the same message. It notes the length of each.
struct Twin final : Channel {
    std::vector<std::size_t>* posted;

    explicit Twin(std::vector<std::size_t>& lengths) : posted{&lengths} {}

    [[nodiscard]] int rank() const override { return 0; }
    [[nodiscard]] int ranks() const override { return 2; }
    bool test(std::size_t /*request*/) override { return true; }

    std::size_t post(const Allreduce& allreduce) override {
        const std::vector copy(allreduce.words.begin(), allreduce.words.end());
        allreduce.join(allreduce.closure, std::as_bytes(std::span{copy}).data(),
                       std::as_writable_bytes(allreduce.words).data());
        posted->push_back(copy.size());
        return 0;
    }
};

/// Limb 63 counts 2^6.
struct Units {
    Limb units;

    [[nodiscard]] Limb total(unsigned k) const { return k == 63 ? units : 0; }
};

class Records : public testing::TestWithParam<Completion> {
public:
    Records() { exchange.attach({std::shared_ptr<void>{}, &queue}); }

    template <class Kernel>
    Future<Results> merged(std::int64_t count, const LaunchRequest& request, unsigned threads, unsigned blocks,
                           Kernel kernel) {
        const auto work = [&] {
            return queue.launch(request, [&](const ExactLaunchParams& params) {
                device.launch(blocks, threads, [=](const ThreadBlock& block) { kernel(block, params); });
            });
        };
        return Future<Results>{exchange.merge(OpEraser<Op, InOrder>{op, {count}}.erased("test"), work)};
    }

    /// Each block but an `absent` one gives 64 (r + 1) to the sum of result r, and each of its 2 threads 1 to the
    /// count.
    Future<Results> scalar(unsigned blocks, int count, unsigned absent = ~0U) {
        return merged(count, scalar_request<Op>("test", blocks, count, {.records = true}), 2, blocks,
                      [=](const ThreadBlock& block, const ExactLaunchParams& params) {
                          for (int r = 0; r < count && block.place() != absent; ++r)
                              finish_block(block, op, params, {{}, {1}}, r, Units{r + 1});
                      });
    }

    /// The same for two results, by the wide step.
    Future<Results> wide(unsigned blocks) {
        const LaunchRequest request =
            wide_request<Op>("test", 2, 2, {.records = true}, {blocks, sizeof(RestValue<Op>) * blocks * 2}, 2);
        return merged(2, request, 4, blocks, [=](const ThreadBlock& block, const ExactLaunchParams& params) {
            const WideWriter writer{params, 1};
            const ReductionTree tree{0, blocks, static_cast<unsigned>(block.place()), 2, 2};
            const auto limb = [](unsigned e, unsigned k) { return Units{e + 1}.total(k); };
            if (finish_wide<2>(block, op, writer, tree, {0, 2, 0}, {{}, {2}}, limb)) writer.close(block);
        });
    }

    static Results expected(int blocks, int count) {
        Results results(count);
        for (int r = 0; r < count; ++r) results[r] = {(128.0 * blocks * (r + 1)) + 0.5, std::int64_t{4} * blocks};
        return results;
    }

    std::vector<std::size_t> posted;
    ThreadDevice device;
    LaunchQueue queue{device, GetParam()};
    Exchange exchange{std::make_unique<Twin>(posted)};
};

INSTANTIATE_TEST_SUITE_P(Modes, Records, testing::Values(Completion::atomic, Completion::event),
                         [](const auto& mode) { return mode.param == Completion::atomic ? "Atomic" : "Event"; });

TEST_P(Records, BothStepsLeaveOutTheInitialValueAndLeaveTheirSumsZero) {
    for (const int blocks : {1, 7, 2, 1, 7}) {
        EXPECT_EQ(scalar(blocks, 3).get(), expected(blocks, 3));
        EXPECT_EQ(wide(blocks).get(), expected(blocks, 2));
    }
}

TEST_P(Records, AWideLaunchFlagsItsRecordsHoweverFewTheirBytes) {
    for (const int count : {1, 4, 5, 256, 257}) {
        const auto start = [&](const WideWriter& writer) {
            device.launch(1, 1, [count, writer](const ThreadBlock& block) {
                for (int i = 0; i < count; ++i) writer.write_record(i, char{7});
                writer.close(block);
            });
        };
        const Future<std::vector<char>> records{
            queue.launch_wide(wide_request("test", count, 1, {.records = true}, {}), 1, start)};
        EXPECT_EQ(records.get(), std::vector<char>(count, 7));
    }
}

TEST_P(Records, CollectivesWaitForTheirKernelsAndGoInLaunchOrder) {
    device.pause();
    const auto first = scalar(2, 1);
    scalar(2, 2);
    const auto third = scalar(2, 3);
    EXPECT_FALSE(third.ready());
    EXPECT_TRUE(posted.empty());
    device.resume();
    EXPECT_EQ(third.get(), expected(2, 3));
    // Two words of status; then 65 for each exact sum, and 4 for each rest.
    EXPECT_EQ(posted, (std::vector<std::size_t>{71, 140, 209}));
    EXPECT_EQ(first.get(), expected(2, 1));
}

TEST_P(Records, TheErrorOfAPartThatWroteToMemoryIsThrownOnce) {
    const auto failing = [&] {
        LaunchRequest request = scalar_request<Op>("test", 1, 1, {.records = true});
        request.has_side_effects = true;
        return merged(1, request, 1, 1, [](const ThreadBlock& /*block*/, const ExactLaunchParams& /*params*/) {});
    };
    const auto synchronize = [&] {
        const LaunchQueue::Use use{queue, "test"};
        exchange.flush();
        device.drain();
        queue.settle_all();
    };
    failing();
    EXPECT_TRUE(throws<KernelError>("with no future to report it", synchronize));
    {
        const auto dropped_later = failing();
        synchronize();
    }
    EXPECT_TRUE(throws<KernelError>("with no future to report it", synchronize));
    EXPECT_TRUE(throws<KernelError>("ended without result", [&] { failing().get(); }));
    synchronize();
}

TEST_P(Records, NothingIsPostedBehindTheCallersBackButFlushPostsAll) {
    device.pause();
    scalar(2, 1);
    const auto failing = scalar(3, 1, 1);
    device.resume();
    device.drain();
    EXPECT_TRUE(posted.empty());
    exchange.flush();
    EXPECT_EQ(posted.size(), 2);
    EXPECT_TRUE(throws<KernelError>("ended without result", [&] { failing.get(); }));
    EXPECT_EQ(scalar(3, 1).get(), expected(3, 1));
}

}  // namespace
