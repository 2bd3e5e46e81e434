// Runs a poller's thread, and holds all such threads when the process exits.
#include "runtime/ranks/poller.hpp"

#include <cstdlib>
#include <system_error>
#include <utility>

#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::detail {
namespace {

std::atomic<bool> exiting = false;
std::atomic<int> steps_under_way = 0;
std::atomic<int> all_running = 0;

void hold_pollers() {
    exiting = true;
    // A forked child has the count, but not the threads.
    for (int tries = 0; tries < 100 && steps_under_way != 0; ++tries)
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
}

}  // namespace

Poller::AllRunning::AllRunning() {
    ++all_running;
}

Poller::AllRunning::~AllRunning() {
    if (--all_running == 0 && exiting) hold_pollers();
}

Poller::Poller(std::function<Rest()> step) : step_{std::move(step)} {
    [[maybe_unused]] static const int registered = std::atexit(hold_pollers);
    try {
        thread_ = std::thread{[this] { run(); }};
    } catch (const std::system_error& error) {
        throw OutOfMemory{"Reducer", text("its thread cannot be started: ", error.what())};
    }
}

Poller::~Poller() {
    stopping_ = true;
    wake(true);
    thread_.join();
}

void Poller::wake(bool at_once) {
    // Sequential consistency: either the thread sees this count before it waits, or this sees that it waits.
    ++wakes_;
    const State state = state_;
    if (state == State::running || (state == State::resting && !at_once)) return;
    const std::scoped_lock lock{mutex_};
    woken_.notify_one();
}

void Poller::run() {
    for (std::uint64_t wakes = wakes_; !stopping_; wakes = wakes_) {
        ++steps_under_way;
        const bool is_held = exiting && !keeps_running_ && all_running == 0;
        const Rest rest = is_held ? std::chrono::milliseconds{1} : step_();
        --steps_under_way;
        if (rest == Rest::zero()) {
            std::this_thread::yield();
            continue;
        }
        std::unique_lock lock{mutex_};
        const auto is_woken = [&] { return wakes_ != wakes; };
        state_ = rest == until_woken ? State::asleep : State::resting;
        if (rest == until_woken) {
            woken_.wait(lock, is_woken);
        } else {
            woken_.wait_for(lock, rest, is_woken);
        }
        state_ = State::running;
    }
}

}  // namespace sumac::detail
