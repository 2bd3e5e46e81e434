// The CPU back end's threads in a process that forks, or is short of threads or memory.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>

#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sumac/sumac.hpp>

#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

constexpr int n = 200'000;

/// Runs `body` in a new process, which must print `words`.
template <class Body>
void expect_prints(const char* words, const Body& body) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT((alarm(60), body(), std::_Exit(0)), testing::ExitedWithCode(0), words);
}

int threads_now() {
    return static_cast<int>(std::distance(std::filesystem::directory_iterator{"/proc/self/task"}, {}));
}

bool sums_right(Reducer<Cpu>& reducer, const std::vector<double>& x) {
    return sum(reducer, x).get() == triangle(n) && sum(reducer, x, Accuracy::exact).get() == triangle(n);
}

TEST(CpuThreadsDeathTest, AForkedChildHasThreadsOfItsOwnWhateverTheParentWasDoing) {
    expect_prints("^children 20$", [] {
        const auto x = counting(n);
        Reducer reducer{Cpu{3}};
        int good = sums_right(reducer, x) ? 0 : -1;
        const std::jthread busy{[&](const std::stop_token& stop) {
            for (Reducer own{Cpu{2}}; !stop.stop_requested();) sum(own, x);
        }};
        for (int child = 0; child < 20; ++child) {
            if (fork() == 0) {
                alarm(60);
                std::_Exit(sums_right(reducer, x) && threads_now() == 3 ? 0 : 1);
            }
            int status = -1;
            wait(&status);
            good += status == 0 && sums_right(reducer, x) ? 1 : 0;
        }
        std::fprintf(stderr, "children %d", good);
    });
}

TEST(CpuThreadsDeathTest, OpenMpsVariablesSetTheirNumber) {
    const auto count_with = [](const char* variable, const char* value, int threads) {
        return [=] {
            setenv(variable, value, 1);
            Reducer reducer{Cpu{threads}};
            const bool right = sums_right(reducer, counting(n));
            std::fprintf(stderr, "right %d, threads %d.", int{right}, threads_now());
        };
    };
    expect_prints("right 1, threads 5[.]", count_with("OMP_NUM_THREADS", "5,2", 0));
    expect_prints("right 1, threads 1[.]", count_with("OMP_NUM_THREADS", "1", 0));
    expect_prints("right 1, threads 3[.]", count_with("OMP_NUM_THREADS", "1", 3));
    expect_prints("right 1, threads 2[.]", count_with("OMP_THREAD_LIMIT", "2", 7));
}

TEST(CpuThreadsDeathTest, CallersOnManyThreadsShareOneSet) {
    expect_prints("right 6, threads 4[.]", [] {
        setenv("OMP_NUM_THREADS", "4", 1);
        const auto x = counting(n);
        std::atomic<int> right = 0;
        std::vector<std::jthread> callers(6);
        for (auto& caller : callers) {
            caller = std::jthread{[&] {
                Reducer reducer{Cpu{}};
                bool all = true;
                for (int i = 0; i < 20; ++i) all = all && sums_right(reducer, x);
                right += all ? 1 : 0;
            }};
        }
        callers.clear();
        // A thread that has been joined can stay listed for a moment.
        while (threads_now() > 4) std::this_thread::yield();
        std::fprintf(stderr, "right %d, threads %d.", right.load(), threads_now());
    });
}

TEST(CpuThreadsDeathTest, UnderACapOnMemoryACallTakesFewerThreadsOrIsOutOfMemory) {
    expect_prints("right 1, fewer 1, refused 1, then right 1", [] {
        const auto x = counting(n);
        const std::vector<int> keys(n);
        Reducer reducer{Cpu{24}};
        rlim_t pages = 0;
        std::ifstream{"/proc/self/statm"} >> pages;
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstacksize(&attributes, 8U << 20U);
        pthread_setattr_default_np(&attributes);
        const rlim_t bytes = (pages * sysconf(_SC_PAGESIZE)) + (30U << 20U);
        const rlimit cap{bytes, bytes};
        setrlimit(RLIMIT_AS, &cap);
        const bool right = sums_right(reducer, x);
        const bool refused = throws<OutOfMemory>("sumac::keyed_sums", [&] { keyed_sums(reducer, x, keys, 1 << 20); });
        std::fprintf(stderr, "right %d, fewer %d, refused %d, then right %d", int{right}, int{threads_now() < 24},
                     int{refused}, int{sums_right(reducer, x)});
    });
}

TEST(ShortOfHostMemory, NoCallThrowsABareBadAlloc) {
    const auto x = counting(20'000);
    const std::vector<int> keys(20'000);
    auto y = x;
    const Matrix<double> a{1, 1};
    for (long number = 0, failing = -1; allocations() > failing; ++number) {
        failing = allocations() + number;
        fail_allocation(failing);
        try {
            Reducer reducer{Cpu{2}};
            sum(reducer, x, Accuracy::exact).get();
            gram(reducer, columns_of(x.data(), 10, 2, 10)).get();
            block_axpy(reducer, a, x, list_of(y));
            keyed_sums(reducer, x, keys, 3).get();
            slice_sums(reducer, cuda::std::mdspan{x.data(), 100, 200}, 0).get();
            static_cast<void>(Buffer<double>{Cpu{2}, 1 << 19}.to_vector());
        } catch (const OutOfMemory&) {  // NOLINT(bugprone-empty-catch): any other exception fails the test.
        }
        fail_allocation(-1);
    }
    EXPECT_EQ(y, x);
}

}  // namespace
