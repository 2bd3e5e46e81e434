// A value that is worked out on first use, without the lock of a local static, which a fork could leave held.
#pragma once

#include <atomic>

namespace sumac::detail {

/// `find()`, remembered for each type of `Find`. Threads that come together may each call it.
template <class Find>
auto cached(const Find& find) noexcept {
    static constinit std::atomic<decltype(find())> value{};
    static constinit std::atomic<bool> is_known{false};
    if (!is_known.load(std::memory_order_acquire)) {
        value.store(find(), std::memory_order_relaxed);
        is_known.store(true, std::memory_order_release);
    }
    return value.load(std::memory_order_relaxed);
}

}  // namespace sumac::detail
