// Keeps the calling thread's stack of claims on shared memory.
#include <sumac/detail/cuda/shared_reservation.hpp>

#include <sumac/detail/runtime/exact_launch_params.hpp>
#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::detail {
namespace {

thread_local SharedClaim* innermost = nullptr;

}  // namespace

SharedClaim::SharedClaim(const char* call, std::size_t sums, std::optional<SharedBytes> limit)
    : outer_{innermost}, behind_{total()} {
    if (limit && limit->count < 0) {
        throw InvalidArgument{call, text("shared_limit is ", limit->count, "; it cannot be negative")};
    }
    if (sums != 0) columns_ = columns_within(sums, limit ? limit->count : default_shared_limit(behind_));
    bytes_ = static_cast<std::uint32_t>(shared_column_bytes(sums, columns_));
    innermost = this;
}

SharedClaim::~SharedClaim() {
    innermost = outer_;
}

std::uint32_t SharedClaim::total() noexcept {
    return innermost == nullptr ? 0 : innermost->behind_ + innermost->bytes_;
}

void SharedClaim::note_asked(std::uint32_t behind) noexcept {
    for (SharedClaim* claim = innermost; claim != nullptr; claim = claim->outer_) {
        claim->asked_ = claim->asked_ || claim->behind_ == behind;
    }
}

void SharedClaim::require_asked(const char* call) const {
    for (const SharedClaim* claim = this; claim != nullptr && bytes_ != 0; claim = claim->outer_) {
        if (claim->bytes_ == 0 || claim->asked_) continue;
        throw KernelError{call, text(claim == this ? "this arg" : "the arg of an enclosing launch", " has exact sums, ",
                                     "and its shared_bytes() was never called; add those ", claim->bytes_,
                                     " bytes to the kernel's dynamic shared memory")};
    }
}

}  // namespace sumac::detail
