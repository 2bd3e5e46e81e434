// What every call on a reducer does around its work.
#pragma once

#include <sumac/detail/base/profile.hpp>
#include <sumac/detail/runtime/launch_queue.hpp>
#include <sumac/error.hpp>

namespace sumac::detail {

/// Returns `body()`, with the reducer held by this thread and its CUDA context current.
template <class Context, class Body>
decltype(auto) run_call(Context& context, const char* call, const Body& body) {
    return allocating(call, [&]() -> decltype(auto) {
        const ProfiledCall profiled{call};
        const LaunchQueue::Use use{context.queue(), call};
        [[maybe_unused]] const auto current = context.make_current();
        return body();
    });
}

}  // namespace sumac::detail
