// The fingerprint by which ranks check that they make the same call, and from which an error can name the other's.
#pragma once

#include <string>

#include <sumac/detail/runtime/erased_op.hpp>
#include <sumac/detail/runtime/message_header.hpp>

namespace sumac::detail {

/// A header with the fingerprint of `op`, and nothing else.
MessageHeader fingerprint_of(const ErasedOp& op);

/// Why the verdict on `total` is that the ranks are lost, for the rank whose header was `own`.
std::string describe_loss(const MessageHeader& own, const MessageHeader& total);

}  // namespace sumac::detail
