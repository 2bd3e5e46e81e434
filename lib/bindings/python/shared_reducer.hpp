// Reducers that any Python thread may use, and the pool of them that serves all local calls.
#pragma once

#include <memory>
#include <mutex>

#include <sumac/reducer.hpp>

#include "bindings/python/array.hpp"

namespace sumac::python {

/// A thread takes `mutex` only without the GIL, or without waiting, and never takes the GIL while it has `mutex`.
/// The GIL covers the other members, and the last owner lets go under it.
struct SharedReducer {
    Place place;
    int threads;
    detail::AnyReducer reducer;
    std::mutex mutex{};
    int users = 0;  // the threads that have `mutex` or are about to
    int made_at_depth = fork_depth();

    static std::shared_ptr<SharedReducer> make(Place place, int threads, const ReducerOptions& options = {});

    [[nodiscard]] bool is_inherited() const { return made_at_depth != fork_depth(); }

    /// Runs `body` with the reducer to itself, and the GIL released. Throws `RuntimeError` in a forked child.
    /// Unless it `waits`, it does nothing while another thread has the reducer.
    void use(detail::FunctionRef<void()> body, bool waits = true);
};

/// One that no thread is using, for a place and a number of threads.
std::shared_ptr<SharedReducer> local_reducer(Place place, int threads);

/// Takes all the reducers out of the pool. Each is destroyed once its calls have ended.
void empty_pool();

}  // namespace sumac::python
