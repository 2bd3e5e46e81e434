// The end of a job with a rank that is blocked. These tests end the job, so CTest runs each alone and looks for the
// message.
#include <array>
#include <chrono>
#include <stdexcept>
#include <thread>

#include "lattice_qcd/ranks/job.hpp"

namespace {

/// Stands for a buffer whose release waits behind a halo that a lost rank will never send.
struct Blocks {
    Blocks() = default;
    Blocks(const Blocks&) = delete;
    Blocks& operator=(const Blocks&) = delete;
    ~Blocks() { std::this_thread::sleep_for(std::chrono::hours{1}); }
};

TEST(Deadline, DISABLED_AFailureIsWordedThoughItsUnwindingNeverEnds) {
    if (!job.ranks->is_first()) return;
    const Blocks buffer;
    job.ranks->guard([] { throw std::runtime_error{"a planted failure"}; });
}

TEST(Silence, DISABLED_AHaloThatNeverComesEndsTheJob) {
    if (job.ranks->is_first()) std::this_thread::sleep_for(std::chrono::hours{1});
    double site = 0;
    job.ranks->exchange(std::array{program::shift(std::span<double>{}, program::nobody, std::span{&site, 1}, 0)});
}

}  // namespace
