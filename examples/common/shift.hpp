// The messages of a halo exchange.
#pragma once

#include <cstddef>
#include <span>

namespace program {

/// The rank beyond the edge of a domain that is not periodic.
inline constexpr int nobody = -1;

/// One message out and one in, as in `MPI_Sendrecv`. One that is empty, or whose rank is `nobody`, is left out.
/// The messages from one rank to another are matched in the order of their lists, and must agree in length.
struct Shift {
    std::span<const std::byte> out;
    int to;
    std::span<std::byte> in;
    int from;

    [[nodiscard]] bool sends() const { return to != nobody && !out.empty(); }
    [[nodiscard]] bool receives() const { return from != nobody && !in.empty(); }
};

template <class Out, class In>
Shift shift(std::span<Out> out, int to, std::span<In> in, int from) {
    return {std::as_bytes(out), to, std::as_writable_bytes(in), from};
}

}  // namespace program
