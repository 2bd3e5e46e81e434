// Many sums from one array: by slices of a lattice, by segments, and by keys.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include <sumac/blas/operands.hpp>
#include <sumac/call_options.hpp>
#include <sumac/grid.hpp>
#include <sumac/matrix.hpp>

namespace sumac {

/// A contiguous range of integers of 32 or 64 bits.
template <class R>
concept IndexRange = Range<R> && Integer<ElementOf<R>> && sizeof(ElementOf<R>) >= sizeof(std::int32_t);

/// This rank's part of an axis of `whole` slices: those from `first` on.
struct Slab {
    std::int64_t first;
    std::int64_t whole;
};

namespace detail::entry {

FutureHandle slice_sums(const Call& call, const ArrayView& field, std::int64_t axis, std::optional<Slab> slab);
FutureHandle segmented_sums(const Call& call, const VectorView& values, const VectorView& offsets);
FutureHandle keyed_sums(const Call& call, const VectorView& values, const VectorView& keys, std::int64_t count);

}  // namespace detail::entry

/// Sums a lattice field over each slice across `axis`, as element (slice, component) of a `Future<Matrix<Wide<T>>>`.
/// The field's last axis runs over the components of a site. It is `sum_over` all the axes but those two.
/// If the ranks split the lattice along `axis` itself, each gives its `slab`, and gets the sums of all the slices.
/// Slabs that overlap are added, and a slice that is in none is 0.
template <Backend B, Grid Field, CallOption... Options>
    requires Scalar<typename Field::value_type>
auto slice_sums(Reducer<B>& reducer, const Field& field, std::int64_t axis, std::optional<Slab> slab,
                Options... options) {
    using T = typename Field::value_type;
    constexpr auto rank = static_cast<std::int64_t>(Field::rank());
    static_assert(rank >= 2, "sumac: a field has the axes of its lattice, and then one for the components of a site");
    const detail::GlobalScope scope{reducer.call("slice_sums")};
    const detail::ArrayView view = detail::view_of("field", field);
    // The entry refuses an axis that is out of range.
    const std::int64_t slices = slab ? slab->whole : view.extent(std::clamp<std::int64_t>(axis, 0, rank - 1));
    const detail::Decode<Matrix<Wide<T>>> decode{slices, view.extent(rank - 1)};
    return detail::call_for_many<Wide<T>>(reducer, "slice_sums", decode, options...)(detail::entry::slice_sums, view,
                                                                                     axis, slab);
}

template <Backend B, Grid Field, CallOption... Options>
    requires Scalar<typename Field::value_type>
auto slice_sums(Reducer<B>& reducer, const Field& field, std::int64_t axis, Options... options) {
    return sumac::slice_sums(reducer, field, axis, std::nullopt, options...);
}

/// Element s of the `Future<std::vector<Wide<T>>>` is the sum of the values from offsets[s] up to offsets[s + 1].
/// The offsets are in the back end's memory, never fall, and stay within the values. If not, the call or its future
/// throws `InvalidArgument`.
template <Backend B, Vector X, IndexRange Offsets, CallOption... Options>
auto segmented_sums(Reducer<B>& reducer, const X& values, const Offsets& offsets, Options... options) {
    using Result = Wide<ElementOf<X>>;
    return detail::call_for_many<Result>(reducer, "segmented_sums", detail::Decode<std::vector<Result>>{}, options...)(
        detail::entry::segmented_sums, detail::view_of("values", values), detail::view_of("offsets", offsets));
}

/// Element k of the `Future<std::vector<Wide<T>>>` is the sum of the values whose key is k. It is exact in every
/// accuracy, and so has the same bits on every run. The keys are in the back end's memory, in any order, and lie from
/// 0 up to `count`. If not, the call or its future throws `InvalidArgument`.
template <Backend B, Vector X, IndexRange Keys, CallOption... Options>
auto keyed_sums(Reducer<B>& reducer, const X& values, const Keys& keys, std::int64_t count, Options... options) {
    using Result = Wide<ElementOf<X>>;
    return detail::call_for_many<Result>(reducer, "keyed_sums", detail::Decode<std::vector<Result>>{}, options...)(
        detail::entry::keyed_sums, detail::view_of("values", values), detail::view_of("keys", keys), count);
}

/// The same two for pointers. There are `segments` + 1 offsets, and `n` keys.
template <Backend B, Scalar T, Integer Index, CallOption... Options>
auto segmented_sums(Reducer<B>& reducer, const T* values, std::int64_t n, const Index* offsets, std::int64_t segments,
                    Options... options) {
    detail::require_count("segmented_sums", "segments", segments);
    return segmented_sums(reducer, detail::PointerRange{values, n}, detail::PointerRange{offsets, segments + 1},
                          options...);
}

template <Backend B, Scalar T, Integer Key, CallOption... Options>
auto keyed_sums(Reducer<B>& reducer, const T* values, const Key* keys, std::int64_t n, std::int64_t count,
                Options... options) {
    return keyed_sums(reducer, detail::PointerRange{values, n}, detail::PointerRange{keys, n}, count, options...);
}

}  // namespace sumac
