// Reuses the shared states of futures, so that a warm call allocates nothing.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <list>
#include <memory>

#include "runtime/shared_state.hpp"

namespace sumac::detail {

/// States are kept apart by the size of their results, so that a small future never holds the memory of a large one.
inline std::size_t size_class_of(std::size_t bytes) {
    return std::bit_width(bytes >> 12U);
}

template <class State>
class StatePool;

/// The base of a `State`. It is always in one list: a list of the pool's, or one of pending states that its owner
/// keeps.
template <class State>
struct PooledState : SharedState {
    StatePool<State>* pool = nullptr;  // null once the pool is gone, and the handle owns the state
    std::list<State*>* list = nullptr;
    typename std::list<State*>::iterator node;  // which moves between lists without allocating
    std::size_t size_class = 0;

    void move_to(std::list<State*>& to, bool front = false) noexcept {
        to.splice(front ? to.begin() : to.end(), *list, node);
        list = &to;
    }

    /// Leaves it unsettled, at the end of `pending`.
    void begin_wait(std::list<State*>& pending) noexcept {
        settled.store(false, std::memory_order_relaxed);
        move_to(pending);
    }

    void settle() noexcept {
        settled.store(true, std::memory_order_release);
        pool->put_back(static_cast<State&>(*this));
    }

    void drop() noexcept override {
        held = false;
        if (pool == nullptr) {
            delete this;
        } else if (settled) {
            pool->put_back(static_cast<State&>(*this));
        }
    }

    /// Called when it has settled and has no handle, just before it becomes idle.
    virtual void retire() noexcept {}

private:
    PooledState() = default;
    friend State;
};

/// All its members need the reducer's lock.
template <class State>
class StatePool {
public:
    static constexpr std::size_t size_classes = 128;

    std::shared_ptr<ReducerLock> lock;
    std::shared_ptr<UnreadErrors> unread;
    std::list<State*> held;  // being launched, or settled and still held by a handle

    [[nodiscard]] bool has_idle(std::size_t size_class) const { return !idle_[size_class].empty(); }

    /// A settled state with no error, for the caller to give to a `FutureHandle`.
    State& take(std::size_t size_class = 0) {
        std::list<State*>& idle = idle_[size_class];
        if (idle.empty()) {
            auto made = std::make_unique<State>();
            made->pool = this;
            made->size_class = size_class;
            made->lock = lock;
            made->unread = unread;
            made->list = &idle;
            made->node = idle.insert(idle.begin(), made.get());
            static_cast<void>(made.release());
        }
        State& state = *idle.front();
        state.move_to(held);
        state.held = true;
        state.error = nullptr;
        state.error_read.store(false, std::memory_order_relaxed);
        state.serial = 0;
        state.settled.store(true, std::memory_order_relaxed);
        return state;
    }

    void put_back(State& state) noexcept {
        if (!state.held) state.retire();
        state.move_to(state.held ? held : idle_[state.size_class], true);
    }

    /// Once none is pending: calls `visit` with each state, and then frees it or leaves it to its handle.
    template <class Visit>
    void close(const Visit& visit) noexcept {
        const auto detach = [&](const std::list<State*>& states) {
            for (State* const state : states) {
                visit(*state);
                state->pool = nullptr;
                if (!state->held) delete state;
            }
        };
        detach(held);
        for (const auto& idle : idle_) detach(idle);
    }

private:
    std::array<std::list<State*>, size_classes> idle_;
};

}  // namespace sumac::detail
