// Lends each call a team. No lock guards the teams, so a fork can come at any time.
#include "cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <new>
#include <optional>

#include <pthread.h>

#include <sumac/range.hpp>

#include "cpu/openmp.hpp"

namespace sumac::detail {
namespace {

struct PoolEntry {
    std::atomic<bool> lent{true};
    std::optional<ThreadTeam> team{std::in_place};
    PoolEntry* next = nullptr;
};

struct GiveBack {
    void operator()(PoolEntry* entry) const noexcept { entry->lent.store(false, std::memory_order_release); }
};

using Loan = std::unique_ptr<PoolEntry, GiveBack>;

// Entries are only ever added.
constinit std::atomic<PoolEntry*> first_entry{nullptr};
constinit std::atomic<bool> is_ending{false};

bool try_borrow(PoolEntry& entry) {
    return !entry.lent.load(std::memory_order_relaxed) && !entry.lent.exchange(true, std::memory_order_acquire);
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
            if (try_borrow(*entry)) entry->team.reset();
        }
    }
};

/// Null if there is none. Calls that name no count of threads share the teams that exist, since one fills the machine.
Loan borrow_team(bool may_add) noexcept {
    static const PoolLifetime lifetime;
    PoolEntry* first = first_entry.load(std::memory_order_acquire);
    for (PoolEntry* entry = first; entry != nullptr; entry = entry->next) {
        if (try_borrow(*entry)) return Loan{entry};
    }
    if (is_ending || (first != nullptr && !may_add)) return nullptr;
    auto* const entry = new (std::nothrow) PoolEntry;
    if (entry == nullptr) return nullptr;
    for (entry->next = first; !first_entry.compare_exchange_weak(entry->next, entry);) {
        if (entry->next != nullptr && !may_add) {
            delete entry;
            return nullptr;
        }
    }
    return Loan{entry};
}

}  // namespace

void require_threads(const char* call, Cpu backend) {
    require_within(call, "threads", backend.threads, 0, ThreadTeam::most_threads);
}

int most_shares(Cpu backend, std::int64_t pieces) noexcept {
    if (pieces <= 1 || ThreadTeam::is_in_job()) return 1;
    const int wanted = backend.threads != 0 ? backend.threads : default_threads();
    return static_cast<int>(std::min<std::int64_t>({pieces, wanted, thread_limit(), ThreadTeam::most_threads}));
}

int run_on_threads(Cpu backend, std::int64_t pieces, const ThreadTeam::Job& job) {
    const int wanted = most_shares(backend, pieces);
    if (const Loan loan = wanted > 1 ? borrow_team(backend.threads != 0) : nullptr) {
        ThreadTeam& team = *loan->team;  // NOLINT(bugprone-unchecked-optional-access): an ended one stays lent.
        team.grow(wanted);
        const int shares = std::min(wanted, team.threads());
        team.run(shares, job);
        return shares;
    }
    job(0, 1);
    return 1;
}

}  // namespace sumac::detail
