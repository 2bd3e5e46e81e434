// Dots and updates between two lists of vectors, which read each vector about once.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

#include <sumac/blas/operands.hpp>
#include <sumac/call_options.hpp>
#include <sumac/matrix.hpp>
#include <sumac/vector_list.hpp>

namespace sumac {
namespace detail {

namespace entry {

/// With no `ys`, it is the Gram matrix of `xs`.
FutureHandle block_dot(const Call& call, const ListView& xs, const ListView* ys);

void block_axpy(const Call& call, std::span<const Parts<double>> a, const ListView& xs, const ListView& ys);
void block_axpy_resident(const Call& call, const Factor& first, std::int64_t size, const ListView& xs,
                         const ListView& ys);

}  // namespace entry

/// Throws `InvalidArgument` unless `size` coefficients, in a matrix of that `shape` if there is one, fit the lists.
void require_coefficients(std::int64_t size, std::optional<MatrixShape> shape, const ListView& xs, const ListView& ys);

/// The elements of `a`, row after row.
template <class A>
std::vector<Parts<double>> read_coefficients(const A& a, const ListView& xs, const ListView& ys) {
    static_assert(HasShape<A> == TakesTwoIndices<A> || Adapted<const A>,
                  "sumac: a matrix of coefficients has a(i, j), and rows() with cols() or columns(); for any other, "
                  "pass a span of its elements, row after row");
    VectorView elements = view_of("a", a);
    std::optional<MatrixShape> shape;
    if constexpr (HasShape<A>) {
        // With one x or one y, another library's vector serves whichever way it lies.
        const bool is_vector = shape_of(a).is_line() && MatrixShape{xs.count(), ys.count()}.is_line();
        if (std::same_as<A, Matrix<ElementOf<A>>> || !is_vector) shape = shape_of(a);
    }
    require_coefficients(elements.size, shape, xs, ys);
    if (shape && TakesTwoIndices<A>) elements.order = Order::flat;
    require_on_host("block_axpy", elements);
    std::vector<Parts<double>> coefficients(elements.size);
    for (std::int64_t k = 0; k < elements.size; ++k) {
        std::remove_const_t<Held<const A>> each = elements_of(a).data()[k];
        if constexpr (HasShape<A> && TakesTwoIndices<A>) {
            if (shape) each = a(k / shape->columns, k % shape->columns);
        }
        coefficients[k] = value_of(each);
    }
    return coefficients;
}

}  // namespace detail

/// Every `dot(xs[i], ys[j])`, as element (i, j) of a `Future<Matrix<Wide<T>>>`. An `Into` gets them row after row.
template <Backend B, VectorList Xs, VectorListLike<Xs> Ys, CallOption... Options>
auto block_dot(Reducer<B>& reducer, Xs&& xs, Ys&& ys, Options... options) {
    const detail::GlobalScope scope{reducer.call("block_dot")};
    const detail::ListView left = detail::erase_list("block_dot", "xs", xs);
    const detail::ListView right = detail::erase_list("block_dot", "ys", ys);
    using Result = Wide<ListElementOf<Xs>>;
    const detail::Decode<Matrix<Result>> decode{left.count(), right.count()};
    return detail::call_for_many<Result>(reducer, "block_dot", decode, options...)(detail::entry::block_dot, left,
                                                                                   &right);
}

/// `block_dot(xs, xs)` from its upper triangle, so that it is exactly Hermitian, with a real diagonal.
template <Backend B, VectorList Xs, CallOption... Options>
auto gram(Reducer<B>& reducer, Xs&& xs, Options... options) {
    const detail::GlobalScope scope{reducer.call("gram")};
    const detail::ListView list = detail::erase_list("gram", "xs", xs);
    using Result = Wide<ListElementOf<Xs>>;
    const detail::Decode<Matrix<Result>> decode{list.count(), list.count()};
    return detail::call_for_many<Result>(reducer, "gram", decode, options...)(detail::entry::block_dot, list, nullptr);
}

/// ys[j] += Σ a(i, j) xs[i], with the bits of one `axpy` for each i in turn. `a` is on the host, and free again on
/// return: a matrix in any order, or its elements row after row. The ys are different vectors. One that is among the xs
/// is read before it is written.
template <Backend B, Vector A, VectorList Xs, OutputListLike<Xs> Ys>
    requires std::convertible_to<ElementOf<A>, Coefficient<ListElementOf<Xs>>>
void block_axpy(Reducer<B>& reducer, const A& a, Xs&& xs, Ys&& ys) {
    const detail::ListView from = detail::erase_list("block_axpy", "xs", xs);
    const detail::ListView to = detail::erase_list("block_axpy", "ys", ys);
    const auto coefficients = detail::allocating("block_axpy", [&] { return detail::read_coefficients(a, from, to); });
    detail::entry::block_axpy(reducer.call("block_axpy"), coefficients, from, to);
}

/// The same for coefficients in the back end's memory, row after row, as `block_dot` leaves them in an
/// `Into`. They are read before any y is written.
template <Backend B, class A, VectorList Xs, OutputListLike<Xs> Ys>
    requires std::convertible_to<Resident<A>, Coefficient<ListElementOf<Xs>>>
void block_axpy(Reducer<B>& reducer, Resident<A> a, Xs&& xs, Ys&& ys) {
    if (a.size > 1) detail::require_within("block_axpy", "the stride of a", a.stride, 1, 1);
    detail::entry::block_axpy_resident(reducer.call("block_axpy"), a.factor, a.size,
                                       detail::erase_list("block_axpy", "xs", xs),
                                       detail::erase_list("block_axpy", "ys", ys));
}

}  // namespace sumac
