// What a ticket waits on: a launch of this rank's, or a collective.
#pragma once

#include <chrono>
#include <cstddef>
#include <exception>
#include <vector>

namespace sumac::detail {

using Clock = std::chrono::steady_clock;

/// Its owner reuses it once it has settled and its ticket is gone. A ticket that outlives the owner owns it.
struct Claim {
    bool held = false;
    bool settled = false;
    std::vector<std::byte> results;
    std::exception_ptr error;

    Claim() = default;
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    virtual ~Claim() = default;

    /// Settles it if the results are there. Returns whether it is settled.
    virtual bool look() = 0;

    /// `look`; and once it has been waited on for a while, asks whether it has failed.
    virtual bool poll(Clock::time_point now) = 0;

    /// Takes it back from a ticket that is going away.
    virtual void drop() noexcept = 0;

    /// Polls until it has settled, or until `limit` has passed, and returns which.
    bool wait(std::chrono::duration<double> limit = std::chrono::duration<double>::max());
};

/// Throws `InvalidArgument` if a ticket has no claim.
Claim& require_claim(Claim* claim);

}  // namespace sumac::detail
