// What a build without CUDA says to a caller who asks for the GPU.
#include <sumac/sumac.h>
#include <sumac/sumac.hpp>

#include "support/errors.hpp"

namespace {

using namespace sumac;

constexpr const char* refusal = "built without CUDA";

TEST(WithoutCuda, NoGpuIsAvailable) {
    EXPECT_FALSE(cuda_available());
    EXPECT_EQ(sumac_cuda_available(), 0);
}

TEST(WithoutCuda, AReducerOrABufferOnTheGpuIsRefused) {
    EXPECT_TRUE(throws<CudaError>(refusal, [] { return Reducer{Cuda{}}; }));
    EXPECT_TRUE(throws<CudaError>(refusal, [] { return Reducer{Cuda{.device = 0}}; }));
    EXPECT_TRUE(throws<CudaError>(refusal, [] { return Buffer<double>{Cuda{}, 1}; }));
    EXPECT_TRUE(throws<CudaError>(refusal, [] { return Buffer<double>{Cuda{}, {1.0, 2.0}}; }));
}

TEST(WithoutCuda, TheCApiRefusesTooAndMakesNoReducer) {
    sumac_reducer_options options{};
    options.backend = SUMAC_BACKEND_CUDA;
    sumac_reducer* reducer = nullptr;
    EXPECT_EQ(sumac_reducer_create(&options, &reducer), SUMAC_CUDA_ERROR);
    EXPECT_NE(std::string_view{sumac_last_error()}.find(refusal), std::string_view::npos) << sumac_last_error();
    EXPECT_EQ(reducer, nullptr);
}

}  // namespace
