// What a poller's thread does while the process exits.
#include "runtime/ranks/poller.hpp"

#include <cstdlib>

#include <gtest/gtest.h>

namespace {

using sumac::detail::Poller;
using namespace std::chrono_literals;

std::atomic<int> steps = 0;

bool steps_come_within(std::chrono::milliseconds time) {
    // One step may have been under way.
    const int enough = steps + 2;
    for (; time > 0ms && steps < enough; --time) std::this_thread::sleep_for(1ms);
    return steps >= enough;
}

void check_at_exit() {
    if (steps_come_within(50ms)) std::_Exit(2);
    {
        const Poller::AllRunning all;
        if (!steps_come_within(60s)) std::_Exit(3);
    }
    std::_Exit(steps_come_within(50ms) ? 4 : 0);
}

void exit_under_a_poller() {
    std::atexit(check_at_exit);
    const Poller poller{[] {
        ++steps;
        return 100us;
    }};
    std::exit(1);  // NOLINT(concurrency-mt-unsafe)
}

TEST(PollerDeathTest, AtExitItStepsOnlyWhileAnotherReducerWaits) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(exit_under_a_poller(), testing::ExitedWithCode(0), "");
}

}  // namespace
