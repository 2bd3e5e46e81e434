// Global calls that hold up no host thread, and graphs of them.
#include <chrono>

#include <sumac/sumac.hpp>

#include "ranks/world.hpp"
#include "support/errors.hpp"
#include "support/gate.hpp"

namespace {

using namespace sumac;
using namespace std::chrono_literals;

SUMAC_RANK_SUITE(GlobalGraph, Everywhere);

TYPED_TEST(GlobalGraph, ReplaysGiveEachTheirOwnResultsOrTheCaptureNamesTheThreadLevel) {
    auto reducer = this->global();
    const auto ones = this->buffer({1.0});
    const auto keys = this->buffer(std::vector{this->rank});
    for (const Accuracy accuracy : accuracies) {
        auto x = this->buffer({this->rank + 1.0});
        Buffer<double> total{this->backend, 1};
        Buffer<double> by_rank{this->backend, 40};
        const auto body = [&] {
            sum(reducer, x, accuracy, Into{total});
            axpy(reducer, Resident{total.data()}, ones, x);
            keyed_sums(reducer, x, keys, 40, Into{by_rank});
            return max(reducer, x);
        };
        if (this->on_gpu && chosen_transport == Transport::mpi) {
            EXPECT_TRUE(throws<InvalidArgument>("ask MPI_Init_thread for MPI_THREAD_MULTIPLE",
                                                [&] { const Graph graph{reducer, body}; }));
            Graph graph{reducer, [&] { return sum(reducer.local(), x); }};
            EXPECT_EQ(graph.launch().get(), this->rank + 1);
            EXPECT_EQ(sum(reducer, x).get(), this->triangle());
            continue;
        }
        Graph graph{reducer, body};
        std::vector<std::pair<double, Future<double>>> futures;
        double added = 0;
        for (int replay = 0; replay < 3; ++replay) {
            added += this->triangle() + (this->ranks * added);
            futures.emplace_back(this->ranks + added, graph.launch());
            futures.emplace_back(1 + added, min(reducer, x));
        }
        for (const auto& [expected, future] : futures) EXPECT_EQ(future.get(), expected);
        const std::vector<double> found = by_rank.to_vector();
        for (int k = 0; k < 40; ++k) EXPECT_EQ(found[k], k < this->ranks ? k + 1 + added : 0);
    }
}

#ifdef SUMAC_WITH_CUDA
template <class Where>
struct GlobalAsynchronous : OnRanks<Where> {};
TYPED_TEST_SUITE(GlobalAsynchronous, OnTheGpu);

TYPED_TEST(GlobalAsynchronous, GatedCallsReturnAtOnceAndEndWithNoFurtherCall) {
    auto reducer = this->global(Accuracy::exact);
    const auto x = this->buffer({this->rank + 1.0});
    Buffer<double> kept{this->backend, 1};
    sum(reducer, x, Into{kept}).get();
    Gate gate{this->backend};
    norm_squared(reducer, x);
    sum(reducer, x, Into{kept});
    const auto last = sum(reducer, x);
    EXPECT_FALSE(last.ready());
    gate.open();
    if (this->rank == 0) last.get();
    MPI_Barrier(MPI_COMM_WORLD);
    EXPECT_EQ(last.get(), this->triangle());
}

TYPED_TEST(GlobalAsynchronous, ACallersOwnCaptureReplaysUnseen) {
    auto reducer = this->global();
    const auto x = this->buffer({this->rank + 1.0});
    const auto ones = this->buffer({1.0});
    Buffer<double> total{this->backend, 1};
    Buffer<double> y{this->backend, 1};
    cudaStream_t stream = this->backend.stream;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t instance = nullptr;
    EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    dot(reducer, x, ones, Accuracy::exact, Into{total});
    axpy(reducer, Resident{total.data()}, ones, y);
    EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    EXPECT_EQ(cudaGraphInstantiate(&instance, graph), cudaSuccess);
    for (int replay = 0; replay < 5; ++replay) EXPECT_EQ(cudaGraphLaunch(instance, stream), cudaSuccess);
    EXPECT_EQ(y.to_vector()[0], 5 * this->triangle());
    cudaGraphExecDestroy(instance);
    cudaGraphDestroy(graph);
}

TYPED_TEST(GlobalAsynchronous, ABadKeyOnOneRankInMidGraphFailsThatReplayOnAll) {
    auto reducer = this->global();
    const auto x = this->buffer({1.0});
    auto keys = this->buffer(std::vector{this->rank == 0 ? 5 : 0});
    Buffer<double> kept{this->backend, 1};
    Graph graph{reducer, [&] {
                    keyed_sums(reducer, x, keys, 1, Into{kept});
                    return sum(reducer, x);
                }};
    const auto run = [&] { graph.launch().get(); };
    EXPECT_TRUE(this->rank == 0 ? throws<InvalidArgument>("keys[0] is out of range", run)
                                : throws<RankError>("on rank 0", run));
    EXPECT_EQ(kept.to_vector()[0], 0);
    keys.copy_from(std::vector{0});
    EXPECT_EQ(graph.launch().get(), this->ranks);
    EXPECT_EQ(kept.to_vector()[0], this->ranks);
}

TYPED_TEST(GlobalAsynchronous, ACaptureThatFailsOnOneRankIsAnErrorOnTheOthers) {
    auto reducer = this->global();
    const auto x = this->buffer({1.0});
    const auto run = [&] {
        Graph graph{reducer, [&] { return dot(reducer, x, std::span{x}.first(this->rank == 0 ? 0 : 1)); }};
        graph.launch().get();
    };
    EXPECT_TRUE(this->rank == 0 ? throws<InvalidArgument>("y has 0", run) : throws<RankError>("on rank 0", run));
}

TYPED_TEST(GlobalAsynchronous, NobodyWaitsInMidGraphForASilentRank) {
    if (this->ranks == 1) return;
    const auto x = this->buffer({1.0});
    Buffer<double> kept{this->backend, 1};
    auto reducer = this->global({}, MPI_COMM_WORLD, 2s);
    Graph graph{reducer, [&] {
                    sum(reducer, x, Into{kept});
                    return sum(reducer.local(), kept);
                }};
    EXPECT_EQ(graph.launch().get(), this->ranks);
    if (!this->is_last()) {
        const auto future = graph.launch();
        EXPECT_EQ(cudaStreamSynchronize(this->backend.stream), cudaSuccess);
        EXPECT_TRUE(throws<RankError>("", [&] { future.get(); }));
        EXPECT_TRUE(throws<RankError>("", [&] { graph.launch().get(); }));
    }
    MPI_Barrier(MPI_COMM_WORLD);
}
#endif

}  // namespace
