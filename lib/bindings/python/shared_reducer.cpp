// Makes, lends and retires the reducers behind Python's calls.
#include "bindings/python/shared_reducer.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>
#include <vector>

namespace sumac::python {
namespace {

/// Each keeps the workspace of its largest call, and a program may use any number of streams in turn.
constexpr std::ptrdiff_t most_idle = 16;

using Pool = std::vector<std::shared_ptr<SharedReducer>>;

/// The most recently used come first. It is never destroyed, since that would happen after Python has shut down.
Pool& pool() {
    static Pool& reducers = *new Pool;
    if (!reducers.empty() && reducers.front()->is_inherited()) reducers.clear();
    return reducers;
}

void destroy(SharedReducer* shared) {
    // A thread that the fork left behind may have been in the middle of a call.
    if (!shared->is_inherited()) without_gil([&] { delete shared; });
}

}  // namespace

std::shared_ptr<SharedReducer> SharedReducer::make(Place place, int threads, const ReducerOptions& options) {
    detail::AnyBackend backend = Cpu{threads};
    if (place.is_gpu()) backend = Cuda{place.cuda_stream(), place.device};
    const auto on_heap = [](detail::AnyReducer&& local) {
        return std::make_shared<detail::AnyReducer>(std::move(local));
    };
    SharedReducer* made = nullptr;
    without_gil([&] { made = new SharedReducer{place, threads, {backend, options, on_heap}}; });
    return {made, destroy};
}

void SharedReducer::use(detail::FunctionRef<void()> body, bool waits) {
    if (is_inherited())
        throw std::runtime_error{"sumac: a forked process cannot use the GPU or the ranks of its parent"};
    ++users;
    try {
        without_gil([&] {
            const auto lock = waits ? std::unique_lock{mutex} : std::unique_lock{mutex, std::try_to_lock};
            if (lock) body();
        });
    } catch (...) {
        --users;
        throw;
    }
    --users;
}

std::shared_ptr<SharedReducer> local_reducer(Place place, int threads) {
    Pool& reducers = pool();
    if (place.is_gpu()) threads = 0;
    const auto found = std::ranges::find_if(reducers, [&](const auto& each) {
        return each->users == 0 && each->place == place && each->threads == threads;
    });
    if (found != reducers.end()) {
        std::rotate(reducers.begin(), found, found + 1);
        return reducers.front();
    }

    // Making or destroying a reducer lets other threads change the pool.
    const auto is_idle = [](const auto& each) { return each->users == 0; };
    if (std::ranges::count_if(reducers, is_idle) >= most_idle) {
        const auto oldest = std::ranges::find_if(reducers.rbegin(), reducers.rend(), is_idle).base() - 1;
        const std::shared_ptr retired = std::move(*oldest);
        reducers.erase(oldest);
    }
    std::shared_ptr made = SharedReducer::make(place, threads);
    reducers.insert(reducers.begin(), made);
    return made;
}

void empty_pool() {
    const Pool retired = std::exchange(pool(), {});
}

}  // namespace sumac::python
