// What lies behind the opaque handles of the C API.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include <sumac/c/reducer.h>
#include <sumac/buffer.hpp>
#include <sumac/reducer.hpp>

// NOLINTBEGIN(readability-identifier-naming)
struct sumac_future {
    /// Any thread may free a future.
    struct Spares {
        std::mutex mutex;
        std::vector<std::unique_ptr<sumac_future>> futures;
    };

    sumac::detail::FutureHandle handle;
    const char* call = nullptr;
    std::weak_ptr<Spares> spares;  // freed futures go back here, so that a warm call allocates nothing
};

struct sumac_reducer {
    std::optional<sumac::detail::AnyReducer> owned;
    sumac::detail::AnyReducer* used = nullptr;
    std::shared_ptr<sumac_future::Spares> spares = std::make_shared<sumac_future::Spares>();
    std::unique_ptr<sumac_reducer> local;  // once it is asked for; it owns no reducer
};

struct sumac_buffer {
    sumac::detail::Allocation allocation;
    sumac_type type;
};
// NOLINTEND(readability-identifier-naming)

namespace sumac::c {

/// Throws `InvalidArgument` if the options are bad. The communicator may be null.
std::unique_ptr<sumac_reducer> new_reducer(const sumac_reducer_options& options,
                                           std::shared_ptr<Communicator> communicator);

/// A spare future of the reducer's, or a new one.
std::unique_ptr<sumac_future> new_future(sumac_reducer& reducer);

}  // namespace sumac::c
