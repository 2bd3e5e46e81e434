// Keeps the calling thread's stack of reservations of shared memory.
#include <sumac/detail/cuda/shared_reservation.hpp>

#include <sumac/detail/runtime/launch_params.hpp>
#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::detail {
namespace {

thread_local SharedReservation* innermost = nullptr;

}  // namespace

SharedReservation::SharedReservation(const char* call, std::size_t sums, std::optional<SharedBytes> limit)
    : outer_{innermost}, behind_{total()} {
    if (limit && limit->count < 0) {
        throw InvalidArgument{call, text("shared_limit is ", limit->count, "; it cannot be negative")};
    }
    if (sums != 0) columns_ = columns_within(sums, limit ? limit->count : default_shared_limit(behind_));
    bytes_ = static_cast<std::uint32_t>(shared_column_bytes(sums, columns_));
    innermost = this;
}

SharedReservation::~SharedReservation() {
    innermost = outer_;
}

std::uint32_t SharedReservation::total() noexcept {
    return innermost == nullptr ? 0 : innermost->behind_ + innermost->bytes_;
}

void SharedReservation::note_asked(std::uint32_t behind) noexcept {
    for (SharedReservation* reservation = innermost; reservation != nullptr; reservation = reservation->outer_) {
        reservation->asked_ = reservation->asked_ || reservation->behind_ == behind;
    }
}

void SharedReservation::require_asked(const char* call) const {
    for (const SharedReservation* reservation = this; reservation != nullptr && bytes_ != 0;
         reservation = reservation->outer_) {
        if (reservation->bytes_ == 0 || reservation->asked_) continue;
        throw KernelError{call, text(reservation == this ? "this arg" : "the arg of an enclosing launch",
                                     " has exact sums, ", "and its shared_bytes() was never called; add those ",
                                     reservation->bytes_, " bytes to the kernel's dynamic shared memory")};
    }
}

}  // namespace sumac::detail
