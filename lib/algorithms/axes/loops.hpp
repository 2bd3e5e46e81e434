// A checked sum over axes, as the nest of loops that both back ends run.
//
// Everything here is real. A complex call has one more axis, which is kept, with the two parts. So the odd results are
// imaginary parts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <sumac/axes.hpp>
#include <sumac/detail/base/divisor.hpp>
#include <sumac/host_device.hpp>

#include "algorithms/many/run.hpp"

namespace sumac::detail {

/// A place in each of a call's arrays, or a distance: in bytes in the inputs, and in elements in the results.
/// The arithmetic wraps, so a negative one needs no care.
struct Offsets {
    std::uint64_t x = 0;
    std::uint64_t y = 0;
    std::uint64_t mask = 0;
    std::uint64_t result = 0;

    SUMAC_HOST_DEVICE friend Offsets operator+(const Offsets& a, const Offsets& b) {
        return {a.x + b.x, a.y + b.y, a.mask + b.mask, a.result + b.result};
    }

    SUMAC_HOST_DEVICE friend Offsets operator*(const Offsets& a, std::uint64_t n) {
        return {a.x * n, a.y * n, a.mask * n, a.result * n};
    }

    friend bool operator==(const Offsets&, const Offsets&) = default;
};

inline std::int64_t size_of(std::uint64_t stride) {
    return static_cast<std::int64_t>(stride) < 0 ? static_cast<std::int64_t>(-stride)
                                                 : static_cast<std::int64_t>(stride);
}

struct Loop {
    std::int64_t extent;
    Offsets stride;
    bool is_summed;
};

/// Makes `loop` run backwards, from the `origin` at which it ended.
inline void turn_round(Loop& loop, Offsets& origin) {
    origin = origin + (loop.stride * (loop.extent - 1));
    loop.stride = loop.stride * UINT64_MAX;
}

/// There are at most `most_terms` elements, so 53 axes with several indices, and the parts; and a plan may cut two.
inline constexpr int most_loops = 56;

/// A list with room for any call's loops, which costs nothing to make.
class Loops {
public:
    Loops() {}  // NOLINT(modernize-use-equals-default): that would fill the array.

    /// Adds a loop outside the others, unless it has a single index.
    void append(const Loop& loop) {
        if (loop.extent != 1) loops_[size_++] = loop;
    }

    /// The same, but one that continues the last is joined to it.
    void add(const Loop& loop);

    [[nodiscard]] const Loop* begin() const { return loops_; }
    [[nodiscard]] const Loop* end() const { return loops_ + size_; }
    [[nodiscard]] Loop* begin() { return loops_; }
    [[nodiscard]] Loop* end() { return loops_ + size_; }
    [[nodiscard]] int size() const { return size_; }

    /// The product of the extents.
    [[nodiscard]] std::int64_t indices() const;

    /// The same loops, from the one that is fastest in the results to the slowest.
    [[nodiscard]] Loops in_order_of_results() const;

private:
    union {
        Loop loops_[most_loops];
    };
    int size_ = 0;
};

/// One of the inputs.
struct Source {
    const std::byte* data = nullptr;  // null if the call has no such array, or no terms
    Type type = Type::other;          // of a part
    std::uint16_t bytes = 0;
    Storage storage = Storage::native;
    std::int8_t scaling = 0;  // see `OverAxes`

    template <class T>
    [[nodiscard]] SUMAC_HOST_DEVICE const T* at(std::uint64_t offset) const {
        return reinterpret_cast<const T*>(data + static_cast<std::int64_t>(offset));
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool holds_integers() const { return type >= Type::int8 && type <= Type::uint64; }

    /// Whether its numbers can be used just as they lie.
    [[nodiscard]] bool is_plain() const { return storage == Storage::native && scaling == 0; }

    /// The double nearest to one of its integers, whose bits are the low ones of `bits`. The rest are 0.
    [[nodiscard]] SUMAC_HOST_DEVICE double rounded_integer(std::uint64_t bits) const {
        if (storage == Storage::boolean) return bits != 0 ? 1 : 0;
        const int spare = 64 - (8 * bytes);
        const bool is_signed = type == Type::int8 || type == Type::int16 || type == Type::int32 || type == Type::int64;
        return is_signed ? static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare)
                         : static_cast<double>(bits);
    }

    /// What its numbers are multiplied by, if `scaling` is not 0.
    [[nodiscard]] SUMAC_HOST_DEVICE double scale() const { return scaling > 0 ? 0x1p600 : 0x1p-600; }
};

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

/// One loop of a `FlatIndex`. Its stride leaves out what the loop within it has added, so no remainder is needed.
struct Digit {
    Offsets stride;
    Divisor by_inner;  // the extent of that loop
    std::uint64_t inner;
};

/// Some loops as one, whose index runs through the first of them fastest. The digits lie in an array of the plan's.
struct FlatIndex {
    std::int64_t count = 1;
    int first = 0;
    int end = 0;

    FlatIndex() = default;

    /// Writes the digits from number `first_digit` on.
    FlatIndex(const Loops& loops, Digit* digits, int first_digit);

    [[nodiscard]] SUMAC_HOST_DEVICE Offsets locate(const Digit* digits, std::uint64_t index) const {
        Offsets place = digits[first].stride * index;
        SUMAC_ROLLED
        for (int k = first + 1; k < end; ++k) {
            const Digit& digit = digits[k];
            auto quotient = static_cast<std::uint64_t>(digit.by_inner.into(static_cast<std::int64_t>(index)));
            // Past the divisor's range it can be one too high.
            if (index >> 32U != 0 && quotient * digit.inner > index) --quotient;
            index = quotient;
            place = place + (digit.stride * index);
        }
        return place;
    }
};

/// Room for the digits of a call's loops. Each `FlatIndex` has at least one.
struct Digits {
    union {
        Digit list[most_loops + 6];
    };
    int size = 0;

    Digits() {}  // NOLINT(modernize-use-equals-default)

    FlatIndex add(const Loops& loops) {
        const FlatIndex index{loops, list, size};
        size = index.end;
        return index;
    }
};

class CpuContext;
class CudaContext;

/// Each back end's part of a call.
FutureHandle sum_loops(CpuContext& context, const Call& call, const ManySums& many, const LoopNest& nest,
                       const Delivery& delivery);
FutureHandle sum_loops(CudaContext& context, const Call& call, const ManySums& many, const LoopNest& nest,
                       const Delivery& delivery);

}  // namespace sumac::detail
