// Reducers on a caller's own NCCL communicator, and ranks that die or fall silent under them.
#include <chrono>
#include <optional>
#include <utility>

#include <sumac/sumac_nccl.h>
#include <sumac/sumac.hpp>

#include "nccl/processes.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;
using namespace std::chrono_literals;

using Nccl = OnProcesses;

void expect_working(ncclComm_t comm, Cuda gpu) {
    Buffer<double> one{gpu, std::vector{1.0}};
    const ncclResult_t status = ncclAllReduce(one.data(), one.data(), 1, ncclDouble, ncclSum, comm, gpu.stream);
    EXPECT_EQ(Nccl::awaited(status, comm), ncclSuccess);
    EXPECT_EQ(one.to_vector()[0], Nccl::ranks);
}

TEST_F(Nccl, ServesCAndRefusesWhatItCannotServeOnAllRanks) {
    on_each_rank([&](ncclComm_t comm, Cuda gpu) {
        EXPECT_TRUE(throws<InvalidArgument>("is null", [] { nccl::communicator(ncclComm_t{}); }));
        const ReducerOptions options{.communicator = nccl::communicator(comm)};
        EXPECT_TRUE(rank == 1
                        ? throws<InvalidArgument>("only the Cuda back end", [&] { const Reducer cpu{Cpu{}, options}; })
                        : throws<RankError>("on rank 1", [&] { const Reducer other{gpu, options}; }));

        sumac_reducer_options in_c{};
        in_c.backend = SUMAC_BACKEND_CUDA;
        in_c.accuracy = SUMAC_ACCURACY_EXACT;
        in_c.stream = gpu.stream;
        sumac_reducer* reducer = nullptr;
        EXPECT_EQ(sumac_nccl_reducer_create(comm, &in_c, &reducer), SUMAC_SUCCESS);
        const Buffer<double> x{gpu, std::vector{0x1p90 * (rank - 1), rank + 1.0}};
        sumac_future* future = nullptr;
        double total = 0;
        EXPECT_EQ(sumac_sum(reducer, sumac_vector_of(x.data(), 2, SUMAC_DOUBLE), nullptr, &future), SUMAC_SUCCESS);
        EXPECT_EQ(sumac_future_get(future, &total, sizeof(total)), SUMAC_SUCCESS);
        EXPECT_EQ(total, 6);
        sumac_future_free(future);
        sumac_reducer_free(reducer);
    });
}

TEST_F(Nccl, ARankThatDiesInMidGraphGivesTheOthersAnErrorAndNoNumber) {
    const auto body = [&](ncclComm_t comm, Cuda gpu) {
        const Buffer<double> x{gpu, std::vector{1.0}};
        Buffer<double> kept{gpu, 1};
        Reducer reducer{gpu, {.communicator = nccl::communicator(comm), .deadline = 10s}};
        Graph graph{reducer, [&] {
                        for (int i = 0; i < 30; ++i) sum(reducer, x, Accuracy::exact, Into{kept});
                        return sum(reducer, x);
                    }};
        EXPECT_EQ(graph.launch().get(), ranks);
        meet();
        const auto replay = graph.launch();
        if (rank == 2) std::raise(SIGKILL);
        const auto later = graph.launch();
        EXPECT_TRUE(throws<RankError>("", [&] { replay.get(); }));
        EXPECT_TRUE(throws<RankError>("", [&] { later.get(); }));
        EXPECT_TRUE(throws<RankError>("lost earlier", [&] { sum(reducer, x); }));
        EXPECT_EQ(kept.to_vector()[0], ranks);
    };
    on_each_rank(body, 2);
}

TEST_F(Nccl, ARankThatDiesBetweenCallsIsAnErrorLongBeforeTheDeadline) {
    const auto body = [&](ncclComm_t comm, Cuda gpu) {
        const Buffer<double> x{gpu, std::vector{1.0}};
        Reducer reducer{gpu, {.communicator = nccl::communicator(comm)}};
        EXPECT_EQ(sum(reducer, x).get(), ranks);
        meet();
        if (rank == 0) std::raise(SIGKILL);
        EXPECT_TRUE(throws<RankError>("NCCL has failed", [&] { sum(reducer, x).get(); }));
    };
    on_each_rank(body, 0);
}

TEST_F(Nccl, SilenceAtTheFirstWideCallEndsAtTheDeadlineAndLeavesTheCallersCommunicator) {
    on_each_rank([&](ncclComm_t comm, Cuda gpu) {
        constexpr int count = 20'000;
        const Buffer<double> x{gpu, count};
        expect_working(comm, gpu);
        {
            Reducer reducer{gpu, {.communicator = nccl::communicator(comm), .deadline = 2s}};
            // NCCL connects each pair of ranks within this call.
            const auto wide = [&] { slice_sums(reducer, cuda::std::mdspan{x.data(), 1, count}, 0).get(); };
            EXPECT_TRUE(rank == 1 || throws<RankError>("", wide));
            meet();
        }
        expect_working(comm, gpu);
        meet();
    });
}

TEST_F(Nccl, ARankThatNeverMakesTheReducerIsAnErrorAtTheDeadline) {
    for (const auto& [is_blocking, is_connected] : {std::pair{true, false}, {true, true}, {false, false}}) {
        SCOPED_TRACE(testing::Message{} << "blocking " << is_blocking << ", connected " << is_connected);
        blocks = is_blocking;
        on_each_rank([&, connects = is_connected](ncclComm_t comm, Cuda gpu) {
            if (connects) expect_working(comm, gpu);
            const auto make = [&] {
                const Reducer none{gpu, {.communicator = nccl::communicator(comm), .deadline = 1s}};
            };
            EXPECT_TRUE(rank == 1 || throws<RankError>("sumac::Reducer: some rank has been silent for 1 s", make));
            meet();
        });
    }
}

TEST_F(Nccl, TheCallersCommunicatorNeedNotBlock) {
    blocks = false;
    on_each_rank([&](ncclComm_t comm, Cuda gpu) {
        const Buffer<double> x{gpu, std::vector{rank + 1.0}};
        Reducer reducer{gpu, {.communicator = nccl::communicator(comm)}};
        EXPECT_EQ(sum(reducer, x).get(), 6);
        expect_working(comm, gpu);
        meet();
    });
}

TEST_F(Nccl, AGraphMayOutliveItsReducer) {
    on_each_rank([&](ncclComm_t comm, Cuda gpu) {
        const Buffer<double> x{gpu, std::vector{1.0}};
        std::optional<Reducer<Cuda>> reducer{std::in_place, gpu,
                                             ReducerOptions{.communicator = nccl::communicator(comm)}};
        Graph graph{*reducer, [&] { return sum(*reducer, x); }};
        const auto future = graph.launch();
        reducer.reset();
        EXPECT_EQ(future.get(), ranks);
        meet();
    });
}

}  // namespace
