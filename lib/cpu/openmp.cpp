// Asks the program's OpenMP runtime if it has one, and otherwise reads the same variables.
#include "cpu/openmp.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdlib>

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "base/cached.hpp"

// Each is null in a program with no OpenMP.
extern "C" {
[[gnu::weak]] int omp_get_max_threads();
[[gnu::weak]] int omp_in_parallel();
[[gnu::weak]] int omp_get_num_places();
[[gnu::weak]] int omp_get_place_num_procs(int place);
[[gnu::weak]] void omp_get_place_proc_ids(int place, int* processors);
}

namespace sumac::detail {
namespace {

/// The first number of a variable such as `8` or `8,2`, or `otherwise` if that is not positive.
int setting(const char* variable, int otherwise) {
    const char* const value = std::getenv(variable);
    const long number = value != nullptr ? std::strtol(value, nullptr, 10) : 0;
    return number > 0 ? static_cast<int>(std::min<long>(number, INT_MAX)) : otherwise;
}

int usable_cores() {
    cpu_set_t cores;
    if (sched_getaffinity(getpid(), sizeof(cores), &cores) == 0) return CPU_COUNT(&cores);
    return std::max(static_cast<int>(std::thread::hardware_concurrency()), 1);
}

}  // namespace

int default_threads() noexcept {
    if (omp_get_max_threads != nullptr) return omp_get_max_threads();
    return cached([] { return setting("OMP_NUM_THREADS", usable_cores()); });
}

int thread_limit() noexcept {
    const int limit = cached([] { return setting("OMP_THREAD_LIMIT", INT_MAX); });
    return omp_in_parallel != nullptr && omp_in_parallel() != 0 ? 1 : limit;
}

void spread_over_openmp_places(std::thread& thread) noexcept {
    if (omp_get_num_places == nullptr) return;
    cpu_set_t cores;
    CPU_ZERO(&cores);
    std::array<int, CPU_SETSIZE> processors{};
    for (int place = 0; place < omp_get_num_places(); ++place) {
        const int count = omp_get_place_num_procs(place);
        if (count > CPU_SETSIZE) continue;
        omp_get_place_proc_ids(place, processors.data());
        for (int k = 0; k < count; ++k) CPU_SET(processors[k], &cores);
    }
    if (CPU_COUNT(&cores) != 0) pthread_setaffinity_np(thread.native_handle(), sizeof(cores), &cores);
}

}  // namespace sumac::detail
