// A line on standard error that shows how a long task is going, if that is a terminal.
#pragma once

#include <chrono>
#include <cinttypes>
#include <cstdio>
#include <string>

#include <unistd.h>

#include "common/conjugate_gradients.hpp"

namespace program {

/// It rubs its line out when it goes.
class Meter {
public:
    Meter() = default;
    Meter(const Meter&) = delete;
    Meter& operator=(const Meter&) = delete;

    ~Meter() {
        if (due_ != Clock::time_point{}) std::fputs("\r\033[K", stderr);
    }

    void show(const std::string& task, const Progress& progress) {
        if (!is_due()) return;
        std::fprintf(stderr, "\r%s: iteration %" PRId64 ", residual %.1e\033[K", task.c_str(), progress.iterations,
                     progress.relative_residual());
    }

    void show(const char* step, std::int64_t done, std::int64_t steps) {
        if (is_due()) std::fprintf(stderr, "\r%s %" PRId64 " of %" PRId64 "\033[K", step, done, steps);
    }

private:
    using Clock = std::chrono::steady_clock;

    bool is_due() {
        if (!on_terminal_ || Clock::now() < due_) return false;
        due_ = Clock::now() + std::chrono::milliseconds{100};
        return true;
    }

    bool on_terminal_ = isatty(STDERR_FILENO) != 0;
    Clock::time_point due_;
};

}  // namespace program
