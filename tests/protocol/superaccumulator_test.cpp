// The superaccumulators to which blocks add their exact sums, with host threads playing the blocks.
#include <gtest/gtest.h>

#include <sumac/detail/ops/combine.hpp>
#include <sumac/detail/ops/sum.hpp>
#include <sumac/detail/runtime/last_block.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/future.hpp>

#include "protocol/thread_device.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;
using namespace sumac::detail;
using Exact = Sum<double, Accuracy::exact>;

/// Sum s of the block is `units` × (s + 1), left uncarried in the limb that counts 2^6.
struct Units {
    Limb units;

    [[nodiscard]] Limb total(unsigned k) const { return k % limb_count == 63 ? units * ((k / limb_count) + 1) : 0; }
};

class Superaccumulators : public testing::TestWithParam<Completion> {
public:
    template <class Op, class Kernel>
    FutureHandle launch(unsigned blocks, unsigned count, unsigned threads, Kernel kernel, void* into = nullptr) {
        const LaunchQueue::Use use{queue, "test"};
        return queue.launch(
            scalar_request<Op>("test", blocks, count, delivery_to(into)), [&](const ExactLaunchParams& params) {
                device.launch(blocks, threads, [=](const ThreadBlock& block) { kernel(block, params); });
            });
    }

    /// Each of `blocks` blocks feeds `units`, `feeds(block)` times.
    template <class Feeds>
    Future<double> fed(unsigned blocks, Limb units, Feeds feeds) {
        return Future<double>{
            launch<Exact>(blocks, 1, 2, [=](const ThreadBlock& block, const ExactLaunchParams& params) {
                for (int i = 0; i < feeds(block.place()); ++i)
                    finish_block(block, Exact{}, params, {}, 0, Units{units});
            })};
    }

    Future<double> good(unsigned blocks, Limb units) {
        return fed(blocks, units, [](auto) { return 1; });
    }

    ThreadDevice device;
    LaunchQueue queue{device, GetParam()};
};

INSTANTIATE_TEST_SUITE_P(Modes, Superaccumulators, testing::Values(Completion::atomic, Completion::event),
                         [](const auto& mode) { return mode.param == Completion::atomic ? "Atomic" : "Event"; });

TEST_P(Superaccumulators, BackToBackLaunchesReuseOne) {
    EXPECT_EQ(good(2, 1).get(), 128);
    const int warm = device.acquired;
    for (Limb i = 0; i < 300; ++i) {
        const Limb units = (i % 2 == 0 ? i : -i) << (i % 28);
        ASSERT_EQ(good(1 + (i % 5), units).get(), 64 * units * (1 + (i % 5)));
    }
    EXPECT_EQ(device.acquired, warm);
}

TEST_P(Superaccumulators, NarrowAndWideResultsArriveBesideOtherOperations) {
    const auto expect = [&](auto last, auto rounded) {
        const All op{Array<Exact, 3>{}, Sum<unsigned>{}, WithInitial{last, 0.5}};
        using Op = std::remove_const_t<decltype(op)>;
        using Results = std::vector<ResultOf<Op>>;
        const auto kernel = [=](const ThreadBlock& block, const ExactLaunchParams& params) {
            for (int index = 0; index < 2; ++index)
                finish_block(block, op, params, {{}, 1, {}}, index, Units{index + 1});
        };
        for (const unsigned blocks : {1, 7}) {
            Results kept(2);
            Future<void>{launch<Op>(blocks, 2, 3, kernel, kept.data())}.get();
            EXPECT_TRUE(kept == Future<Results>{launch<Op>(blocks, 2, 3, kernel)}.get());
            for (int index = 0; index < 2; ++index) {
                const double unit = 64.0 * blocks * (index + 1);
                EXPECT_TRUE(get<0>(kept[index]) == (cuda::std::array{unit, 2 * unit, 3 * unit}));
                EXPECT_EQ(get<1>(kept[index]), 3 * blocks);
                EXPECT_EQ(rounded(get<2>(kept[index])), (4 * unit) + 0.5);
            }
        }
    };
    expect(Exact{}, std::identity{});
    expect(UnroundedSum<double, Accuracy::exact>{}, std::mem_fn(&ExactSum::rounded));
}

TEST_P(Superaccumulators, AnUnfinishedSumReachesNoOtherLaunch) {
    device.pause();
    auto failed = fed(4, 1000, [](auto place) { return place == 2 ? 0 : 1; });
    const auto queued = good(4, 1);
    device.resume();
    EXPECT_EQ(queued.get(), 256);
    EXPECT_TRUE(throws<KernelError>("ended without result 0", [&] { failed.get(); }));
    failed = {};
    EXPECT_EQ(good(4, 2).get(), 512);
}

TEST(SurplusBlock, ABlockThatComesAgainAfterTheSlotIsFreeTakesItsTermsAway) {
    ThreadDevice device;
    LaunchQueue queue{device, Completion::atomic};
    std::atomic<bool> freed = false;
    const auto launch = [&](Limb units, bool again) {
        const LaunchQueue::Use use{queue, "test"};
        return Future<double>{queue.launch(scalar_request<Exact>("test", 2, 1), [&](const ExactLaunchParams& params) {
            device.launch(2, 2, [=, &freed](const ThreadBlock& block) {
                finish_block(block, Exact{}, params, {}, 0, Units{units});
                if (!again || block.place() != 1) return;
                freed.wait(false);
                finish_block(block, Exact{}, params, {}, 0, Units{units});
            });
        })};
    };
    EXPECT_EQ(launch(1000, true).get(), 128'000);
    const auto next = launch(1, false);
    freed = true;
    freed.notify_all();
    EXPECT_EQ(next.get(), 128);
}

}  // namespace
