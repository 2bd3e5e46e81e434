// Hands a job's shares to the workers, and lets idle threads spin, then yield, then sleep.
#include "cpu/thread_team.hpp"

#include <algorithm>
#include <climits>
#include <utility>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cpu/openmp.hpp"

namespace sumac::detail {
namespace {

using Clock = std::chrono::steady_clock;

constexpr unsigned share_bits = 16;
constexpr std::chrono::microseconds spin_time{4};
constexpr std::chrono::microseconds worker_yield_time{10'000};
constexpr std::chrono::microseconds caller_yield_time{200};
constexpr std::chrono::microseconds worth_a_wake{100};
constexpr std::chrono::milliseconds starved_time{250};
constexpr std::chrono::seconds retry_time{1};

thread_local bool in_job = false;

std::uint64_t number_of(std::uint64_t posted) {
    return posted >> share_bits;
}

int shares_of(std::uint64_t posted) {
    return static_cast<int>(posted % (1U << share_bits));
}

std::uint32_t sleep_bit(int share) {
    return 1U << std::min(share - 1, 31);
}

void futex(std::atomic<std::uint32_t>& word, int operation, std::uint32_t value, std::uint32_t bits) {
    syscall(SYS_futex, &word, operation | FUTEX_PRIVATE_FLAG, value, nullptr, nullptr, bits);
}

/// Polls `is_ready` for up to `limit`, and returns its last answer. All but the start of that leaves the core to any
/// other thread that can use it.
template <class Ready>
bool poll(Clock::duration limit, const Ready& is_ready) {
    if (is_ready()) return true;
    const Clock::time_point start = Clock::now();
    for (Clock::duration waited{}; waited < limit; waited = Clock::now() - start) {
        if (waited > spin_time) std::this_thread::yield();
        for (int look = 0; look < 8; ++look) {
            if (is_ready()) return true;
#ifdef __x86_64__
            __builtin_ia32_pause();
#elif defined(__aarch64__)
            asm volatile("yield");
#endif
        }
    }
    return false;
}

}  // namespace

ThreadTeam::~ThreadTeam() {
    ending_.store(true);
    post(threads());
    for (const auto& worker : workers_) worker->thread.join();
}

bool ThreadTeam::is_in_job() noexcept {
    return in_job;
}

void ThreadTeam::grow(int wanted) noexcept {
    if (threads() >= wanted || Clock::now() < next_try_) return;
    try {
        workers_.reserve(wanted);
        while (threads() < wanted) {
            auto worker = std::make_unique<Worker>();
            worker->thread = std::thread{&ThreadTeam::work, this, std::ref(*worker), threads()};
            spread_over_openmp_places(worker->thread);
            workers_.push_back(std::move(worker));
        }
    } catch (const std::exception&) {
        // A refusal costs more than a short call does.
        next_try_ = Clock::now() + retry_time;
    }
}

void ThreadTeam::run(int shares, const Job& job) {
    job_ = &job;
    post(shares);
    const Clock::time_point start = Clock::now();
    const std::uint64_t posted = posted_.load(std::memory_order_relaxed);
    run_share(0, shares);
    // Each is in another core's cache, and the loads below would wait for them one by one.
    for (int share = 1; share < shares; ++share) __builtin_prefetch(workers_[share - 1].get());
    int left_over = 0;
    for (int share = shares - 1; share > 0; --share)
        left_over += try_share(*workers_[share - 1], share, posted) ? 1 : 0;
    for (int share = 1; share < shares; ++share) await_share(*workers_[share - 1], (2 * number_of(posted)) + 1);
    choose_wait(start, left_over, shares);
    if (!failed_.load(std::memory_order_relaxed)) return;
    failed_.store(false, std::memory_order_relaxed);
    std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadTeam::choose_wait(Clock::time_point start, int left_over, int shares) noexcept {
    // A worker that yields to a thread that spins, as OpenMP's do, stays off its core. One that is woken gets it
    // sooner.
    const bool starved = start >= sleep_until_ && 2 * left_over >= shares && Clock::now() - start > worth_a_wake;
    starved_jobs_ = starved ? starved_jobs_ + 1 : 0;
    if (starved_jobs_ >= 3) sleep_until_ = start + starved_time;
    const bool yields = start >= sleep_until_;
    if (yields != yields_.load(std::memory_order_relaxed)) yields_.store(yields, std::memory_order_relaxed);
}

void ThreadTeam::post(int shares) noexcept {
    // Each side writes its own word and then reads the other's, so a worker sees the job or is seen to sleep.
    posted_.store(((number_of(posted_.load(std::memory_order_relaxed)) + 1) << share_bits) + shares);
    const std::uint32_t needed = shares > 1 ? (2 * sleep_bit(shares - 1)) - 1 : 0;
    if ((sleeping_workers_.load() & needed) != 0) wake(needed);
}

void ThreadTeam::wake(std::uint32_t bits) noexcept {
    sleeping_workers_.fetch_and(~bits);
    futex(sleeping_workers_, FUTEX_WAKE_BITSET, INT_MAX, bits);
}

void ThreadTeam::work(Worker& self, int share) noexcept {
    for (std::uint64_t posted = 0; !ending_.load();) {
        posted = await_job(share, posted);
        if (!ending_.load()) try_share(self, share, posted);
    }
}

std::uint64_t ThreadTeam::await_job(int share, std::uint64_t last) noexcept {
    std::uint64_t posted = 0;
    const auto has_share = [&] {
        posted = posted_.load();
        return posted != last && share < shares_of(posted);
    };
    while (!poll(yields_.load(std::memory_order_relaxed) ? worker_yield_time : spin_time, has_share)) {
        const std::uint32_t sleeping = sleeping_workers_.fetch_or(sleep_bit(share)) | sleep_bit(share);
        if (has_share()) {
            // Another worker with this bit may take it for its own, and miss the job.
            wake(sleep_bit(share));
            break;
        }
        futex(sleeping_workers_, FUTEX_WAIT_BITSET, sleeping, sleep_bit(share));
    }
    return posted;
}

bool ThreadTeam::try_share(Worker& worker, int share, std::uint64_t posted) noexcept {
    // A job ends only when all its shares are claimed, so whoever wins the claim knows that `job_` is still that one.
    const std::uint64_t claimed = 2 * number_of(posted);
    std::uint64_t before = worker.progress.load(std::memory_order_relaxed);
    if (before >= claimed || !worker.progress.compare_exchange_strong(before, claimed)) return false;
    run_share(share, shares_of(posted));
    worker.progress.store(claimed + 1);
    if (sleeping_caller_.load() != 0 && sleeping_caller_.exchange(0) != 0) {
        futex(sleeping_caller_, FUTEX_WAKE_BITSET, 1, FUTEX_BITSET_MATCH_ANY);
    }
    return true;
}

void ThreadTeam::run_share(int share, int shares) noexcept {
    in_job = true;
    try {
        (*job_)(share, shares);
    } catch (...) {
        if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    in_job = false;
}

void ThreadTeam::await_share(const Worker& worker, std::uint64_t done) noexcept {
    const auto is_done = [&] { return worker.progress.load() == done; };
    if (poll(caller_yield_time, is_done)) return;
    for (sleeping_caller_.store(1); !is_done(); sleeping_caller_.store(1)) {
        futex(sleeping_caller_, FUTEX_WAIT_BITSET, 1, FUTEX_BITSET_MATCH_ANY);
    }
    sleeping_caller_.store(0);
}

}  // namespace sumac::detail
