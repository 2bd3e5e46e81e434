// The table of Fortran's reducers and futures, and the calls by which the module makes, copies and frees them.
#include "bindings/fortran/handles.hpp"

#include <optional>
#include <unordered_map>
#include <utility>

#include "bindings/c/status.hpp"

namespace sumac::fortran {
namespace {

struct Table {
    struct Entry {
        const Handle* owner;
        Held held;
    };

    std::mutex mutex;
    std::unordered_map<Handle, Entry> entries;
    Handle last = 0;

    /// It is never destroyed, as Fortran finalises no variable at the end of a program.
    static Table& of_process() {
        static auto* const table = new Table;
        return *table;
    }
};

std::optional<Held> find(Handle handle) {
    Table& table = Table::of_process();
    const std::scoped_lock lock{table.mutex};
    const auto found = table.entries.find(handle);
    return found == table.entries.end() ? std::nullopt : std::optional{found->second.held};
}

template <class T>
std::shared_ptr<T> require(Handle handle, const char* name, const char* made) {
    const std::optional<Held> held = find(handle);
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

void hold(Handle* handle, Held held) {
    release(handle);
    Table& table = Table::of_process();
    const std::scoped_lock lock{table.mutex};
    table.entries.emplace(table.last + 1, Table::Entry{handle, std::move(held)});
    *handle = ++table.last;
}

void release(Handle* handle) noexcept {
    if (*handle == 0) return;
    Table& table = Table::of_process();
    // Ending a reducer waits for its work, so that happens after the lock is released.
    decltype(table.entries)::node_type ended;
    const std::scoped_lock lock{table.mutex};
    const auto found = table.entries.find(std::exchange(*handle, 0));
    if (found != table.entries.end() && found->second.owner == handle) ended = table.entries.extract(found);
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
    return c::guarded("", [&] {
        std::optional<Held> held = find(from);
        held ? hold(to, *std::move(held)) : release(to);
    });
}

void sumac_fortran_release(Handle* handle) {
    release(handle);
}

}  // extern "C"
}  // namespace sumac::fortran
