// The table of Fortran's reducers and futures, and the calls by which the module makes, copies and frees them.
#include "bindings/fortran/handles.hpp"

#include <array>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>
#include <vector>

#include "bindings/c/status.hpp"

namespace sumac::fortran {
namespace {

/// Ending a reducer waits for its work, so whatever leaves the table is destroyed after the lock is released.
class Table {
public:
    /// It is never destroyed, as Fortran finalises no variable at the end of a program.
    static Table& of_process() {
        static auto* const table = new Table;
        return *table;
    }

    [[nodiscard]] std::optional<Held> find(Handle handle) {
        const std::scoped_lock lock{mutex_};
        const auto found = entries_.find(handle);
        return found == entries_.end() ? std::nullopt : std::optional{found->second.held};
    }

    /// It has no owner yet.
    Handle add(Held held) {
        const std::scoped_lock lock{mutex_};
        entries_.emplace(last_ + 1, Entry{std::move(held)});
        return ++last_;
    }

    void assign(Handle* variable, Handle handle) {
        std::vector<Entries::node_type> ended;
        const std::scoped_lock lock{mutex_};
        const auto entry = entries_.find(handle);
        if (entry != entries_.end() && owners_.emplace(variable, handle).second) ++entry->second.owners;
        // Any other owner at this address was never finalised, as a function's result is not once it has been moved.
        // Futures must not pile up for that. A reducer stays, since a copy may be all that its maker returned.
        for (auto next = owners_.lower_bound({variable, 0}); next != owners_.end() && next->first == variable;) {
            const Handle other = next++->second;
            if (other != handle && (other == *variable || !is_reducer(other))) ended.push_back(disown(variable, other));
        }
        *variable = handle;
    }

    void release(Handle* variable, bool ends_it) noexcept {
        Entries::node_type ended;
        const std::scoped_lock lock{mutex_};
        const Handle handle = std::exchange(*variable, 0);
        ended = disown(variable, handle);
        if (ends_it && !ended) ended = entries_.extract(handle);
    }

private:
    struct Entry {
        Held held;
        int owners = 0;
    };
    using Entries = std::unordered_map<Handle, Entry>;

    [[nodiscard]] bool is_reducer(Handle handle) const {
        const auto found = entries_.find(handle);
        return found != entries_.end() && std::holds_alternative<std::shared_ptr<SharedReducer>>(found->second.held);
    }

    /// Takes out the entry, if that was its last owner.
    Entries::node_type disown(const Handle* variable, Handle handle) {
        const auto found = entries_.find(handle);
        if (owners_.erase({variable, handle}) == 0 || found == entries_.end() || --found->second.owners != 0) return {};
        return entries_.extract(found);
    }

    std::mutex mutex_;
    Entries entries_;
    std::set<std::pair<const Handle*, Handle>> owners_;
    Handle last_ = 0;
};

template <class T>
std::shared_ptr<T> require(Handle handle, const char* name, const char* made) {
    const std::optional<Held> held = Table::of_process().find(handle);
    if (handle == 0) c::refuse("the ", name, " has been freed, or was never ", made);
    if (!held) c::refuse("the ", name, " is a copy of one that has been freed");
    return std::get<std::shared_ptr<T>>(*held);
}

}  // namespace

const std::shared_ptr<SharedReducer>& SharedReducer::of_this_thread() {
    thread_local const auto own = [] {
        auto made = std::make_unique<sumac_reducer>();
        made->used = &made->owned.emplace(Cpu{1}, ReducerOptions{Accuracy::exact}, nullptr);
        return std::make_shared<SharedReducer>(std::move(made), false);
    }();
    return own;
}

bool* SharedReducer::on_device(bool value) {
    if (truths_.size() == 0) {
        detail::Allocation made{get().any_backend(), 2, sizeof(bool)};
        made.write(std::array{false, true}.data(), 2, 0);
        truths_ = std::move(made);
    }
    return static_cast<bool*>(truths_.data()) + (value ? 1 : 0);
}

void hold(Handle* variable, Held held) {
    Table& table = Table::of_process();
    Handle added = table.add(std::move(held));
    try {
        table.assign(variable, added);
    } catch (...) {
        table.release(&added, true);
        throw;
    }
}

void release(Handle* variable) noexcept {
    if (*variable != 0) Table::of_process().release(variable, false);
}

std::shared_ptr<SharedReducer> reducer_of(Handle handle) {
    return require<SharedReducer>(handle, "reducer", "created");
}

std::shared_ptr<SharedFuture> future_of(Handle handle) {
    return require<SharedFuture>(handle, "future", "started");
}

extern "C" {

/// It takes over a reducer of the C API.
sumac_status sumac_fortran_hold_reducer(Handle* handle, sumac_reducer* made, bool has_stream) {
    std::unique_ptr<sumac_reducer> owned{made};
    return c::guarded("", [&] { hold(handle, std::make_shared<SharedReducer>(std::move(owned), has_stream)); });
}

sumac_status sumac_fortran_assign(Handle* to, Handle from) {
    return c::guarded("", [&] { Table::of_process().assign(to, from); });
}

void sumac_fortran_release(Handle* handle) {
    release(handle);
}

void sumac_fortran_free(Handle* handle) {
    Table::of_process().release(handle, true);
}

}  // extern "C"
}  // namespace sumac::fortran
