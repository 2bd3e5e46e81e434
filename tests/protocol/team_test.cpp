// The CPU back end's team of threads.
#include <atomic>
#include <csignal>
#include <stdexcept>
#include <thread>
#include <vector>

#include <gtest/gtest.h>
#include <pthread.h>

#include "cpu/thread_team.hpp"
#include "support/errors.hpp"

namespace {

using sumac::detail::ThreadTeam;

TEST(Team, EachShareRunsOnceAndSeesAllEarlierJobs) {
    ThreadTeam team;
    std::vector<int> runs(40);
    std::vector<int> expected(40);
    for (int job = 0; job < 3000; ++job) {
        const int shares = 1 + (job % 100 == 99 ? 39 : job % 5);
        team.grow(shares);
        team.run(shares, [&](int share, int of) { runs[(share + job) % of] += of; });
        for (int share = 0; share < shares; ++share) expected[share] += shares;
        ASSERT_EQ(runs, expected);
        // Long enough for the workers to fall asleep.
        if (job % 1000 == 998) std::this_thread::sleep_for(std::chrono::milliseconds{50});
    }
}

TEST(Team, AnExceptionReachesTheCallerOnceEveryShareHasEnded) {
    ThreadTeam team;
    team.grow(4);
    for (int job = 0; job < 200; ++job) {
        std::atomic<int> ended = 0;
        const auto fussy = [&](int share, int /*shares*/) {
            ++ended;
            if (share >= job % 4) throw std::domain_error{"no"};
        };
        ASSERT_TRUE(throws<std::domain_error>("no", [&] { team.run(4, fussy); }));
        ASSERT_EQ(ended, 4);
    }
}

/// Runs a job that cannot end unless the team's one worker takes its share, and returns that worker.
pthread_t find_worker(ThreadTeam& team) {
    std::atomic<pthread_t> worker{};
    team.run(2, [&](int share, int /*shares*/) {
        if (share == 1) worker = pthread_self();
        while (worker == pthread_t{}) std::this_thread::yield();
    });
    return worker;
}

TEST(Team, AWorkerThatSleepsIsWokenForItsShare) {
    ThreadTeam team;
    team.grow(2);
    std::this_thread::sleep_for(std::chrono::milliseconds{50});
    EXPECT_NE(find_worker(team), pthread_self());
}

std::atomic<bool> is_stopped = false;

TEST(Team, AJobDoesNotWaitForAWorkerThatGetsNoCore) {
    ThreadTeam team;
    team.grow(2);
    const auto before = std::signal(SIGUSR1, [](int /*signal*/) {
        for (is_stopped = true; is_stopped;) std::this_thread::yield();
    });
    pthread_kill(find_worker(team), SIGUSR1);
    // ThreadSanitizer holds a signal back until its thread is awake.
    while (!is_stopped) team.run(2, [](int /*share*/, int /*shares*/) {});
    int shares_run = 0;
    team.run(2, [&](int /*share*/, int /*shares*/) { ++shares_run; });
    EXPECT_EQ(shares_run, 2);
    is_stopped = false;
    std::signal(SIGUSR1, before);
}

}  // namespace
