// Dots and updates between two lists of vectors, which read each vector about once.
#pragma once

#include <complex>
#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

#include <sumac/blas/operands.hpp>
#include <sumac/call_options.hpp>
#include <sumac/grid.hpp>
#include <sumac/matrix.hpp>

namespace sumac {
namespace detail {

/// A range of vectors that outlive a look at them.
template <class L>
concept RangeOfVectors = std::ranges::sized_range<L&> && Vector<std::ranges::range_reference_t<L&>> &&
                         std::ranges::borrowed_range<std::ranges::range_reference_t<L&>>;

template <class L>
concept MatrixOfVectors = Grid<std::remove_cvref_t<L>> && std::remove_cvref_t<L>::rank() == 2 &&
                          Scalar<typename std::remove_cvref_t<L>::value_type>;

template <class L>
auto* first_element(L& list) {
    if constexpr (RangeOfVectors<L>) {
        return std::ranges::data(*std::ranges::begin(list));
    } else if constexpr (MatrixOfVectors<L>) {
        return list.data_handle();
    } else {
        return std::ranges::data(list);
    }
}

/// The elements of a list, with their `const`. Only the type of `first_element` is ever used.
template <class L>
using Listed = std::remove_pointer_t<decltype(first_element(std::declval<L&>()))>;

}  // namespace detail

/// Vectors of one size and type: a range of them, the columns of a two-dimensional `mdspan`, or a single one.
/// A list has at most 4096, and a call has at most 2^20 pairs.
template <class L>
concept VectorList = detail::RangeOfVectors<L> || detail::MatrixOfVectors<L> || Vector<L>;

template <VectorList L>
using ListElementOf = std::remove_const_t<detail::Listed<L>>;

/// A list with the same type of element as `Xs`.
template <class Ys, class Xs>
concept VectorListLike = VectorList<Ys> && std::same_as<ListElementOf<Ys>, ListElementOf<Xs>>;

namespace detail {

inline constexpr std::int64_t longest_list = 4096;
inline constexpr std::int64_t most_pairs = std::int64_t{1} << 20;

/// A list with its type erased.
struct List {
    const char* name;
    std::vector<Operand> vectors{};
    std::optional<Operand> whole{};  // the matrix, whose one check serves all its columns

    [[nodiscard]] std::int64_t count() const { return std::ssize(vectors); }
};

void require_list_length(const char* call, const char* name, std::int64_t count);
List columns_of(const char* call, const Operand& origin, Axis rows, Axis columns);

template <VectorList L>
List list_of(const char* call, const char* name, L& vectors) {
    if constexpr (RangeOfVectors<L>) {
        require_list_length(call, name, std::ranges::ssize(vectors));
        List list{name};
        list.vectors.reserve(std::ranges::size(vectors));
        for (const auto& vector : vectors) list.vectors.push_back(operand(name, vector));
        return list;
    } else if constexpr (MatrixOfVectors<L>) {
        return columns_of(call, origin_of(name, vectors), axis_of(vectors, 0), axis_of(vectors, 1));
    } else {
        return {name, {operand(name, vectors)}};
    }
}

template <Backend B, class T>
struct CompiledBlockDot {
    /// With no `ys`, it is the Gram matrix of `xs`.
    static Ticket run(Reducer<B>& reducer, const char* call, const List& xs, const List* ys, const Request& request);
};

template <Backend B, class T>
struct CompiledBlockAxpy {
    static void run(Reducer<B>& reducer, std::span<const std::complex<double>> a, const List& xs, const List& ys);
};

template <class T, Backend B, class... Options>
auto call_block_dot(Reducer<B>& reducer, const char* call, const List& xs, const List* ys, Options... options) {
    static_assert(require_rounded<Options...>());
    const auto compiled = [&](const Request& request) {
        return CompiledBlockDot<B, Stored<T>>::run(reducer, call, xs, ys, request);
    };
    const Decode<Matrix<Wide<T>>> decode{xs.count(), (ys != nullptr ? *ys : xs).count()};
    return call_decoded<Wide<T>>(reducer, decode, compiled, options...);
}

/// Throws `InvalidArgument` unless `a`, which has `rows` rows if that is known, is on the host and fits the lists.
void require_coefficients(const Operand& a, std::optional<std::int64_t> rows, const List& xs, const List& ys);

}  // namespace detail

/// Every `dot(xs[i], ys[j])`, as element (i, j) of a `Future<Matrix<Wide<T>>>`. An `Into` gets them row after row.
template <Backend B, VectorList Xs, VectorListLike<Xs> Ys, CallOption... Options>
auto block_dot(Reducer<B>& reducer, Xs&& xs, Ys&& ys, Options... options) {
    const detail::List left = detail::list_of("block_dot", "xs", xs);
    const detail::List right = detail::list_of("block_dot", "ys", ys);
    return detail::call_block_dot<ListElementOf<Xs>>(reducer, "block_dot", left, &right, options...);
}

/// `block_dot(xs, xs)` from its upper triangle, so that it is exactly Hermitian, with a real diagonal.
template <Backend B, VectorList Xs, CallOption... Options>
auto gram(Reducer<B>& reducer, Xs&& xs, Options... options) {
    return detail::call_block_dot<ListElementOf<Xs>>(reducer, "gram", detail::list_of("gram", "xs", xs), nullptr,
                                                     options...);
}

/// ys[j] += Σ a(i, j) xs[i], with the bits of one `axpy` for each i in turn. `a` is on the host, and free again on
/// return: a `Matrix`, or its elements row after row. The ys are different vectors. One that is among the xs is read
/// before it is written.
template <Backend B, Vector A, VectorList Xs, VectorListLike<Xs> Ys>
    requires(!std::is_const_v<detail::Listed<Ys>>) && std::convertible_to<ElementOf<A>, Coefficient<ListElementOf<Xs>>>
void block_axpy(Reducer<B>& reducer, const A& a, Xs&& xs, Ys&& ys) {
    using T = ListElementOf<Xs>;
    const detail::List from = detail::list_of("block_axpy", "xs", xs);
    const detail::List to = detail::list_of("block_axpy", "ys", ys);
    std::optional<std::int64_t> rows;
    if constexpr (std::same_as<A, Matrix<ElementOf<A>>>) rows = a.rows();
    detail::require_coefficients(detail::operand("a", a), rows, from, to);
    std::vector<std::complex<double>> coefficients;
    coefficients.reserve(std::ranges::size(a));
    for (const Coefficient<T> each : a) coefficients.push_back(each.value);
    detail::CompiledBlockAxpy<B, detail::Stored<T>>::run(reducer, coefficients, from, to);
}

}  // namespace sumac
