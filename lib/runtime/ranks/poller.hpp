// A thread that repeats one step, and rests between steps for as long as the step says.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

namespace sumac::detail {

/// No step begins once the process is exiting, since CUDA then takes its mapped memory away.
class Poller {
public:
    using Rest = std::chrono::nanoseconds;
    static constexpr Rest until_woken = Rest::max();

    explicit Poller(std::function<Rest()> step);
    Poller(const Poller&) = delete;
    Poller& operator=(const Poller&) = delete;
    ~Poller();

    /// Makes sure that a step will see what this thread has done. With `at_once` it also ends a rest that has a limit,
    /// which takes a system call.
    void wake(bool at_once);

    /// Lets the steps go on while the process exits. The caller has seen that CUDA is still there.
    void keep_running() {
        keeps_running_ = true;
        wake(true);
    }

    /// The same for every poller, while this lives. One reducer's kernels may be queued behind another's.
    struct AllRunning {
        AllRunning();
        AllRunning(const AllRunning&) = delete;
        AllRunning& operator=(const AllRunning&) = delete;
        ~AllRunning();
    };

private:
    enum class State : std::uint8_t { running, resting, asleep };

    void run();

    std::function<Rest()> step_;
    std::mutex mutex_;
    std::condition_variable woken_;
    std::atomic<std::uint64_t> wakes_ = 0;
    std::atomic<State> state_ = State::running;
    std::atomic<bool> stopping_ = false;
    std::atomic<bool> keeps_running_ = false;
    std::thread thread_;
};

}  // namespace sumac::detail
