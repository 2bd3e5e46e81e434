// The handle on a result that may still be on its way.
#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/detail/runtime/future_handle.hpp>
#include <sumac/error.hpp>

namespace sumac {
namespace detail {

template <class T>
struct Decode {
    static T from(std::span<const std::byte> bytes) { return from_bytes<T>(bytes.data()); }
};

template <class T>
struct Decode<std::vector<T>> {
    static std::vector<T> from(std::span<const std::byte> bytes) {
        std::vector<T> results;
        results.reserve(bytes.size() / sizeof(T));
        if constexpr (alignof(T) <= alignof(std::max_align_t) && std::is_trivially_copy_assignable_v<T> &&
                      !std::is_same_v<T, bool>) {
            prefer_huge_pages(results.data(), bytes.size());
            // A longer copy would bypass the cache, in which each new page lies just after it has been zeroed.
            constexpr std::size_t at_once = (4095 / sizeof(T)) + 1;
            std::span rest{reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
            for (; rest.size() > at_once; rest = rest.subspan(at_once))
                results.insert(results.end(), rest.begin(), rest.begin() + at_once);
            results.insert(results.end(), rest.begin(), rest.end());
        } else {
            for (; !bytes.empty(); bytes = bytes.subspan(sizeof(T))) results.push_back(Decode<T>::from(bytes));
        }
        return results;
    }
};

template <>
struct Decode<void> {
    static void from(std::span<const std::byte> /*bytes*/) {}
};

}  // namespace detail

template <class T>
class Replays;

/// A call's result. It is move-only, may be dropped unread, and may outlive its reducer.
/// Waiting for it counts as using the reducer. Any thread may destroy it, or read it once it has been seen ready.
template <class T>
class Future {
public:
    /// An empty future, to assign to later.
    Future() = default;
    explicit Future(detail::FutureHandle handle, detail::Decode<T> decode = {}) noexcept
        : handle_{std::move(handle)}, decode_{decode} {}

    /// False if empty or moved from. The other members then throw `InvalidArgument`.
    [[nodiscard]] bool valid() const noexcept { return handle_.valid(); }

    /// Whether `get` would return or throw at once. It does not wait for the GPU.
    [[nodiscard]] bool ready() const { return handle_.ready(); }

    /// Polls until `ready`, or until `limit` has passed, and returns which.
    [[nodiscard]] bool wait_for(std::chrono::duration<double> limit) const { return handle_.wait_for(limit); }

    /// Polls until the result is there, and returns it or throws the call's error. It may be called again.
    /// If an earlier call that wrote to memory has failed with no future to say so, it throws that error, once.
    T get() const {  // NOLINT(modernize-use-nodiscard)
        return detail::allocating("Future", [&] { return decode_.from(handle_.results()); });
    }

private:
    friend class Replays<T>;

    detail::FutureHandle handle_;
    detail::Decode<T> decode_{};
};

namespace detail {

/// The future of a call with an `Into`.
template <bool AlsoToHost, class T>
using FutureIf = Future<std::conditional_t<AlsoToHost, T, void>>;

}  // namespace detail

}  // namespace sumac
