// What the library knows of each element type, and the sets of types that calls take.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/base/array_view.hpp>

namespace sumac::detail {

struct TypeSet {
    std::uint32_t bits;  // bit k for the type with number k
    const char* description;

    [[nodiscard]] constexpr bool contains(Type type) const {
        return static_cast<std::uint32_t>(type) < 32 && (bits >> static_cast<int>(type) & 1U) != 0;
    }
};

/// The bits of the types from `first` to `last`.
constexpr std::uint32_t type_bits(Type first, Type last) {
    return (2U << static_cast<int>(last)) - (1U << static_cast<int>(first));
}

inline constexpr TypeSet real_types{type_bits(Type::float32, Type::float64), "float or double"};
inline constexpr TypeSet scalar_types{type_bits(Type::float32, Type::complex128), "float or double, real or complex"};
inline constexpr TypeSet storable_types{scalar_types.bits | type_bits(Type::half, Type::complex_bfloat16),
                                        "floating-point"};
inline constexpr TypeSet storable_real_types{
    real_types.bits | type_bits(Type::half, Type::half) | type_bits(Type::bfloat16, Type::bfloat16),
    "real floating-point"};
inline constexpr TypeSet storable_complex_types{storable_types.bits & ~storable_real_types.bits, "complex"};
inline constexpr TypeSet double_types{
    type_bits(Type::float64, Type::float64) | type_bits(Type::complex128, Type::complex128),
    "double or complex double"};
inline constexpr TypeSet word_types{type_bits(Type::int32, Type::uint32), "an integer of 32 bits"};
inline constexpr TypeSet index_types{type_bits(Type::int32, Type::uint64), "an integer of 32 or 64 bits"};
inline constexpr TypeSet integer_types{type_bits(Type::int8, Type::uint64), "an integer"};
inline constexpr TypeSet summand_types{storable_types.bits | index_types.bits,
                                       "floating-point, or an integer of 32 or 64 bits"};
inline constexpr TypeSet number_types{scalar_types.bits | integer_types.bits, "float, double, complex or an integer"};
inline constexpr TypeSet any_type{storable_types.bits | integer_types.bits, "any"};

struct TypeFacts {
    const char* name;
    std::size_t bytes;
    int parts;
    bool is_signed;
};

/// Throws `InvalidArgument` unless the type of the array `name` is among `allowed`.
const TypeFacts& require_type(const char* call, const char* name, Type type, TypeSet allowed = any_type);

inline const TypeFacts& require_type(const char* call, const VectorView& array, TypeSet allowed = any_type) {
    return require_type(call, array.name, array.type, allowed);
}

/// The type of each part of a complex type, or else `type` itself.
constexpr Type part_type(Type type) {
    return storable_complex_types.contains(type) ? Type{static_cast<int>(type) - 2} : type;
}

/// The set of one known type.
TypeSet only(Type type);

}  // namespace sumac::detail
