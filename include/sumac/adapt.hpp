// The trait by which calls take other libraries' numbers and vectors, with no dependency on those libraries.
#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include <sumac/detail/base/matrix_traits.hpp>
#include <sumac/scalar.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names.
struct float2;
struct double2;
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace sumac {

/// Specialise it for a type of your own, with one of these members:
///   `using Element = T;`                 a number that has the bytes of the `Storable` type `T`
///   `static auto elements(auto& x)`      a vector: a `std::span` of its elements, which are constant if `x`'s are
/// A vector that only refers to its elements can add `static constexpr bool is_view = true`, and may then be written
/// through a temporary.
template <class T>
struct Adapt {};

/// `cuFloatComplex` and `cuDoubleComplex`.
template <>
struct Adapt<float2> {
    using Element = std::complex<float>;
};

template <>
struct Adapt<double2> {
    using Element = std::complex<double>;
};

template <>
struct Adapt<__half> {
    using Element = Half;
};

template <>
struct Adapt<__nv_bfloat16> {
    using Element = BFloat16;
};

namespace detail {

template <class T>
struct Stored {
    using Type = T;
};

template <class T>
    requires requires { typename Adapt<T>::Element; }
struct Stored<T> {
    using Type = typename Adapt<T>::Element;
    static_assert(Storable<Type> && sizeof(Type) == sizeof(T),
                  "sumac: Adapt<T>::Element is a Storable type with the size of T");
};

/// The type that Sumac takes a `T` for.
template <class T>
using StoredAs = typename Stored<std::remove_cv_t<T>>::Type;

template <class T>
concept ForeignComplex = !Complex<T> && requires(const T& z) {
    requires Storable<StoredAs<typename T::value_type>> && sizeof(T) == 2 * sizeof(typename T::value_type);
    { z.real() } -> std::convertible_to<typename T::value_type>;
    { z.imag() } -> std::convertible_to<typename T::value_type>;
};

template <class X>
concept LikeThrust = !std::ranges::contiguous_range<const X> && requires(X& x) {
    typename X::allocator_type;
    { x.size() } -> std::integral;
    requires requires { x.data().get(); } || std::is_pointer_v<decltype(x.data())>;
};

template <class X>
concept LikeEigen = requires {
    typename X::Scalar;
    typename X::PlainObject;
    X::IsVectorAtCompileTime;
};

template <class X>
concept LikeKokkos = requires(const X& x) {
    x.span_is_contiguous();
    x.data();
};

}  // namespace detail

/// `thrust::complex`, `Kokkos::complex` and their like.
template <detail::ForeignComplex T>
struct Adapt<T> {
    using Part = detail::StoredAs<typename T::value_type>;
    using Element = std::conditional_t<Real<Part>, std::complex<Part>, Parts<Part>>;
};

/// Thrust's vectors.
template <detail::LikeThrust X>
struct Adapt<X> {
    static auto elements(auto& x) {
        if constexpr (std::is_pointer_v<decltype(x.data())>) {
            return std::span{x.data(), x.size()};
        } else {
            return std::span{x.data().get(), x.size()};
        }
    }
};

/// Eigen's vectors, matrices and arrays, with their maps and blocks.
template <detail::LikeEigen X>
struct Adapt<X> {
    static constexpr bool is_view = !std::derived_from<X, typename X::PlainObject>;
    static constexpr bool has_memory = requires(const X& x) { x.data() + x.rowStride(); };

    template <class Same>
    static auto elements(Same& x) {
        if constexpr (has_memory) {
            return std::span{x.data(), static_cast<std::size_t>(x.size())};
        } else {
            return std::span<const typename X::Scalar>{};
        }
    }

    static detail::Order order([[maybe_unused]] const X& x) {
        static_assert(has_memory, "sumac: a sparse matrix or an Eigen expression is no array; store it in a dense one");
        if constexpr (has_memory) {
            const std::array<detail::Axis, 2> both{{{x.rows(), x.rowStride()}, {x.cols(), x.colStride()}}};
            return detail::order_of_axes(both);
        } else {
            return {};
        }
    }

    static std::array<detail::Axis, 2> axes(const X& x)
        requires(has_memory && !static_cast<bool>(X::IsVectorAtCompileTime))
    {
        return {{{x.rows(), x.rowStride()}, {x.cols(), x.colStride()}}};
    }
};

/// Kokkos's views.
template <detail::LikeKokkos X>
struct Adapt<X> {
    static constexpr bool is_view = true;
    static constexpr std::size_t rank = X::rank;

    static auto elements(const X& x) { return std::span{x.data(), x.size()}; }
    static detail::Order order(const X& x) { return detail::order_of_axes(axes_of(x)); }

    static std::array<detail::Axis, rank> axes(const X& x)
        requires(rank == 2)
    {
        return axes_of(x);
    }

private:
    static std::array<detail::Axis, rank> axes_of(const X& x) {
        std::array<detail::Axis, rank> all{};
        for (std::size_t k = 0; k != rank; ++k)
            all[k] = {static_cast<std::int64_t>(x.extent(k)), static_cast<std::int64_t>(x.stride(k))};
        return all;
    }
};

}  // namespace sumac
