// A deadline that holds even while the thread that set it is blocked.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace program {

/// Calls `expire` from a thread of its own after `delay`, unless it is destroyed first.
class Watchdog {
public:
    Watchdog(std::chrono::seconds delay, std::function<void()> expire)
        : thread_{[this, delay, expire = std::move(expire)] {
              std::unique_lock lock{mutex_};
              if (!changed_.wait_for(lock, delay, [this] { return cancelled_; })) expire();
          }} {}

    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;

    ~Watchdog() {
        {
            const std::scoped_lock lock{mutex_};
            cancelled_ = true;
        }
        changed_.notify_one();
        thread_.join();
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    bool cancelled_ = false;
    std::thread thread_;
};

}  // namespace program
