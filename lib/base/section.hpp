// What the calls need to know of a section, which is an array with any strides that stands for the list of its
// elements. The last axis runs fastest in that list.
#pragma once

#include <cstdint>

#include <sumac/detail/base/array_view.hpp>

namespace sumac::detail {

/// Throws `InvalidArgument` if an extent is negative, or if there are more than 2^53 elements.
std::int64_t count_elements(const char* call, const ArrayView& section);

/// Whether the elements follow each other in memory.
bool is_dense(const ArrayView& section);

/// The same elements in the same order, on the fewest axes. Each of those has several indices.
ArrayView merge_axes(const ArrayView& section);

/// The elements at one `index` of the first axis.
ArrayView slice_of(const ArrayView& array, std::int64_t index);

/// The same reals as a real array, with one more axis if they are complex. `mask`, unless it is null, gets it too.
ArrayView parts_of(const ArrayView& array, ArrayView* mask);

/// Whether two sections list the same elements in the same order.
bool is_same_section(const ArrayView& a, const ArrayView& b);

/// Whether two arrays that `spanning_any` accepts share a byte. Those that merely interleave do not. For strides with
/// no common pattern it may give up, and say that they do.
bool may_overlap(const ArrayView& a, const ArrayView& b);

/// Each throws `InvalidArgument` unless the condition in its name holds.
void require_apart(const char* call, const ArrayView& a, const ArrayView& b);
void require_distinct_elements(const char* call, const ArrayView& written);

}  // namespace sumac::detail
