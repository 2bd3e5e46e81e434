// What Fortran's reducers and futures refer to.
//
// A Fortran variable holds a number, since the language copies variables in ways that no procedure sees. An owner is
// known by its address, so such a copy owns nothing. Nothing is freed twice, and a use after the end is an error.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <variant>

#include <sumac/detail/runtime/future_handle.hpp>

#include "bindings/c/handles.hpp"
#include "bindings/fortran/results.hpp"

namespace sumac::fortran {

class SharedReducer {
public:
    SharedReducer(std::unique_ptr<sumac_reducer> made, bool has_stream)
        : reducer_{std::move(made)}, has_stream_{has_stream} {}

    /// That of the calls that name none: it is exact, and works on the calling thread alone.
    static const std::shared_ptr<SharedReducer>& of_this_thread();

    [[nodiscard]] detail::AnyReducer& get() const { return *reducer_->used; }
    [[nodiscard]] bool has_stream() const { return has_stream_; }

    /// Makes threads take turns. Over ranks it does not, as each rank's turns could come in another order. The reducer
    /// refuses a second thread then.
    [[nodiscard]] std::unique_lock<std::mutex> lock() {
        return get().exchange() == nullptr ? std::unique_lock{mutex_} : std::unique_lock<std::mutex>{};
    }

    /// An address at which the GPU reads `value`.
    [[nodiscard]] bool* on_device(bool value);

private:
    std::unique_ptr<sumac_reducer> reducer_;
    detail::Allocation truths_;
    bool has_stream_;
    std::mutex mutex_;
};

struct SharedFuture {
    std::shared_ptr<SharedReducer> reducer;
    detail::FutureHandle handle;
    Results results;
};

using Held = std::variant<std::shared_ptr<SharedReducer>, std::shared_ptr<SharedFuture>>;

/// The number in a Fortran variable, which is 0 at first.
using Handle = std::int64_t;

/// Makes `variable` an owner of `held`, in place of what it had.
void hold(Handle* variable, Held held);

/// Leaves `variable` 0. What it had ends, if it was the last owner.
void release(Handle* variable) noexcept;

/// Each throws `InvalidArgument` if it refers to nothing.
std::shared_ptr<SharedReducer> reducer_of(Handle handle);
std::shared_ptr<SharedFuture> future_of(Handle handle);

}  // namespace sumac::fortran
