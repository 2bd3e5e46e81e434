// The exception for a fault that a kernel has reported.
#pragma once

#include <exception>
#include <string_view>

#include <sumac/detail/runtime/launch_queue.hpp>

#include "runtime/mailbox_reader.hpp"

namespace sumac::detail {

/// Its message ends with `remark`.
std::exception_ptr diagnose(const LaunchRequest& request, FaultReport report, std::string_view remark = {});

}  // namespace sumac::detail
