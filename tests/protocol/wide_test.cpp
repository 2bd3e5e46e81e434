// The reduction tree and the result writer of wide launches, with host threads playing the blocks.
#include <numeric>

#include <gtest/gtest.h>

#include <sumac/detail/ops/combine.hpp>
#include <sumac/detail/ops/sum.hpp>
#include <sumac/detail/runtime/wide_step.hpp>
#include <sumac/future.hpp>

#include "protocol/thread_device.hpp"

namespace {

using namespace sumac;
using namespace sumac::detail;
using Count = Sum<std::uint64_t>;

struct Shape {
    unsigned runs;
    unsigned blocks;  // for each run
    unsigned group;
    unsigned width;
    unsigned threads;
};

class WideStep : public testing::TestWithParam<Completion> {
public:
    /// Calls `finish(block, writer, tree, run)` in each block, and closes the writer where that returns true.
    template <class Op, class Finish>
    Future<std::vector<ResultOf<Op>>> launch(Shape shape, Finish finish, const Delivery& delivery = {}) {
        const std::size_t partials = std::size_t{shape.runs} * shape.blocks;
        const std::int64_t results = std::int64_t{shape.runs} * shape.width;
        const ScratchSizes scratch{partials, partials * shape.width * sizeof(RestValue<Op>)};
        const auto start = [&](const WideWriter& writer) {
            device.launch(partials, shape.threads, [=](const ThreadBlock& block) {
                const auto run = static_cast<unsigned>(block.place() % shape.runs);
                const ReductionTree tree{run * shape.blocks, shape.blocks,
                                         static_cast<unsigned>(block.place() / shape.runs), shape.group, shape.width};
                if (finish(block, writer, tree, run)) writer.close(block);
            });
        };
        return Future<std::vector<ResultOf<Op>>>{queue.launch_wide(
            wide_request<Op>("test", results, results, delivery, scratch, results), shape.runs, start)};
    }

    /// The block with rank p brings 2^p × (r + 1) to result r, so a block that is lost or taken twice shows.
    Future<std::vector<std::uint64_t>> count(Shape shape, const Delivery& delivery = {}) {
        const auto finish = [shape](const ThreadBlock& block, const auto& writer, const ReductionTree& tree,
                                    unsigned run) {
            const std::uint64_t first = std::uint64_t{run} * shape.width;
            return join_wide(
                block, Count{}, writer.params, tree, shape.width,
                [&](unsigned e) { return (first + e + 1) << tree.block_rank; },
                [&](unsigned e, std::uint64_t total) { writer.write(first + e, Count::finish(total)); });
        };
        return launch<Count>(shape, finish, delivery);
    }

    static std::vector<std::uint64_t> counted(Shape shape) {
        std::vector<std::uint64_t> totals(std::size_t{shape.runs} * shape.width);
        for (std::size_t r = 0; r < totals.size(); ++r) totals[r] = (r + 1) * ((std::int64_t{1} << shape.blocks) - 1);
        return totals;
    }

    ThreadDevice device;
    LaunchQueue queue{device, GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Modes, WideStep, testing::Values(Completion::atomic, Completion::event),
                         [](const auto& mode) { return mode.param == Completion::atomic ? "Atomic" : "Event"; });

TEST_P(WideStep, EveryDepthOfNestingTakesEachBlockOnce) {
    for (const unsigned blocks : {1, 2, 3, 4, 5, 9, 10, 17, 40}) {
        for (const Shape shape : {Shape{1, blocks, 2, 3, 2}, {3, blocks, 3, 25, 2}, {2, blocks, 40, 1, 4}}) {
            ASSERT_EQ(count(shape).get(), counted(shape)) << blocks << " blocks in groups of " << shape.group;
        }
    }
}

TEST_P(WideStep, ResultsOfSeveralBlocksAreAllThereWhenTheFlagIs) {
    constexpr Shape shape{7, 2, 2, 11, 2};
    for (int i = 0; i < 20; ++i) {
        auto mailed = count(shape);
        std::vector<std::uint64_t> kept(counted(shape).size());
        count(shape, delivery_to(kept.data())).get();
        ASSERT_EQ(kept, counted(shape));
        ASSERT_EQ(mailed.get(), counted(shape));
    }
}

TEST_P(WideStep, ResultsGoToBothTheCallersMemoryAndTheHost) {
    // With an entry for each result, and with one for all.
    for (const Shape shape : {Shape{3, 2, 2, 5, 2}, {7, 2, 2, 11, 2}}) {
        std::vector<std::uint64_t> kept(counted(shape).size());
        EXPECT_EQ(count(shape, {.address = kept.data()}).get(), counted(shape));
        device.drain();
        EXPECT_EQ(kept, counted(shape));
    }
}

TEST_P(WideStep, ExactSumsLeaveTheirSuperaccumulatorsZero) {
    const All op{WithInitial{Sum<double, Accuracy::exact>{}, 0.5}, Count{}};
    using Op = std::remove_const_t<decltype(op)>;
    for (const unsigned blocks : {1, 7, 2, 1, 7}) {
        const auto finish = [op](const ThreadBlock& block, const auto& writer, const ReductionTree& tree,
                                 unsigned run) {
            // Limb 63 counts 2^6.
            const auto limb = [run](unsigned e, unsigned k) -> Limb { return k == 63 ? (run * 2) + e + 1 : 0; };
            return finish_wide<2>(block, op, writer, tree, {std::int64_t{run} * 2, 2, std::size_t{run} * 2}, {{}, 1},
                                  limb);
        };
        const auto totals = launch<Op>({3, blocks, 2, 2, 4}, finish).get();
        for (unsigned r = 0; r < 6; ++r) EXPECT_EQ(totals[r], (ResultOf<Op>{0.5 + (64.0 * blocks * (r + 1)), blocks}));
    }
}

TEST_P(WideStep, LaunchesShareSuperaccumulatorsHoweverManyFuturesAreKept) {
    std::vector<FutureHandle> kept;
    kept.reserve(3);
    std::vector<Limb*> addresses;
    for (int i = 0; i < 3; ++i) {
        kept.push_back(queue.launch_wide(
            wide_request("test", 1, sizeof(double), {}, {.exact_sums = 100}), 1, [&](const WideWriter& writer) {
                addresses.push_back(writer.params.sums);
                device.launch(1, 1, [writer](const ThreadBlock& /*block*/) { writer.write(0, 1.0); });
            }));
    }
    EXPECT_EQ(addresses, std::vector(3, addresses[0]));
}

TEST(KeyedSums, ALimbThatIsNearlyFullIsCarried) {
    std::vector<Limb> limbs(limb_count);
    const GridSuperaccumulator sum{limbs.data()};
    // As if 2^26 terms had come, each with 2^35 units of limb 63, which counts 2^6.
    sum(63, Limb{1} << 61);
    sum.add_carrying(63, Limb{1} << 35);
    EXPECT_LT(sum.peek(63), Limb{1} << 18);
    EXPECT_EQ(round_limbs([&](int k) { return sum.peek(k); }), 0x1p67 + 0x1p41);
}

}  // namespace
