// The least that a GPU can take for a call: one kernel that only moves its bytes, while the host polls.
#pragma once

#include <cstdint>
#include <memory>

#include <sumac/buffer.hpp>

class Floor {
public:
    explicit Floor(sumac::Cuda backend);

    /// Reads `read` bytes at `from` and writes `written` at `to`, in aligned pieces of 16 bytes, and waits for that.
    void move(const void* from, std::int64_t read, void* to, std::int64_t written);

private:
    sumac::Cuda backend_;
    int multiprocessors_ = 0;
    unsigned calls_ = 0;
    sumac::Buffer<unsigned> arrivals_;
    std::shared_ptr<unsigned> flag_;  // mapped memory, with the number of the last call that has ended
};
