// Sequences of compiled calls, replayed as graphs.
#include <sumac/sumac.hpp>

#include "support/allocations.hpp"
#include "support/errors.hpp"
#include "support/gate.hpp"
#include "support/lists.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Graphs, Everywhere);
SUMAC_SUITE(GraphsLarge, Everywhere);

/// Each replay adds 1 to every element, on a reducer that has never been used. No future is read until the end.
template <class Fixture>
void check_own_results(Fixture& fixture, int replays) {
    constexpr int n = 9000;
    const auto ones = fixture.buffer(std::vector<double>(n, 1));
    for (const Accuracy accuracy : accuracies) {
        auto x = fixture.buffer(counting(n));
        auto reducer = fixture.new_reducer(accuracy);
        Graph graph{reducer, [&] {
                        axpy(reducer, 1, ones, x);
                        return sum(reducer, x);
                    }};
        std::vector<Future<double>> totals(replays);
        for (auto& total : totals) total = graph.launch();
        for (int i = replays; i > 0; --i) ASSERT_EQ(totals[i - 1].get(), triangle(n) + (double{n} * i)) << i;
    }
}

TYPED_TEST(Graphs, AReducersFirstUseMayBeCaptured) {
    check_own_results(*this, 11);
}

TYPED_TEST(GraphsLarge, EachOfAThousandReplaysGivesItsOwnResult) {
    check_own_results(*this, 1000);
}

TYPED_TEST(Graphs, OrdinaryCallsOtherGraphsAndDroppedFuturesGoBetweenReplays) {
    auto& reducer = this->reducer();
    auto x = this->buffer(counting(20'000));
    auto total = this->buffer({0});
    const auto earlier = sum(reducer, x);
    Graph doubling{reducer, [&] { scale(reducer, 2, x); }};
    Graph summing{reducer, [&] { return sum(reducer, x, Into{total}); }};
    EXPECT_EQ(earlier.get(), triangle(20'000));
    for (int i = 1; i <= 12; ++i) {
        doubling.launch();
        const auto between = max(reducer, x);
        summing.launch();
        if (i % 6 != 0) continue;
        summing.launch().get();
        EXPECT_EQ(total.to_vector()[0], std::ldexp(triangle(20'000), i));
        EXPECT_EQ(between.get(), std::ldexp(20'000, i));
    }
}

/// Holds each replay of `call` against the same call made directly, as x doubles.
template <class B, class Call>
void expect_as_direct(Reducer<B>& reducer, Buffer<double>& x, const Call& call) {
    Graph graph{reducer, [&] {
                    call();
                    scale(reducer, 2, x);
                    return call();
                }};
    for (int i = 0; i < 5; ++i) {
        const auto replayed = graph.launch().get();
        EXPECT_EQ(replayed, call().get()) << i;
    }
}

TYPED_TEST(Graphs, WideResultsAndLongListsAreReplayedToo) {
    auto x = this->buffer(random_vector<double>(6000, 1));
    std::vector<int> keys(6000);
    for (int i = 0; i < 6000; ++i) keys[i] = i * 7 % 90;
    const auto by_key = this->buffer(keys);
    const auto offsets = this->template buffer<int>({0, 1, 1, 5000, 6000});
    for (const Accuracy accuracy : {Accuracy::double_precision, Accuracy::exact}) {
        auto reducer = this->new_reducer(accuracy);
        const auto columns = [&](int count) {
            return columns_of(x.data(), 6000 / (count + 1), count, 6000 / (count + 1));
        };
        expect_as_direct(reducer, x, [&] { return gram(reducer, columns(3)); });
        expect_as_direct(reducer, x, [&] { return block_dot(reducer, columns(80), columns_of(x.data(), 74, 2, 74)); });
        expect_as_direct(reducer, x, [&] { return gram(reducer, columns(0)); });
        expect_as_direct(reducer, x, [&] { return slice_sums(reducer, cuda::std::mdspan{x.data(), 3, 1000, 2}, 0); });
        expect_as_direct(reducer, x, [&] { return mean_over(reducer, cuda::std::mdspan{x.data(), 2000, 3}, {1}); });
        expect_as_direct(reducer, x, [&] { return segmented_sums(reducer, x, offsets); });
        expect_as_direct(reducer, x, [&] { return keyed_sums(reducer, x, by_key, 90); });
    }
    auto& reducer = this->reducer();
    Graph wide{reducer, [&] {
                   sum(reducer, x, unrounded<Accuracy::exact>);
                   return sum(reducer, x, unrounded<Accuracy::exact>);
               }};
    EXPECT_EQ(wide.launch().get().rounded(), sum(reducer, x, Accuracy::exact).get());
}

TYPED_TEST(Graphs, BadInputFailsOnlyItsOwnReplay) {
    auto& reducer = this->reducer();
    const auto x = this->buffer(counting(4));
    auto keys = this->template buffer<int>({0, 1, 1, 0});
    Graph graph{reducer, [&] { return keyed_sums(reducer, x, keys, 2); }};
    for (int i = 0; i < 9; ++i) {
        keys.copy_from(std::array{i % 3 == 1 ? 2 : 0}, 3);
        if (i % 3 == 1) {
            EXPECT_TRUE(throws<InvalidArgument>("keys[3]", [&] { graph.launch().get(); }));
        } else {
            EXPECT_EQ(graph.launch().get(), (std::vector<double>{5, 5}));
        }
    }
}

#ifdef SUMAC_WITH_CUDA
SUMAC_SUITE(GpuGraphs, OnTheGpu);
SUMAC_SUITE(GpuGraphsGated, OnTheGpu);
SUMAC_SUITE(GpuGraphsLarge, OnGpu);

TYPED_TEST(GpuGraphs, ARefusalInTheBodyEndsTheCaptureAndLeavesTheReducerUsable) {
    auto& reducer = this->reducer();
    const auto x = this->buffer(counting(10));
    const auto refuses = [&](const char* words, const std::function<void()>& body) {
        return throws<InvalidArgument>(words, [&] { const Graph<Cuda, void> graph{reducer, body}; });
    };
    EXPECT_TRUE(refuses("the call was captured", [&] { sum(reducer, x).get(); }));
    EXPECT_TRUE(refuses("not in memory that the GPU can read", [&] { sum(reducer, counting(3)); }));
    EXPECT_TRUE(refuses("while the stream is captured", [&] { reducer.synchronize(); }));
    EXPECT_TRUE(refuses("while the stream is captured", [&] { const Graph inner{reducer, [] {}}; }));
    EXPECT_TRUE(
        throws<InvalidArgument>("not that of a call captured", [&] { const Replays replays{sum(reducer, x)}; }));
    Reducer legacy{Cuda{}};
    EXPECT_TRUE(throws<InvalidArgument>("the legacy default stream", [&] { const Graph graph{legacy, [] {}}; }));
    EXPECT_EQ(sum(reducer, x).get(), 55);
    EXPECT_EQ((Graph{reducer, [&] { return sum(reducer, x); }}.launch().get()), 55);
}

TYPED_TEST(GpuGraphs, AReplaysFutureOutlivesItsGraphAndItsReducer) {
    const auto x = this->buffer(counting(30'000));
    Future<double> total;
    {
        auto reducer = this->new_reducer();
        total = Graph{reducer, [&] { return sum(reducer, x); }}.launch();
    }
    EXPECT_EQ(total.get(), triangle(30'000));
}

TYPED_TEST(GpuGraphsGated, NeitherACaptureNorAPollWaitsForTheStream) {
    auto& reducer = this->reducer();
    const auto x = this->buffer(counting(30'000));
    const auto body = [&] { return sum(reducer, x); };
    Graph warm{reducer, body};
    warm.launch().get();
    sum(reducer, x).get();
    Gate gate{this->backend};
    const auto first = warm.launch();
    const auto second = warm.launch();
    for (int i = 0; i < 3; ++i) sum(reducer, x);
    EXPECT_FALSE(first.wait_for(std::chrono::milliseconds{20}));
    const Graph later{reducer, body};
    EXPECT_FALSE(second.ready());
    gate.open();
    EXPECT_EQ(second.get(), triangle(30'000));
    EXPECT_EQ(first.get(), triangle(30'000));
}

TYPED_TEST(GpuGraphsLarge, AWarmReplayAllocatesNothing) {
    auto& reducer = this->reducer();
    const auto x = this->buffer(counting(30'000));
    Graph graph{reducer, [&] { return sum(reducer, x); }};
    graph.launch().get();
    const auto before = allocations();
    for (int i = 0; i < 100; ++i) graph.launch().get();
    EXPECT_EQ(allocations(), before);
}
#endif

}  // namespace
