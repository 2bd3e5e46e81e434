// Holds a stream up, so that a test knows its launches are still in flight.
#pragma once

#ifdef SUMAC_WITH_CUDA
#include <chrono>
#include <future>

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <sumac/backend.hpp>

/// Run each kernel once before closing a gate: CUDA may wait for the device when it first loads one.
class Gate {
public:
    explicit Gate(sumac::Cuda backend) : stream_{backend.stream} {
        const auto hold = [](void* self) {
            EXPECT_EQ(static_cast<Gate*>(self)->opened_.wait_for(std::chrono::seconds{20}), std::future_status::ready)
                << "a call waited for the stream";
        };
        EXPECT_EQ(cudaLaunchHostFunc(stream_, hold, this), cudaSuccess);
    }
    Gate(const Gate&) = delete;
    Gate& operator=(const Gate&) = delete;

    ~Gate() {
        open();
        cudaStreamSynchronize(stream_);
    }

    void open() {
        if (!std::exchange(is_open_, true)) opener_.set_value();
    }

private:
    cudaStream_t stream_;
    std::promise<void> opener_;
    std::future<void> opened_ = opener_.get_future();
    bool is_open_ = false;
};
#endif
