// The fixtures that run a test on each back end and completion mode.
#pragma once

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#ifdef SUMAC_WITH_CUDA
#include <cuda_runtime_api.h>
#endif
#include <gtest/gtest.h>

#include <sumac/buffer.hpp>
#include <sumac/reducer.hpp>

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr sumac::Accuracy accuracies[] = {sumac::Accuracy::double_precision, sumac::Accuracy::double_double,
                                                 sumac::Accuracy::exact};

inline std::uint64_t bits(double x) {
    return std::bit_cast<std::uint64_t>(x);
}

inline bool is_set(const char* variable) {
    const char* const value = std::getenv(variable);
    return value != nullptr && std::string{value} == "1";
}

/// In `SetUp`: skips the test where there is no GPU, or fails it under SUMAC_REQUIRE_GPU=1.
inline void need_gpu() {
    if (sumac::cuda_available()) return;
    ASSERT_FALSE(is_set("SUMAC_REQUIRE_GPU")) << "there is no GPU, and SUMAC_REQUIRE_GPU=1";
    GTEST_SKIP() << "there is no GPU";
}

/// A back end with a stream of its own, where it has streams.
template <class B>
class OwnStream {
public:
    [[nodiscard]] B backend() const { return {}; }
};

struct OnCpu {
    using Backend = sumac::Cpu;
    static constexpr auto completion = sumac::Completion::atomic;
};

#ifdef SUMAC_WITH_CUDA
/// A non-blocking stream, which the default stream's implicit waits cannot help.
template <>
class OwnStream<sumac::Cuda> {
public:
    OwnStream() { EXPECT_EQ(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), cudaSuccess); }
    OwnStream(const OwnStream&) = delete;
    OwnStream& operator=(const OwnStream&) = delete;
    ~OwnStream() { cudaStreamDestroy(stream_); }

    [[nodiscard]] sumac::Cuda backend() const { return {stream_}; }

private:
    cudaStream_t stream_ = nullptr;
};

struct OnGpu {
    using Backend = sumac::Cuda;
    static constexpr auto completion = sumac::Completion::atomic;
};

struct OnGpuWithEvents {
    using Backend = sumac::Cuda;
    static constexpr auto completion = sumac::Completion::event;
};

using OnTheGpu = testing::Types<OnGpu, OnGpuWithEvents>;
#endif

using Stream = OwnStream<sumac::Cuda>;

// A build that no GPU will run need not compile each test's body again for one.
#if defined(SUMAC_TESTS_ON_CPU_ALONE) || !defined(SUMAC_WITH_CUDA)
using Everywhere = testing::Types<OnCpu>;
using BothBackends = Everywhere;
#else
using Everywhere = testing::Types<OnCpu, OnGpu, OnGpuWithEvents>;
using BothBackends = testing::Types<OnCpu, OnGpu>;
#endif

template <class Where>
class WithReducer : public testing::Test {
public:
    using Backend = typename Where::Backend;
    static constexpr bool on_gpu = std::same_as<Backend, sumac::Cuda>;

    void SetUp() override {
        if constexpr (on_gpu) {
            need_gpu();
            if (IsSkipped() || HasFatalFailure()) return;
            backend = stream_.emplace().backend();
        }
        reducer_.emplace(new_reducer());
    }

    sumac::Reducer<Backend>& reducer() { return *reducer_; }  // NOLINT(bugprone-unchecked-optional-access)

    [[nodiscard]] sumac::Reducer<Backend> new_reducer(sumac::Accuracy accuracy = {}) const {
        return sumac::Reducer{backend, {.accuracy = accuracy, .completion = Where::completion}};
    }

    template <class T = double>
    [[nodiscard]] sumac::Buffer<T> buffer(const std::vector<T>& values) const {
        return {backend, values};
    }

    Backend backend;

private:
    std::optional<Stream> stream_;
    std::optional<sumac::Reducer<Backend>> reducer_;
};

/// Declares a typed suite whose tests each get a reducer.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SUMAC_SUITE(name, places)    \
    template <class Where>           \
    using name = WithReducer<Where>; \
    TYPED_TEST_SUITE(name, places)
// NOLINTEND(bugprone-macro-parentheses)
