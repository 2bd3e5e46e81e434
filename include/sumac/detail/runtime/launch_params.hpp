// What one launch hands to its blocks: where to meet, and where to deliver.
#pragma once

#include <cstdint>

#include <sumac/completion.hpp>
#include <sumac/host_device.hpp>

namespace sumac::detail {

/// A counter or a mailbox entry: a launch's tag in the high half, and 32 bits of content in the low half.
using Word = std::uint64_t;

SUMAC_HOST_DEVICE constexpr Word tagged(std::uint32_t tag, std::uint32_t content) {
    return (Word{tag} << 32U) | content;
}

/// A block's joined value. The tag lets the last block see that it is this launch's.
template <class Value>
struct Partial {
    Value value;
    std::uint32_t tag;
};

struct LaunchParams {
    Word* counters;     // device memory, one for each reduction
    void* partials;     // device memory, `blocks` partials for each reduction
    void* mailbox;      // mapped memory; or, if the launch is `captured`, its `Subscription`
    void* destination;  // the caller's array for results that stay on the device, or null
    std::uint32_t tag;  // new for this launch, and never 0
    std::uint32_t blocks;
    std::uint32_t count;
    Completion completion;
    bool captured;
    bool writes_records;  // it mails records in place of results
    bool fences;          // whoever sees a result must see the launch's other writes too
};

}  // namespace sumac::detail
