// Memory that runs out at each place where a call allocates: on the host, on the device, mapped, or for an event.
#include <malloc.h>

#include <sumac/sumac.hpp>

#include "runtime/spy.hpp"
#include "runtime/trials.hpp"
#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(ShortOfMemory, Everywhere);

/// Runs `body` with its allocation of that number failing, and returns whether it got so far.
template <class Body>
bool fails_at(long number, const Body& body) {
    const long failing = allocations() + number;
    fail_allocation(failing);
    try {
        body();
    } catch (const OutOfMemory&) {     // NOLINT(bugprone-empty-catch): any other exception fails the test.
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch)
    }
    fail_allocation(-1);
    return allocations() > failing;
}

template <class Fixture, class B>
bool try_trial(Fixture& test, Runner<B>& runner, const soak::Trial<B>& trial, Accuracy accuracy, bool warm,
               long number) {
    auto reducer = test.new_reducer();
    soak::Outcomes outcomes;
    if (warm) runner.start(runner.trials.front(), reducer, outcomes);
    const bool failed = fails_at(number, [&] {
        runner.start(trial, reducer, outcomes, accuracy);
        for (const auto& outcome : outcomes) static_cast<void>(outcome->is_right());
    });
    runner.start(trial, reducer, outcomes, accuracy);
    runner.start(runner.trials.front(), reducer, outcomes);
    expect_right(outcomes);
    return failed;
}

TYPED_TEST(ShortOfMemory, AFailureAnywhereLeavesTheReducerUsableAndLeaksNothing) {
    Runner runner{this->backend};
    const long objects = spy::live_objects();
    for (const auto& trial : runner.trials) {
        for (const auto& [accuracy, warm] : {std::pair{Accuracy::exact, false}, {Accuracy::double_precision, true}}) {
            long number = 0;
            for (; try_trial(*this, runner, trial, accuracy, warm, number); ++number) {
                ASSERT_EQ(spy::live_objects(), objects) << trial.calls;
                ASSERT_FALSE(this->HasFailure()) << trial.calls << ", at allocation " << number;
            }
            EXPECT_GT(number, 2) << trial.calls;
        }
    }
}

TYPED_TEST(ShortOfMemory, AReducerOrABufferThatCannotBeMadeLeaksNothing) {
    const long objects = spy::live_objects();
    const auto make = [&] {
        auto reducer = this->new_reducer();
        const Buffer<double> x{reducer.backend(), {1.0, 2.0}};
        EXPECT_EQ(sum(reducer, x).get(), 3);
    };
    long number = 0;
    for (; fails_at(number, make); ++number) ASSERT_EQ(spy::live_objects(), objects) << number;
    EXPECT_GT(number, 2);
}

SUMAC_SUITE(HeldFutures, BothBackends);

TYPED_TEST(HeldFutures, SmallOnesDoNotKeepTheMemoryOfLargeResults) {
    constexpr std::int64_t count = 1 << 17;
    auto& reducer = this->reducer();
    const auto x = this->buffer(std::vector(count, 1.0));
    const auto large = [&] { return sum_over(reducer, cuda::std::mdspan{x.data(), count}, {}); };
    const auto small = [&] { return sum(reducer, x); };
    Graph large_graph{reducer, large};
    Graph small_graph{reducer, small};
    std::vector<Future<double>> kept;
    const auto heap_after_a_turn = [&] {
        EXPECT_EQ(large().get().size(), count);
        EXPECT_EQ(kept.emplace_back(small()).get(), count);
        EXPECT_EQ(large_graph.launch().get().size(), count);
        EXPECT_EQ(kept.emplace_back(small_graph.launch()).get(), count);
        const struct mallinfo2 heap = mallinfo2();
        return heap.uordblks + heap.hblkhd;
    };
    const std::size_t first = heap_after_a_turn();
    for (int turn = 0; turn < 4; ++turn) EXPECT_LT(heap_after_a_turn(), first + (count * sizeof(double)));
}

#ifdef SUMAC_WITH_CUDA
SUMAC_SUITE(GraphMemory, testing::Types<OnGpu>);

TYPED_TEST(GraphMemory, ManyLabelingsShareAWorkspace) {
    constexpr std::int64_t side = 3000;
    const auto sites = this->buffer(std::vector<std::uint8_t>(side * side, 1));
    Buffer<int> labels{this->backend, side * side};
    const auto objects_of = [&](int calls) {
        auto reducer = this->new_reducer();
        const long before = spy::live_objects();
        const auto call = [&] {
            return label(reducer, pitched(sites.data(), side, side, side), pitched(labels.data(), side, side, side));
        };
        Graph graph{reducer, [&] {
                        for (int i = 1; i < calls; ++i) call();
                        return call();
                    }};
        EXPECT_EQ(graph.launch().get().set_sites, side * side);
        return spy::live_objects() - before;
    };
    // A workspace of this size is an allocation of its own.
    EXPECT_LT(objects_of(32), objects_of(1) + 4);
}
#endif

TEST(ShortOfHostMemory, AWorkspaceThatDoesNotFitNamesItsCall) {
    Reducer reducer{Cpu{}};
    std::vector<std::int32_t> sites(100);
    std::vector<std::int32_t> labels(100);
    const auto call = [&] { label(reducer, pitched(sites.data(), 10, 10, 10), pitched(labels.data(), 10, 10, 10)); };
    fail_allocation(allocations());
    EXPECT_TRUE(throws<OutOfMemory>("sumac::label: allocating ", call));
}

}  // namespace
