// The errors of calls that leave their results in memory, when no future is there to throw them.
#include <functional>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(UnreadErrors, Everywhere);

/// Calls that fail while `indices` holds a 9, and what their errors say.
template <class B>
struct Calls {
    Reducer<B>& reducer;
    Buffer<double> values{reducer.backend(), {1.0, 2.0, 3.0}};
    Buffer<int> indices{reducer.backend(), {1, 2, 9}};
    Buffer<double> out{reducer.backend(), 2};

    struct Call {
        const char* words;
        std::function<Future<void>()> start;
    };

    std::vector<Call> all{
        {"sumac::keyed_sums: keys[", [this] { return keyed(); }},
        {"sumac::segmented_sums: offsets[2]", [this] { return segmented_sums(reducer, values, indices, Into{out}); }},
        {"sumac::cluster_sums: the label of site 2", [this] {
             return cluster_sums(reducer, pitched(indices.data(), 1, 3, 3), 2, pitched(values.data(), 1, 3, 3),
                                 Into{out});
         }}};

    Buffer<double> by_key{reducer.backend(), 3};

    Future<void> keyed() { return keyed_sums(reducer, values, indices, 3, Into{by_key}); }
    void set_last_index(int index) { indices.copy_from(std::array{index}, 2); }
    double next_get() { return sum(reducer, values).get(); }
};

TYPED_TEST(UnreadErrors, TheNextGetOrSynchronizeThrowsThatOfADroppedCallOnce) {
    Calls<typename TypeParam::Backend> calls{this->reducer()};
    for (const auto& call : calls.all) {
        EXPECT_TRUE(throws<InvalidArgument>(call.words, [&] {
            call.start();
            calls.next_get();
        }));
        EXPECT_EQ(calls.next_get(), 6);
        EXPECT_TRUE(throws<InvalidArgument>(call.words, [&] {
            call.start();
            calls.reducer.synchronize();
        }));
        calls.reducer.synchronize();
    }
}

TYPED_TEST(UnreadErrors, SoTheyDoThatOfACapturedCall) {
    Calls<typename TypeParam::Backend> calls{this->reducer()};
    for (const auto& call : calls.all) {
        Graph silent{calls.reducer, [&] { call.start(); }};
        Graph then_sum{calls.reducer, [&] {
                           call.start();
                           return sum(calls.reducer, calls.values);
                       }};
        Graph returned{calls.reducer, call.start};
        calls.set_last_index(9);
        EXPECT_TRUE(throws<InvalidArgument>(call.words, [&] {
            silent.launch();
            calls.reducer.synchronize();
        }));
        EXPECT_TRUE(throws<InvalidArgument>(call.words, [&] { then_sum.launch().get(); }));
        EXPECT_TRUE(throws<InvalidArgument>(call.words, [&] { returned.launch().get(); }));
        EXPECT_EQ(calls.next_get(), 6);
        EXPECT_TRUE(throws<InvalidArgument>(call.words, [&] {
            returned.launch();
            calls.set_last_index(2);
            for (int i = 0; i < 9; ++i) returned.launch();
            calls.next_get();
        }));
        calls.set_last_index(2);
        EXPECT_EQ(then_sum.launch().get(), 6);
    }
}

#ifdef SUMAC_WITH_CUDA
SUMAC_SUITE(UnreadErrorsOnTheGpu, OnTheGpu);

TYPED_TEST(UnreadErrorsOnTheGpu, AFutureThatIsHeldKeepsItsErrorUntilItIsReadOrDropped) {
    Calls<Cuda> calls{this->reducer()};
    Graph graph{calls.reducer, [&] { return calls.keyed(); }};
    for (const bool replayed : {false, true}) {
        const auto start = [&] { return replayed ? graph.launch() : calls.keyed(); };
        Future<void> held = start();
        EXPECT_EQ(calls.next_get(), 6);
        EXPECT_TRUE(throws<InvalidArgument>("keys[2]", [&] { held.get(); }));
        held = start();
        EXPECT_EQ(calls.next_get(), 6);
        held = {};
        EXPECT_TRUE(throws<InvalidArgument>("with no future to report it", [&] { calls.next_get(); }));
        EXPECT_EQ(calls.next_get(), 6);
    }
}

TYPED_TEST(UnreadErrorsOnTheGpu, OneOutlivesItsGraphAndItsReducer) {
    Future<double> survivor;
    {
        auto reducer = this->new_reducer();
        Calls<Cuda> calls{reducer};
        Graph{reducer, [&] { calls.keyed(); }}.launch();
        cudaStreamSynchronize(this->backend.stream);
        const Graph next{reducer, [&] { sum(reducer, calls.values); }};
        survivor = sum(reducer, calls.values);
    }
    EXPECT_TRUE(throws<InvalidArgument>("keys[2]", [&] { survivor.get(); }));
    EXPECT_EQ(survivor.get(), 6);
}

TYPED_TEST(UnreadErrorsOnTheGpu, ADroppedCallThatLeavesNothingHasNoErrorToLose) {
    Calls<Cuda> calls{this->reducer()};
    keyed_sums(calls.reducer, calls.values, calls.indices, 3);
    EXPECT_EQ(calls.next_get(), 6);
}
#endif

}  // namespace
