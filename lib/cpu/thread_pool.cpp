// Reserves a team of threads for each call, with no lock, so that a fork can come at any time.
#include "cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <climits>
#include <memory>
#include <new>
#include <optional>

#include <pthread.h>
#include <sumac/detail/base/array_view.hpp>

#include "cpu/openmp.hpp"

namespace sumac::detail {
namespace {

struct PoolEntry {
    std::atomic<int> reserved_for;  // the threads that its user wants, or 0 if it is free
    std::optional<ThreadTeam> team{std::in_place};
    PoolEntry* next = nullptr;
};

struct Release {
    void operator()(PoolEntry* entry) const noexcept { entry->reserved_for.store(0, std::memory_order_release); }
};

using Reservation = std::unique_ptr<PoolEntry, Release>;

// Entries are only ever added.
constinit std::atomic<PoolEntry*> first_entry{nullptr};
constinit std::atomic<bool> is_ending{false};

/// Returns 0 if it has reserved the team, and otherwise the threads for which another call has.
int try_reserve(PoolEntry& entry, int threads) {
    int other = entry.reserved_for.load(std::memory_order_relaxed);
    if (other == 0) entry.reserved_for.compare_exchange_strong(other, threads, std::memory_order_acquire);
    return other;
}

/// Ends the workers before the code that they run can be unloaded. Later calls run on their own thread.
struct PoolLifetime {
    PoolLifetime() noexcept {
        // A forked child has none of the workers, so it starts with no teams.
        pthread_atfork(nullptr, nullptr, [] { first_entry = nullptr; });
    }
    PoolLifetime(const PoolLifetime&) = delete;
    PoolLifetime& operator=(const PoolLifetime&) = delete;

    ~PoolLifetime() {
        is_ending = true;
        for (PoolEntry* entry = first_entry; entry != nullptr; entry = entry->next) {
            if (try_reserve(*entry, 1) == 0) entry->team.reset();
        }
    }
};

const PoolLifetime lifetime;

/// Null if there is none. It adds a team only if the reserved ones have fewer than `enough` threads.
Reservation reserve_team(int threads, int enough) noexcept {
    for (;;) {
        PoolEntry* first = first_entry.load(std::memory_order_acquire);
        int busy = 0;
        for (PoolEntry* entry = first; entry != nullptr; entry = entry->next) {
            const int other = try_reserve(*entry, threads);
            if (other == 0) return Reservation{entry};
            busy += other;
        }
        if (is_ending || busy >= enough) return nullptr;
        auto* const entry = new (std::nothrow) PoolEntry{.reserved_for = threads, .next = first};
        if (entry == nullptr || first_entry.compare_exchange_strong(first, entry)) return Reservation{entry};
        delete entry;
    }
}

}  // namespace

void require_threads(const char* call, Cpu backend) {
    require_within(call, "threads", backend.threads, 0, ThreadTeam::most_threads);
}

int shares_for(Cpu backend, std::int64_t pieces) noexcept {
    if (pieces <= 1 || ThreadTeam::is_in_job()) return 1;
    const int wanted = backend.threads != 0 ? backend.threads : default_threads();
    return static_cast<int>(std::min<std::int64_t>({pieces, wanted, thread_limit(), ThreadTeam::most_threads}));
}

int run_on_threads(Cpu backend, std::int64_t pieces, const ThreadTeam::Job& job) {
    const int shares = shares_for(backend, pieces);
    // While other calls fill the machine, one that names no count of threads works alone, and keeps asking.
    const int enough = backend.threads != 0 ? INT_MAX : shares;
    for (int done = 0; done < shares; ++done) {
        const int left = shares - done;
        if (const Reservation reservation = left > 1 ? reserve_team(shares, enough) : nullptr) {
            ThreadTeam& team =
                *reservation->team;  // NOLINT(bugprone-unchecked-optional-access): an ended one stays taken.
            team.grow(left);
            team.run(std::min(left, team.threads()), [&](int thread, int threads) {
                for (int share = done + thread; share < shares; share += threads) job(share, shares);
            });
            break;
        }
        job(done, shares);
    }
    return shares;
}

}  // namespace sumac::detail
