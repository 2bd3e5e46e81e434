// What a call gives back, and how that reaches a Fortran variable.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "bindings/fortran/argument.hpp"

namespace sumac::fortran {

using Bytes = std::span<const std::byte>;

struct Results {
    /// A floating-point type, `int64`, or `other` for a derived type.
    detail::Type type;
    Shape shape{};

    /// Gives the elements in Fortran's order from the entry's bytes. It is empty if they are those already.
    std::function<std::vector<std::byte>(Bytes)> convert{};

    const char* derived_name = nullptr;
    std::size_t derived_bytes = 0;

    /// Throws `InvalidArgument` unless `variable` has this type and shape. An integer may be of any kind.
    void require_fit(const Argument& variable) const;

    /// Stores them in such a variable on the host. Throws `OverflowError`, with nothing stored, if its kind is too
    /// small.
    void store(Bytes from_entry, const Argument& variable) const;
};

/// A double, or a complex one.
inline detail::Type wide_type(bool is_complex) {
    return is_complex ? detail::Type::complex128 : detail::Type::float64;
}

template <class T>
std::vector<std::byte> bytes_of(const std::vector<T>& elements) {
    const Bytes bytes = std::as_bytes(std::span{elements});
    return {bytes.begin(), bytes.end()};
}

}  // namespace sumac::fortran
