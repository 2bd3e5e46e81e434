// What lies behind the opaque handles of the C API.
#pragma once

#include <memory>
#include <optional>

#include <sumac/c/reducer.h>
#include <sumac/buffer.hpp>
#include <sumac/reducer.hpp>

// NOLINTBEGIN(readability-identifier-naming)
struct sumac_reducer {
    std::optional<sumac::detail::AnyReducer> owned;
    sumac::detail::AnyReducer* used = nullptr;
    std::unique_ptr<sumac_reducer> local;  // null in that one itself, which owns no reducer
};

struct sumac_buffer {
    sumac::detail::Allocation allocation;
    sumac_type type;
};
// NOLINTEND(readability-identifier-naming)

namespace sumac::c {

/// The reducer without its communicator, or null for null.
inline sumac_reducer* local_of(sumac_reducer* reducer) noexcept {
    return reducer != nullptr && reducer->local ? reducer->local.get() : reducer;
}

/// The whole of a C function that makes a reducer. `communicator` may return null.
sumac_status create_reducer(const char* function, const sumac_reducer_options* options, sumac_reducer** reducer,
                            detail::FunctionRef<std::shared_ptr<Communicator>()> communicator) noexcept;

}  // namespace sumac::c
