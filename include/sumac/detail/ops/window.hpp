// What a stencil's functor sees of the input around its site.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <cuda/std/array>

#include <sumac/detail/base/stencil_domain.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/host_device.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac {
namespace detail {

template <int Rank>
using Site = cuda::std::array<int, Rank>;

/// What a window finds at some distance from a site of the grid, along one axis.
struct Neighbour {
    int distance;  // to the site that holds it
    bool exists;   // or else it is zero

    SUMAC_HOST_DEVICE static Neighbour of(const DomainAxis& axis, int from, int distance) {
        const auto is_within = [&](int place) {
            return static_cast<unsigned>(place) < static_cast<unsigned>(axis.extent);
        };
        if (distance == 0 || is_within(from + distance)) return {distance, true};
        const int wrapped = distance < 0 ? distance + axis.extent : distance - axis.extent;
        // With a radius of 2, only an axis of one site wraps twice.
        return {is_within(from + wrapped) ? wrapped : 0, axis.periodic};
    }
};

}  // namespace detail

/// The input within `Radius` of a site, along each of `Rank` axes. It lasts for one call of the functor.
/// An offset past the radius, or an axis past the rank, gives zero here and makes the call fail.
template <class T, std::size_t Rank, int Radius>
class Window {
public:
    using Strides = cuda::std::array<std::int64_t, Rank>;

    /// An engine makes it. With no `edges`, all of the window is in the array around `centre`.
    SUMAC_HOST_DEVICE Window(const T* centre, const Strides& strides, const detail::Site<Rank>& site,
                             detail::BadOffset& bad, const detail::DomainAxis* edges = nullptr)
        : centre_{centre}, strides_{strides}, site_{site}, bad_{&bad}, edges_{edges} {}

    /// The value at an offset along each axis, from -`Radius` to `Radius`. Constant offsets are fastest.
    template <std::integral... Offsets>
        requires(sizeof...(Offsets) == Rank)
    SUMAC_HOST_DEVICE T operator()(Offsets... offsets) const {
        return read_checked(Axes{}, static_cast<std::make_signed_t<decltype(+offsets)>>(offsets)...);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE T centre() const { return *centre_; }

    /// The value at an offset along one axis.
    [[nodiscard]] SUMAC_HOST_DEVICE T along(int axis, int offset) const { return along(Axes{}, axis, offset); }

    /// The site's index along `axis`.
    [[nodiscard]] SUMAC_HOST_DEVICE int index(int axis) const { return index(Axes{}, axis); }

private:
    using Axes = std::make_integer_sequence<int, Rank>;

    // With constant arguments, these checks leave no code.
    [[nodiscard]] SUMAC_HOST_DEVICE bool check_axis(int axis) const {
        if (axis >= 0 && axis < int{Rank}) return true;
        *bad_ = detail::BadOffset::of(axis, 0, Radius);
        return false;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool check_offset(int axis, std::int64_t offset) const {
        if (offset >= -Radius && offset <= Radius) return true;
        *bad_ = detail::BadOffset::of(axis, offset, Radius);
        return false;
    }

    template <int... K, class... Offsets>
    [[nodiscard]] SUMAC_HOST_DEVICE T read_checked(std::integer_sequence<int, K...> axes, Offsets... offsets) const {
        return (check_offset(K, offsets) && ...) ? read(axes, static_cast<int>(offsets)...) : T{};
    }

    template <int... K>
    [[nodiscard]] SUMAC_HOST_DEVICE T along(std::integer_sequence<int, K...> axes, int axis, int offset) const {
        if (!check_axis(axis)) return T{};
        return read_checked(axes, (K == axis ? offset : 0)...);
    }

    // A run-time subscript would move the window out of the GPU's registers.
    template <int... K>
    [[nodiscard]] SUMAC_HOST_DEVICE int index(std::integer_sequence<int, K...> /*axes*/, int axis) const {
        if (!check_axis(axis)) return 0;
        return ((K == axis ? site_[K] : 0) + ...);
    }

    template <int... K, class... Offsets>
    [[nodiscard]] SUMAC_HOST_DEVICE T read(std::integer_sequence<int, K...> /*axes*/, Offsets... offsets) const {
        if (edges_ == nullptr) return centre_[((offsets * strides_[K]) + ...)];
        const detail::Neighbour found[] = {detail::Neighbour::of(edges_[K], site_[K], offsets)...};
        return (found[K].exists && ...) ? centre_[((found[K].distance * strides_[K]) + ...)] : T{};
    }

    const T* centre_;
    Strides strides_;
    detail::Site<Rank> site_;
    detail::BadOffset* bad_;
    const detail::DomainAxis* edges_;
};

namespace detail {

template <class Functor>
inline constexpr bool promises_only_window = false;

template <class Functor>
    requires requires { Functor::touches_only_window; }
inline constexpr bool promises_only_window<Functor> = Functor::touches_only_window;

/// A functor on its domain.
template <class Input, class Output, int Rank, int Radius, class Functor>
struct Stencil : Domain<Input, Output, Rank> {
    using In = Input;
    using Out = Output;
    using View = Window<In, Rank, Radius>;
    static constexpr int rank = Rank;
    static constexpr int radius = Radius;
    static constexpr bool touches_only_window = promises_only_window<Functor>;

    Functor functor;

    /// Gives `value` what belongs at the window's site, and returns its term.
    SUMAC_HOST_DEVICE auto operator()(const View& window, Out& value) const {
        static_assert(
            !requires { functor(window, Out{}); },
            "sumac: a stencil's functor takes its site's value as T& or auto&, and assigns to it");
        value = Out{};
        if constexpr (std::is_void_v<decltype(functor(window, value))>) {
            functor(window, value);
            return Nothing{};
        } else {
            return functor(window, value);
        }
    }

    /// The window on the grid itself. It need not look for the edges if it is `interior`.
    [[nodiscard]] SUMAC_HOST_DEVICE View window_at(const Site<Rank>& site, bool interior, BadOffset& bad) const {
        typename View::Strides strides;
        for (int k = 0; k < Rank; ++k) strides[k] = k == Rank - 1 ? 1 : this->axes[k].in_stride;
        return {input_at(site), strides, site, bad, interior ? nullptr : this->axes};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE const In* input_at(const Site<Rank>& site) const {
        return this->in + offset_of(site, &DomainAxis::in_stride);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Out* output_at(const Site<Rank>& site) const {
        return this->out + offset_of(site, &DomainAxis::out_stride);
    }

private:
    [[nodiscard]] SUMAC_HOST_DEVICE std::int64_t offset_of(const Site<Rank>& site,
                                                           std::int64_t DomainAxis::* stride) const {
        std::int64_t offset = site[Rank - 1];
        for (int k = 0; k < Rank - 1; ++k) offset += site[k] * (this->axes[k].*stride);
        return offset;
    }
};

}  // namespace detail
}  // namespace sumac

SUMAC_END_STRICT_CALLS
