// Divides the dynamic shared memory of a caller's kernel among its args with exact sums.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace sumac {

/// An amount of shared memory.
struct SharedBytes {
    std::int64_t count;

    template <std::integral T>
    explicit SharedBytes(T bytes) : count{static_cast<std::int64_t>(bytes)} {}
};

namespace detail {

/// One arg's part, for as long as its `launch` lasts. Launches nest on the calling thread's stack, whatever their
/// reducers, and each takes its bytes from the end of what the outer ones have left.
class SharedReservation {
public:
    /// Throws `InvalidArgument` for a negative limit. With no sums it reserves nothing.
    SharedReservation(const char* call, std::size_t sums, std::optional<SharedBytes> limit);
    SharedReservation(const SharedReservation&) = delete;
    SharedReservation& operator=(const SharedReservation&) = delete;
    ~SharedReservation();

    [[nodiscard]] std::uint32_t columns() const { return columns_; }

    /// The bytes of the outer reservations.
    [[nodiscard]] std::uint32_t behind() const { return behind_; }

    /// The bytes of all this thread's reservations.
    static std::uint32_t total() noexcept;

    /// Notes that the caller has asked for the size of the reservation whose `behind()` is `behind`.
    static void note_asked(std::uint32_t behind) noexcept;

    /// Throws `KernelError` unless that has happened for this one and the outer ones. A kernel with enough bytes of its
    /// own cannot tell that these were left out, and would have its columns overwritten.
    void require_asked(const char* call) const;

private:
    SharedReservation* outer_;
    std::uint32_t behind_;
    std::uint32_t columns_ = 0;
    std::uint32_t bytes_ = 0;
    bool asked_ = false;
};

}  // namespace detail
}  // namespace sumac
