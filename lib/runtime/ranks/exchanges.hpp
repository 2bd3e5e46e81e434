// The two kinds of `Exchange`.
#pragma once

#include <memory>

#include <sumac/detail/runtime/exchange.hpp>

namespace sumac::detail {

/// For a channel whose collectives run on the host.
std::unique_ptr<Exchange> make_host_exchange(std::unique_ptr<Channel> channel, Exchange::Seconds deadline);

/// For a `StreamChannel`.
std::unique_ptr<Exchange> make_stream_exchange(std::unique_ptr<Channel> channel, Exchange::Seconds deadline);

}  // namespace sumac::detail
