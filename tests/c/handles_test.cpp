// The lifetimes of the C API's reducers, futures and buffers, and its statuses and messages.
#include <thread>

#include "c/fixture.hpp"
#include "support/allocations.hpp"
#include "support/gate.hpp"

namespace {

SUMAC_C_SUITE(CHandles);

TEST(CReducer, NullOptionsMeanTheCpu) {
    sumac_reducer* reducer = nullptr;
    sumac_future* future = nullptr;
    const std::vector<double> x{1, 2, 3};
    double sum = 0;
    ok(sumac_reducer_create(nullptr, &reducer));
    ok(sumac_sum(reducer, on_host(x), nullptr, &future));
    ok(sumac_future_get(future, &sum, sizeof sum));
    EXPECT_EQ(sum, 6);
    ok(sumac_future_free(future));
    ok(sumac_reducer_free(reducer));
}

TEST(CReducer, BadOptionsAreRefusedAndLeaveNull) {
    int anything = 0;
    const auto create = [&](sumac_reducer_options options) {
        auto* reducer = reinterpret_cast<sumac_reducer*>(&anything);
        const sumac_status status = sumac_reducer_create(&options, &reducer);
        EXPECT_EQ(reducer, nullptr);
        return status;
    };
    EXPECT_TRUE(refused("sumac_reducer_create: backend is 2", create({2, 0, 0, 0, nullptr, 0, {}})));
    EXPECT_TRUE(refused("accuracy is -1", create({0, -1, 0, 0, nullptr, 0, {}})));
    EXPECT_TRUE(refused("completion is 256", create({0, 0, 256, 0, nullptr, 0, {}})));
    EXPECT_TRUE(refused("threads is 1025", create({0, 0, 0, 1025, nullptr, 0, {}})));
    EXPECT_TRUE(refused("a stream is given", create({0, 0, 0, 0, &anything, 0, {}})));
}

TEST(CReducer, CudaFailsJustWhereThereIsNoGpu) {
    const sumac_reducer_options options{SUMAC_BACKEND_CUDA, 0, 0, 0, nullptr, 0, {}};
    sumac_reducer* reducer = nullptr;
    EXPECT_EQ(sumac_cuda_available() == 1, sumac::cuda_available());
    EXPECT_EQ(sumac_reducer_create(&options, &reducer), sumac::cuda_available() ? SUMAC_SUCCESS : SUMAC_CUDA_ERROR);
    ok(sumac_reducer_free(reducer));
}

TEST(CStatus, HasAName) {
    EXPECT_STREQ(sumac_status_name(SUMAC_SUCCESS), "SUMAC_SUCCESS");
    EXPECT_STREQ(sumac_status_name(SUMAC_RANK_ERROR), "SUMAC_RANK_ERROR");
    EXPECT_STREQ(sumac_status_name(-1), "unknown");
}

TEST(CStatus, EachThreadKeepsItsMessageUntilItsNextFailure) {
    EXPECT_EQ(sumac_reducer_synchronize(nullptr), SUMAC_INVALID_ARGUMENT);
    std::thread{[] {
        EXPECT_STREQ(sumac_last_error(), "");
        EXPECT_TRUE(refused("sumac_future_get: future is a null pointer", sumac_future_get(nullptr, nullptr, 0)));
    }}.join();
    ok(sumac_future_free(nullptr));
    EXPECT_STREQ(sumac_last_error(), "sumac_reducer_synchronize: reducer is a null pointer");
}

TEST_P(CHandles, NullPointersAreRefused) {
    const sumac_vector x = put<double>({1});
    sumac_buffer* buffer = nullptr;
    sumac_vector vector{};
    sumac_exact_sum sum{};
    std::int32_t ready = 0;
    double number = 0;
    EXPECT_TRUE(refused("reducer is a null", sumac_reducer_create(nullptr, nullptr)));
    EXPECT_TRUE(refused("reducer is a null", sumac_sum(nullptr, x, nullptr, &future)));
    EXPECT_TRUE(refused("reducer is a null", sumac_copy(nullptr, x, x)));
    EXPECT_TRUE(refused("reducer is a null", sumac_buffer_create(nullptr, 1, SUMAC_INT8, &buffer)));
    EXPECT_TRUE(refused("buffer is a null", sumac_buffer_create(reducer, 1, SUMAC_INT8, nullptr)));
    EXPECT_TRUE(refused("buffer is a null", sumac_buffer_vector(nullptr, &vector)));
    EXPECT_TRUE(refused("buffer is a null", sumac_buffer_copy_from(nullptr, x, 0)));
    EXPECT_TRUE(refused("buffer is a null", sumac_buffer_copy_to(nullptr, x, 0)));
    EXPECT_TRUE(refused("future is a null", sumac_future_ready(nullptr, &ready)));
    EXPECT_TRUE(refused("future is a null", sumac_future_wait_for(nullptr, 0, &ready)));
    EXPECT_TRUE(refused("sum is a null", sumac_exact_sum_merge(nullptr, &sum)));
    EXPECT_TRUE(refused("other is a null", sumac_exact_sum_merge(&sum, nullptr)));
    EXPECT_TRUE(refused("sum is a null", sumac_exact_sum_rounded(nullptr, &number)));
    EXPECT_TRUE(refused("rounded is a null", sumac_exact_sum_rounded(&sum, nullptr)));
    ok(sumac_sum(reducer, x, nullptr, &future));
    EXPECT_TRUE(refused("ready is a null", sumac_future_ready(future, nullptr)));
    EXPECT_TRUE(refused("ready is a null", sumac_future_wait_for(future, 0, nullptr)));
    EXPECT_TRUE(refused("results is a null", sumac_future_get(future, nullptr, 8)));
    ok(sumac_future_free(future));
    ok(sumac_buffer_free(nullptr));
    ok(sumac_reducer_free(nullptr));
}

TEST_P(CHandles, ARefusedCallLeavesANullFutureAndAUsableReducer) {
    const sumac_vector x = put<double>({1, 2});
    EXPECT_EQ(result(sumac_sum(reducer, x, nullptr, &future)), 3);
    EXPECT_TRUE(
        refused("sumac_dot: x has 2 elements and y has 1", sumac_dot(reducer, x, put<double>({1}), nullptr, &future)));
    EXPECT_EQ(future, nullptr);
    EXPECT_EQ(result(sumac_dot(reducer, x, x, nullptr, &future)), 5);
}

TEST_P(CHandles, AFutureCanBeReadAgainAndOnlyAtItsOwnSize) {
    ok(sumac_sum(reducer, put<double>({1, 2}), nullptr, &future));
    std::int32_t ready = 0;
    EXPECT_TRUE(refused("seconds is NaN", sumac_future_wait_for(future, not_a_number, &ready)));
    ok(sumac_future_wait_for(future, infinity, &ready));
    EXPECT_EQ(ready, 1);
    std::vector<double> room{-1, -1};
    EXPECT_TRUE(refused("bytes is 4, and this future of sumac_sum holds 8", sumac_future_get(future, room.data(), 4)));
    EXPECT_TRUE(refused("bytes is 16", sumac_future_get(future, room.data(), 16)));
    EXPECT_EQ(room, (std::vector<double>{-1, -1}));
    for (double& each : room) ok(sumac_future_get(future, &each, sizeof each));
    EXPECT_EQ(room, (std::vector<double>{3, 3}));
    ok(sumac_future_free(future));
}

TEST_P(CHandles, FuturesOutliveTheirReducerInAnyOrder) {
    const sumac_vector ones = put(std::vector<double>(300, 1));
    std::vector<sumac_future*> futures(ones.size);
    for (std::int64_t k = 0; k < ones.size; ++k) {
        ok(sumac_sum(reducer, {ones.data, k, ones.type}, nullptr, &futures[k]));
        ok(sumac_max(reducer, ones, nullptr, &future));
        ok(sumac_future_free(future));
    }
    ok(sumac_reducer_free(std::exchange(reducer, nullptr)));
    for (std::int64_t k = ones.size - 1; k >= 0; --k) {
        std::int32_t ready = 0;
        future = futures[k];
        ok(sumac_future_ready(future, &ready));
        EXPECT_EQ(ready, 1);
        EXPECT_EQ(result(SUMAC_SUCCESS), k);
    }
}

TEST_P(CHandles, WithNoCommunicatorItIsTheOnlyRank) {
    std::int32_t rank = -1;
    std::int32_t ranks = -1;
    sumac_reducer* local = nullptr;
    ok(sumac_reducer_rank(reducer, &rank));
    ok(sumac_reducer_ranks(reducer, &ranks));
    ok(sumac_reducer_flush(reducer));
    ok(sumac_reducer_local(reducer, &local));
    EXPECT_EQ(rank, 0);
    EXPECT_EQ(ranks, 1);
    EXPECT_TRUE(refused("goes with its owner", sumac_reducer_free(local)));
    EXPECT_TRUE(refused("rank is a null", sumac_reducer_rank(reducer, nullptr)));
    EXPECT_TRUE(refused("local is a null", sumac_reducer_local(reducer, nullptr)));
    const sumac_vector x = put<double>({1, -3, 2});
    EXPECT_EQ(result<sumac_argmax_abs_result>(sumac_argmax_abs_offset(local, x, 10, nullptr, &future)).index, 11);
}

TEST_P(CHandles, AWarmCallAllocatesNothing) {
    const sumac_vector x = put<double>({1, 2});
    double total = 0;
    const auto add = [&] {
        double dot = 0;
        ok(sumac_dot(reducer, x, x, nullptr, &future));
        ok(sumac_future_get(future, &dot, sizeof dot));
        ok(sumac_future_free(future));
        total += dot;
    };
    for (int k = 0; k < 10; ++k) add();
    const auto before = allocations();
    for (int k = 0; k < 10; ++k) add();
    EXPECT_EQ(allocations(), before);
    EXPECT_EQ(total, 100);
}

TEST_P(CHandles, ABufferStartsAtZeroAndCopiesParts) {
    sumac_buffer* buffer = nullptr;
    const std::vector<std::int16_t> two{7, 8};
    std::vector<std::int16_t> three(3, -1);
    ok(sumac_buffer_create(reducer, 5, SUMAC_INT16, &buffer));
    ok(sumac_buffer_copy_from(buffer, on_host(two), 3));
    EXPECT_TRUE(refused("2 elements from offset 4 do not fit", sumac_buffer_copy_from(buffer, on_host(two), 4)));
    EXPECT_TRUE(refused("from offset -1", sumac_buffer_copy_to(buffer, on_host(three), -1)));
    EXPECT_TRUE(refused("negative size", sumac_buffer_copy_to(buffer, {three.data(), -1, SUMAC_INT16}, 0)));
    EXPECT_TRUE(refused("values is a null", sumac_buffer_copy_from(buffer, {nullptr, 1, SUMAC_INT16}, 0)));
    EXPECT_TRUE(refused("it must be SUMAC_INT16", sumac_buffer_copy_to(buffer, {three.data(), 1, SUMAC_INT32}, 0)));
    EXPECT_TRUE(refused("vector is a null", sumac_buffer_vector(buffer, nullptr)));
    ok(sumac_reducer_free(std::exchange(reducer, nullptr)));
    ok(sumac_buffer_copy_to(buffer, on_host(three), 2));
    EXPECT_EQ(three, (std::vector<std::int16_t>{0, 7, 8}));
    ok(sumac_buffer_free(buffer));
}

TEST_P(CHandles, AnImpossibleBufferIsAnError) {
    sumac_buffer* buffer = nullptr;
    EXPECT_TRUE(refused("the size is -1", sumac_buffer_create(reducer, -1, SUMAC_FLOAT, &buffer)));
    EXPECT_TRUE(refused("not a sumac_type", sumac_buffer_create(reducer, 1, 17, &buffer)));
    EXPECT_EQ(sumac_buffer_create(reducer, std::int64_t{1} << 61, SUMAC_DOUBLE, &buffer), SUMAC_OUT_OF_MEMORY);
    EXPECT_EQ(buffer, nullptr);
}

#ifdef SUMAC_WITH_CUDA
using CGated = CApi;
INSTANTIATE_TEST_SUITE_P(, CGated, testing::Values(Place::gpu, Place::gpu_with_events), name_of_place);

TEST_P(CGated, AFutureIsNotReadyUntilTheCallersStreamReachesIt) {
    const sumac_vector x = put<double>({1, 2});
    EXPECT_EQ(result(sumac_sum(reducer, x, nullptr, &future)), 3);
    ok(sumac_reducer_synchronize(reducer));
    Gate gate{sumac::Cuda{static_cast<cudaStream_t>(settings.stream)}};
    ok(sumac_sum(reducer, x, nullptr, &future));
    std::int32_t ready = 1;
    ok(sumac_future_ready(future, &ready));
    EXPECT_EQ(ready, 0);
    ok(sumac_future_wait_for(future, 1e-3, &ready));
    EXPECT_EQ(ready, 0);
    gate.open();
    ok(sumac_reducer_synchronize(reducer));
    ok(sumac_future_ready(future, &ready));
    EXPECT_EQ(ready, 1);
    EXPECT_EQ(result(SUMAC_SUCCESS), 3);
}
#endif

}  // namespace
