// Keeps memory for the rest of the process, since a collective that was abandoned may yet write to it.
#pragma once

#include <atomic>
#include <memory>
#include <utility>

namespace sumac::detail {

inline void keep_for_ever(std::shared_ptr<const void> memory) noexcept {
    struct Kept {
        std::shared_ptr<const void> memory;
        Kept* next;
    };
    static std::atomic<Kept*> newest = nullptr;
    auto* const kept = new Kept{std::move(memory), nullptr};  // NOLINT(bugprone-unhandled-exception-at-new)
    kept->next = newest.exchange(kept);
}

}  // namespace sumac::detail
