// The end of a job whose failing rank is blocked in a destructor.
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

// It ends the job, so CTest runs it alone and looks for the message.
TEST(Deadline, DISABLED_AFailureIsWordedThoughItsUnwindingNeverEnds) {
    if (!job.ranks->is_first()) return;
    const Blocks buffer;
    job.ranks->guard([] { throw std::runtime_error{"a planted failure"}; });
}

}  // namespace
