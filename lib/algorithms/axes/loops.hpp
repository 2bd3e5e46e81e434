// A checked sum over axes, as the nest of loops that both back ends run.
//
// Everything here is real. A complex call has one more axis, which is kept, with the two parts. So the odd results are
// imaginary parts.
#pragma once

#include <cstdint>
#include <span>

#include <sumac/axes.hpp>

#include "algorithms/many/run.hpp"
#include "algorithms/strided/source.hpp"

namespace sumac::detail {

enum class Terms : std::uint8_t {
    values,
    products,          // of which at most one factor is complex
    complex_products,  // each part of which takes both parts of both factors
};

/// What the terms are, wherever the loops put them.
struct Summands {
    Source x;
    Source y;
    Source mask;
    Terms terms = Terms::values;
    bool conjugates_x = false;
    bool negates_x_imag = false;     // beforehand, in complex products, so that they are not conjugated after all
    bool has_short_factors = false;  // so that a product is a double as it is, with no error term
    ResultFormat format;
};

struct LoopNest {
    Summands summands;
    Offsets origin;  // where all the loops start
    Loops loops;     // from the fastest in memory to the slowest, each with its memory ascending
    std::int64_t results = 1;
    std::int64_t terms = 1;  // of each result

    /// `axes` are in the caller's order, and none that is kept is empty.
    LoopNest(const Summands& what, Offsets start, std::span<const Loop> axes);

    /// For complex products, the loops over the real parts alone.
    [[nodiscard]] LoopNest without_parts() const;

    [[nodiscard]] Loops in_order_of_inputs(const Loops& some) const;

    /// The loops that are summed, or those that are kept.
    [[nodiscard]] Loops those(bool summed) const;

    /// How far an input's offsets go below the origin, and from their lowest to their highest.
    struct Reach {
        std::uint64_t behind = 0;
        std::uint64_t bytes = 0;
    };

    [[nodiscard]] Reach reach(std::uint64_t Offsets::* input) const;

    /// The bytes from one index of `loop` to the next, in the larger input, or if neither is much
    /// larger, in the one where they are fewer.
    [[nodiscard]] std::int64_t pitch(const Loop& loop) const;

private:
    bool follows_y_ = false;
    bool follows_both_ = false;
};

class CpuContext;
class CudaContext;

/// Each back end's part of a call.
FutureHandle sum_loops(CpuContext& context, const Call& call, const ManySums& many, const LoopNest& nest,
                       const Delivery& delivery);
FutureHandle sum_loops(CudaContext& context, const Call& call, const ManySums& many, const LoopNest& nest,
                       const Delivery& delivery);

}  // namespace sumac::detail
