// The lists of vectors that block dots and block updates take.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <type_traits>
#include <vector>

#include <sumac/blas/operands.hpp>
#include <sumac/error.hpp>
#include <sumac/grid.hpp>
#include <sumac/matrix.hpp>

namespace sumac {
namespace detail {

/// A range of vectors that outlive the references to them that it yields.
template <class L>
concept RangeOfVectors =
    !Adapted<L> && std::ranges::sized_range<L&> && StorableVector<std::ranges::range_reference_t<L&>> &&
    Borrowed<std::ranges::range_reference_t<L&>>;

template <class L>
concept MatrixOfVectors = Grid<std::remove_cvref_t<L>> && std::remove_cvref_t<L>::rank() == 2;

/// Another library's matrix.
template <class L>
concept AdaptedMatrix = requires(L& matrix) { AdapterOf<L>::axes(matrix); };

template <class L>
concept HasColumns = MatrixOfVectors<L> || AdaptedMatrix<L>;

template <HasColumns L>
ArrayView view_of_matrix(const char* name, const L& matrix) {
    if constexpr (AdaptedMatrix<L>) {
        ArrayView view{view_of(name, elements_of(matrix).data(), 0)};
        for (const Axis axis : AdapterOf<L>::axes(matrix)) view.add_axis(axis);
        return view;
    } else {
        return view_of(name, matrix);
    }
}

template <class L>
auto* first_element(L& list) {
    if constexpr (RangeOfVectors<L>) {
        auto&& first = *std::ranges::begin(list);
        return elements_of(first).data();
    } else if constexpr (MatrixOfVectors<L>) {
        return list.data_handle();
    } else {
        return elements_of(list).data();
    }
}

/// Its vectors outlive an `L`.
template <class L>
concept BorrowedList =
    MatrixOfVectors<L> || Borrowed<L> || (!Adapted<L> && std::ranges::view<std::remove_cvref_t<L>>) ||
    Borrowed<std::ranges::range_value_t<L>>;

/// The elements of a list, with their `const`. Only the type of `first_element` is ever used.
template <class L>
using Listed = std::remove_pointer_t<decltype(first_element(std::declval<L&>()))>;

}  // namespace detail

/// Vectors of one size and type: a range of them, the columns of a two-dimensional `mdspan` or of another library's
/// matrix, or a single one. A list has at most 4096, and a call has at most 2^20 pairs.
template <class L>
concept VectorList =
    (detail::RangeOfVectors<L> || detail::HasColumns<L> || Vector<L>) && Scalar<detail::StoredAs<detail::Listed<L>>>;

template <VectorList L>
using ListElementOf = detail::StoredAs<detail::Listed<L>>;

/// A list with the same type of element as `Xs`.
template <class Ys, class Xs>
concept VectorListLike = VectorList<Ys> && std::same_as<ListElementOf<Ys>, ListElementOf<Xs>>;

/// The same, for a list that a call writes. A temporary must not own its vectors.
template <class Ys, class Xs>
concept OutputListLike = VectorListLike<Ys, Xs> && !std::is_const_v<detail::Listed<Ys>> && detail::BorrowedList<Ys>;

/// A list of the given vectors, which it does not copy. It can be written if they all can.
template <StorableVector First, StorableVector... More>
    requires(detail::Borrowed<First> && ... &&
             (detail::Borrowed<More> && std::same_as<ElementOf<More>, ElementOf<First>>))
auto list_of(First&& first, More&&... more) {
    using T = std::conditional_t<(WritableRange<First> && ... && WritableRange<More>), ElementOf<First>,
                                 const ElementOf<First>>;
    return std::array{detail::contiguous<T>("list_of", first), detail::contiguous<T>("list_of", more)...};
}

/// A list of the vectors of `n` elements at `pointers`, which is a range on the host.
template <std::ranges::sized_range Pointers>
    requires std::is_pointer_v<ElementOf<Pointers>>
auto list_of(const Pointers& pointers, std::int64_t n) {
    std::vector<detail::PointerRange<std::remove_pointer_t<ElementOf<Pointers>>>> list;
    detail::allocating("list_of", [&] { list.reserve(std::ranges::size(pointers)); });
    for (auto* const pointer : pointers) list.emplace_back(pointer, n);
    return list;
}

/// A matrix as BLAS has it: `count` columns of `n` elements, which start `leading` elements apart.
template <class T>
auto columns_of(T* matrix, std::int64_t n, std::int64_t count, std::int64_t leading) {
    detail::require_count("columns_of", "n", n);
    detail::require_within("columns_of", "count", count, 0, INT32_MAX);
    detail::require_within("columns_of", "leading", leading, n, INT64_MAX / (count + 1));
    return detail::strided(matrix, {n, 1}, {count, leading});
}

namespace detail {

inline constexpr std::int64_t longest_list = 4096;
inline constexpr std::int64_t most_pairs = std::int64_t{1} << 20;

/// A list with its type erased.
struct ListView {
    const char* name;
    Type type;
    std::vector<VectorView> vectors{};
    std::optional<VectorView> whole{};  // the matrix, whose one check serves all its columns

    [[nodiscard]] std::int64_t count() const { return std::ssize(vectors); }
};

void require_list_length(const char* call, const char* name, std::int64_t count);
ListView erase_vector(const char* call, const VectorView& vector);
ListView erase_columns(const char* call, const ArrayView& matrix);

template <RangeOfVectors L>
ListView erase_vectors(const char* call, const char* name, L& vectors) {
    require_list_length(call, name, std::ranges::ssize(vectors));
    ListView list{name, type_of<StoredAs<Listed<L>>>()};
    allocating(call, [&] { list.vectors.reserve(std::ranges::size(vectors)); });
    for (const auto& vector : vectors) list.vectors.push_back(view_of(name, vector));
    return list;
}

template <VectorList L>
ListView erase_list(const char* call, const char* name, L& vectors) {
    static_assert(
        !std::same_as<std::remove_const_t<L>, Matrix<ListElementOf<L>>>,
        "sumac: a Matrix is stored row after row, and is no list of vectors; use columns_of or a layout_left mdspan");
    if constexpr (RangeOfVectors<L>) {
        return erase_vectors(call, name, vectors);
    } else if constexpr (HasColumns<L>) {
        return allocating(call, [&] { return erase_columns(call, view_of_matrix(name, vectors)); });
    } else {
        return erase_vector(call, view_of(name, vectors));
    }
}

}  // namespace detail
}  // namespace sumac
