// The entries of the norms, extremes, keys and block dots on sections, which may have any strides and a mask.
//
// Under `exact` each has the bits of the call of that name on the same elements in a row.
#pragma once

#include <cstdint>

#include "algorithms/strided/sections.hpp"

namespace sumac::detail {

/// What an extreme ranks the elements by. Only a magnitude may be complex.
enum class Ranking : std::uint8_t { least, greatest, magnitude };

namespace entry {

FutureHandle section_norm(const Call& call, const SectionViews& views);
FutureHandle section_norm1(const Call& call, const SectionViews& views);

/// With a `y`, a magnitude is that of x - y.
FutureHandle section_extreme(const Call& call, Ranking ranking, const SectionViews& views);

/// The least place that has the extreme, or -1, as a `std::int64_t`. The first element's place is `first`.
FutureHandle section_location(const Call& call, Ranking ranking, const SectionViews& views, std::int64_t first);

/// The keys are `y`, and lie from 1 to `count`.
FutureHandle section_keyed_sums(const Call& call, const SectionViews& views, std::int64_t count);

/// The first axis of each array counts its vectors. With no `ys`, it is `gram`. Ranks may mix it with `block_dot`.
FutureHandle section_block_dot(const Call& call, const ArrayView& xs, const ArrayView* ys, const ArrayView* mask);

}  // namespace entry
}  // namespace sumac::detail
