// Worker threads that help one calling thread at a time.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <memory>
#include <thread>
#include <vector>

#include <sumac/detail/base/function_ref.hpp>

namespace sumac::detail {

/// A job has one share for each thread. Share k is offered to worker k, whose cache may still hold its data. The caller
/// does share 0, and then any that no worker has claimed, so it waits only for work that has begun.
class ThreadTeam {
public:
    using Job = FunctionRef<void(int share, int shares)>;
    static constexpr int most_threads = 1024;

    ThreadTeam() = default;
    ThreadTeam(const ThreadTeam&) = delete;
    ThreadTeam& operator=(const ThreadTeam&) = delete;
    ~ThreadTeam();

    /// With the caller.
    [[nodiscard]] int threads() const { return static_cast<int>(workers_.size()) + 1; }

    /// Starts workers until there are `wanted` threads, or the system refuses one.
    void grow(int wanted) noexcept;

    /// Runs the `shares` shares of `job`, which are at most `threads()`, and then passes on one of their exceptions.
    void run(int shares, const Job& job);

    /// Whether the calling thread is in a share of any team's job.
    static bool is_in_job() noexcept;

private:
    // Two cache lines, since processors fetch them in pairs.
    static constexpr std::size_t apart = 128;

    struct alignas(apart) Worker {
        /// Twice the number of the last job in which this worker's share was claimed, plus 1 once it is done.
        std::atomic<std::uint64_t> progress{0};
        std::thread thread;
    };

    void choose_wait(std::chrono::steady_clock::time_point start, int left_over, int shares) noexcept;
    void post(int shares) noexcept;
    void wake(std::uint32_t bits) noexcept;
    void work(Worker& self, int share) noexcept;
    std::uint64_t await_job(int share, std::uint64_t last) noexcept;
    bool try_share(Worker& worker, int share, std::uint64_t posted) noexcept;
    void run_share(int share, int shares) noexcept;
    void await_share(const Worker& worker, std::uint64_t done) noexcept;

    /// The newest job's number, above its count of shares.
    alignas(apart) std::atomic<std::uint64_t> posted_{0};
    const Job* job_ = nullptr;
    std::atomic<bool> ending_{false};
    std::atomic<bool> yields_{true};  // whether idle workers yield for a while, or sleep at once

    alignas(apart) std::atomic<std::uint32_t> sleeping_workers_{0};  // a bit for each, and the last for all the rest
    std::atomic<std::uint32_t> sleeping_caller_{0};
    std::atomic<bool> failed_{false};
    std::exception_ptr failure_;
    std::vector<std::unique_ptr<Worker>> workers_;
    std::chrono::steady_clock::time_point next_try_{};
    std::chrono::steady_clock::time_point sleep_until_{};
    std::int64_t starved_jobs_ = 0;  // in a row, for which most workers came too late
};

}  // namespace sumac::detail
