// Tests a collective on the host against its deadline.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <thread>

#include <sumac/communicator.hpp>

#include "runtime/ranks/status.hpp"

namespace sumac::detail {

/// Returns whether the collective has ended. If it is overdue instead, the ranks are lost.
inline bool test_collective(Channel& channel, std::size_t request, Clock::time_point posted_at,
                            std::chrono::duration<double> deadline, RankStatus& status) {
    if (channel.test(request)) return true;
    const Clock::time_point now = Clock::now();
    if (now - posted_at <= deadline) return false;
    // It may be this rank that was away, and a transport can need many tests to take in what came meanwhile.
    const auto grace = std::min(deadline / 4, std::chrono::duration<double>{1});
    for (bool is_last = false; !is_last; std::this_thread::yield()) {
        is_last = Clock::now() - now > grace;
        if (channel.test(request)) return true;
    }
    status.lose_to_silence(deadline);
    return false;
}

}  // namespace sumac::detail
