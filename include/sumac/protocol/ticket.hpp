// A claim on one call's result: the untyped part of a future.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <span>

namespace sumac::detail {

struct Slot;

class Ticket {
public:
    Ticket() = default;
    explicit Ticket(Slot* slot) noexcept : slot_{slot} {}

    [[nodiscard]] bool valid() const noexcept { return slot_ != nullptr; }
    [[nodiscard]] bool ready() const;
    [[nodiscard]] bool wait_for(std::chrono::duration<double> limit) const;

    /// Waits, then returns the results' bytes or throws the call's error.
    [[nodiscard]] std::span<const std::byte> results() const;

private:
    struct Drop {
        void operator()(Slot* slot) const noexcept;
    };

    std::unique_ptr<Slot, Drop> slot_;
};

}  // namespace sumac::detail
