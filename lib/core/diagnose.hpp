// The exception for a fault that a kernel has reported.
#pragma once

#include <exception>
#include <string_view>

#include <sumac/protocol/ledger.hpp>
#include <sumac/protocol/mailbox.hpp>

namespace sumac::detail {

/// Its message ends with `remark`.
std::exception_ptr diagnose(const Demand& demand, FaultReport report, std::string_view remark = {});

}  // namespace sumac::detail
