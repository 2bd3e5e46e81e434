// Turns exceptions into statuses and messages.
#pragma once

#include <sumac/c/status.h>
#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::c {

/// In a handler: keeps the exception's message under the name of `call`, and returns its status.
sumac_status report(const char* call) noexcept;

/// Runs the body of the C function `call`.
template <class Body>
sumac_status guarded(const char* call, const Body& body) noexcept {
    try {
        body();
        return SUMAC_SUCCESS;
    } catch (...) {
        return report(call);
    }
}

/// Throws `InvalidArgument`. `report` supplies the call's name.
template <class... Pieces>
[[noreturn]] void refuse(const Pieces&... cause) {
    throw InvalidArgument{"", detail::text(cause...)};
}

/// What a pointer argument points to. Null is refused.
template <class T>
T& required(const char* name, T* pointer) {
    if (pointer == nullptr) refuse(name, " is a null pointer");
    return *pointer;
}

/// The options, or the defaults for null.
template <class Options>
Options or_defaults(const Options* options) {
    if (options == nullptr) return {};
    for (const auto word : options->reserved) {
        if (word != 0) refuse("the reserved members of a struct must be zero");
    }
    return *options;
}

}  // namespace sumac::c
