// Loops over arrays with any strides, and the one index that runs through several of them.
#pragma once

#include <algorithm>
#include <cstdint>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/host_device.hpp>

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

    /// Sorts those from number `first` on, and keeps the order of equals. `std::stable_sort` would allocate.
    template <class Key>
    void sort_by(const Key& key, int first = 0) {
        for (Loop* next = begin() + first; next != end(); ++next)
            std::rotate(std::ranges::upper_bound(begin() + first, next, key(*next), {}, key), next, next + 1);
    }

    /// The same loops, from the one that is fastest in the results to the slowest.
    [[nodiscard]] Loops in_order_of_results() const;

private:
    union {
        Loop loops_[most_loops];
    };
    int size_ = 0;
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
            index = digit.by_inner.into_any(index, digit.inner);
            place = place + (digit.stride * index);
        }
        return place;
    }

    /// The indices that follow each other at the first digit's stride.
    [[nodiscard]] std::int64_t run(const Digit* digits) const {
        return first + 1 == end ? count : static_cast<std::int64_t>(digits[first + 1].inner);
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

}  // namespace sumac::detail
