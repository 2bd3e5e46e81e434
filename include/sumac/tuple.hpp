// A tuple that can travel as bytes, which `std::tuple` and `cuda::std::tuple` cannot.
#pragma once

#include <cstddef>
#include <tuple>

#include <sumac/host_device.hpp>

namespace sumac {

/// A trivially copyable tuple for the host and the GPU. Read it with structured bindings or `get<Nth>`.
template <class First, class... Rest>
struct Tuple {
    First first;
    Tuple<Rest...> rest;

    Tuple() = default;
    // NOLINTNEXTLINE(google-explicit-constructor): it takes at least two.
    SUMAC_HOST_DEVICE Tuple(const First& head, const Rest&... tail) : first(head), rest(tail...) {}
    friend bool operator==(const Tuple&, const Tuple&) = default;
};

template <class First>
struct Tuple<First> {
    First first;

    Tuple() = default;
    SUMAC_HOST_DEVICE explicit Tuple(const First& head) : first(head) {}
    friend bool operator==(const Tuple&, const Tuple&) = default;
};

/// Member `Nth` of `tuple`.
template <std::size_t Nth, class... Members>
SUMAC_HOST_DEVICE const auto& get(const Tuple<Members...>& tuple) {
    if constexpr (Nth == 0) {
        return tuple.first;
    } else {
        return get<Nth - 1>(tuple.rest);
    }
}

template <std::size_t Nth, class... Members>
SUMAC_HOST_DEVICE auto& get(Tuple<Members...>& tuple) {
    return const_cast<std::tuple_element_t<Nth, std::tuple<Members...>>&>(
        get<Nth>(static_cast<const Tuple<Members...>&>(tuple)));
}

template <std::size_t Nth, class... Members>
SUMAC_HOST_DEVICE auto get(Tuple<Members...>&& tuple) {
    return get<Nth>(tuple);
}

}  // namespace sumac

// NOLINTBEGIN(bugprone-std-namespace-modification): structured bindings are defined by these two.
template <class... Members>
struct std::tuple_size<sumac::Tuple<Members...>> : std::integral_constant<std::size_t, sizeof...(Members)> {};

template <std::size_t Nth, class... Members>
struct std::tuple_element<Nth, sumac::Tuple<Members...>> : std::tuple_element<Nth, std::tuple<Members...>> {};
// NOLINTEND(bugprone-std-namespace-modification)
