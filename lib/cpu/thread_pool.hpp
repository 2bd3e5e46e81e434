// The process's teams of threads, which all CPU reducers share.
#pragma once

#include <cstdint>

#include <sumac/backend.hpp>

#include "cpu/thread_team.hpp"

namespace sumac::detail {

/// Throws `InvalidArgument` if the back end's count of threads is out of range.
void require_threads(const char* call, Cpu backend);

/// The shares into which `run_on_threads` cuts `pieces` pieces of work, on this thread and at this time.
int shares_for(Cpu backend, std::int64_t pieces) noexcept;

/// Calls `job(share, shares)` for each share, and returns how many there were. With too few threads, each takes
/// several.
int run_on_threads(Cpu backend, std::int64_t pieces, const ThreadTeam::Job& job);

}  // namespace sumac::detail
