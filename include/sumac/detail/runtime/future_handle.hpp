// The untyped part of a future.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

namespace sumac::detail {

struct SharedState;

/// Asks the system to back new memory of many MiB with huge pages. Faults in small ones take longer than filling them.
void prefer_huge_pages(void* memory, std::size_t bytes) noexcept;

class FutureHandle {
public:
    FutureHandle() = default;
    explicit FutureHandle(SharedState* state) noexcept : state_{state} {}

    [[nodiscard]] bool valid() const noexcept { return state_ != nullptr; }
    [[nodiscard]] SharedState* release() noexcept { return state_.release(); }
    [[nodiscard]] bool ready() const;
    [[nodiscard]] bool wait_for(std::chrono::duration<double> limit) const;

    /// Waits, then returns the results' bytes. It throws the call's error, or else one that no future has delivered.
    [[nodiscard]] std::span<const std::byte> results() const;

    /// For `Exchange`, which holds the reducer's lock and wants no other call's error.
    [[nodiscard]] SharedState& state() const;
    [[nodiscard]] std::span<const std::byte> own_results() const;

    /// The others are for a captured call. This one comes first, and makes its replays send their results.
    void subscribe() const;

    /// A handle on the results of a replay that has been queued.
    [[nodiscard]] FutureHandle replay(std::int64_t number) const;

    /// Waits for the held futures whose mailbox replay `number` will overwrite.
    void make_room_for(std::int64_t number) const;

    /// The newest replay whose results are all there, or 0, and their bytes, which last until the next call.
    [[nodiscard]] std::pair<std::int64_t, std::span<const std::byte>> latest() const;

private:
    struct Drop {
        void operator()(SharedState* state) const noexcept;
    };

    std::unique_ptr<SharedState, Drop> state_;
};

}  // namespace sumac::detail
