// Makes batches, such as the right-hand sides of a solve, from separate or interleaved vectors.
#pragma once

#include <cstdint>
#include <type_traits>

#include <sumac/blas/operands.hpp>
#include <sumac/vector_list.hpp>

namespace sumac {
namespace detail {

Operand batch_from(const ListView& list, const VectorView& blank);
Operand batch_from(const ArrayView& matrix);
Operand interleave(const VectorView& all, std::int64_t members);

template <class T>
using BatchOf = Batch<std::conditional_t<std::is_const_v<T>, const StoredAs<T>, StoredAs<T>>>;

}  // namespace detail

/// A batch of a range of vectors, such as `list_of` gives; or of the columns of a two-dimensional `mdspan` or of
/// another library's matrix, with any strides. Throws `InvalidArgument` for vectors of several sizes, or over 4096.
template <class L>
    requires(detail::RangeOfVectors<L> || detail::HasColumns<L>) && Storable<detail::StoredAs<detail::Listed<L>>> &&
            detail::BorrowedList<L>
detail::BatchOf<detail::Listed<L>> batch_of(L&& vectors) {
    if constexpr (detail::HasColumns<L>) {
        return {detail::batch_from(detail::view_of_matrix("the matrix", vectors))};
    } else {
        const detail::Listed<L>* const none = nullptr;
        return {
            detail::batch_from(detail::erase_vectors("batch_of", "vectors", vectors), detail::view_of("", none, 0))};
    }
}

/// A batch whose element i of member m is `all[i * members + m]`. Throws `InvalidArgument` unless `members` is from 1
/// to 4096, and divides the size.
template <StorableVector X>
    requires detail::Borrowed<X>
detail::BatchOf<detail::Held<X>> interleaved(X&& all, std::int64_t members) {
    return {detail::interleave(detail::view_of("the vector", all), members)};
}

}  // namespace sumac
