// A call in flight, with the Python objects that it needs.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <memory>
#include <span>
#include <vector>

#include <sumac/detail/base/from_bytes.hpp>

#include "bindings/python/shared_reducer.hpp"

namespace sumac::python {

struct CallState {
    std::shared_ptr<SharedReducer> reducer;
    std::vector<nb::object> keepers{};
    detail::FutureHandle handle{};
    std::span<const std::byte> results{};
    std::exception_ptr error{};
    std::atomic<bool> has_ended = false;

    /// Polls for up to `limit`, with the reducer's mutex, and returns whether the call has ended.
    bool poll(std::chrono::duration<double> limit);
};

/// If it is dropped early, the call's arrays live on until a later call finds that it has ended.
class Future {
public:
    explicit Future(std::unique_ptr<CallState> state) : state_{std::move(state)} {}
    Future(Future&&) = default;
    Future& operator=(Future&&) = delete;
    ~Future();

    /// Returns whether the call ended within so many seconds. A signal's handler may throw.
    [[nodiscard]] bool wait_for(double seconds) const;

    /// Waits, and then gives the bytes that went to the host, or throws the call's error.
    [[nodiscard]] std::span<const std::byte> results() const;

    template <class T>
    [[nodiscard]] T first() const {
        const std::span<const std::byte> bytes = results();
        if (bytes.size() < sizeof(T)) throw nb::value_error("sumac: the call has no such result");
        return detail::from_bytes<T>(bytes.data());
    }

private:
    std::unique_ptr<CallState> state_;
};

/// Lets go of the dropped calls that have ended: `all` of them, or those ahead of the first that has not.
void collect_dropped_calls(bool all = false);

void bind_futures(nb::module_& module);

}  // namespace sumac::python
