// A caller that has OpenMP threads of its own.
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include <omp.h>
#include <sched.h>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/data.hpp"

namespace {

using namespace sumac;

constexpr int n = 200'000;

std::vector<int> thread_ids() {
    std::vector<int> ids;
    for (const auto& task : std::filesystem::directory_iterator{"/proc/self/task"}) {
        ids.push_back(std::stoi(task.path().filename()));
    }
    return ids;
}

void sum_in_a_region() {
    const auto x = counting(n);
    omp_set_max_active_levels(2);
    int right = 0;
#pragma omp parallel num_threads(3) reduction(+ : right) default(none) shared(x)
    {
        Reducer reducer{Cpu{4}};
        right += sum(reducer, x).get() == triangle(n) ? 1 : 0;
    }
    std::fprintf(stderr, "right %d, threads %zu.", right, thread_ids().size());
    std::_Exit(0);
}

void sum_on_bound_threads() {
    omp_set_num_threads(3);
    Reducer reducer{Cpu{}};
    const bool right = sum(reducer, counting(n)).get() == triangle(n);
    int unbound = 0;
    for (const int id : thread_ids()) {
        cpu_set_t cores;
        sched_getaffinity(id, sizeof(cores), &cores);
        unbound += id != getpid() && CPU_COUNT(&cores) == omp_get_num_places() ? 1 : 0;
    }
    std::fprintf(stderr, "right %d, workers on every place %d.", int{right}, unbound);
    std::_Exit(0);
}

TEST(OpenMpDeathTest, ACallInAParallelRegionStartsNoThread) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(sum_in_a_region(), testing::ExitedWithCode(0), "right 3, threads 3[.]");
}

TEST(OpenMpDeathTest, TheWorkersFollowItsCountAndAreNotBoundToTheCallersCore) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    setenv("OMP_PLACES", "threads", 1);
    setenv("OMP_PROC_BIND", "true", 1);
    EXPECT_EXIT(sum_on_bound_threads(), testing::ExitedWithCode(0), "right 1, workers on every place 2[.]");
}

}  // namespace
