// Checks the descriptions that a C caller passes, and makes the library's erased types of them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <sumac/c/arrays.h>
#include <sumac/c/reducer.h>
#include <sumac/blas/resident.hpp>
#include <sumac/call_options.hpp>
#include <sumac/grid.hpp>

namespace sumac::c {

/// A set of types, with bit k for the `sumac_type` k, and the words for it.
struct Types {
    std::uint32_t bits;
    const char* words;
};

template <class... Each>
constexpr std::uint32_t type_bits(Each... each) {
    return ((1U << each) | ...);
}

inline constexpr Types real_types{type_bits(SUMAC_FLOAT, SUMAC_DOUBLE), "float or double"};
inline constexpr Types scalar_types{real_types.bits | type_bits(SUMAC_COMPLEX_FLOAT, SUMAC_COMPLEX_DOUBLE),
                                    "float or double, real or complex"};
inline constexpr Types double_types{type_bits(SUMAC_DOUBLE, SUMAC_COMPLEX_DOUBLE), "double or complex double"};
inline constexpr Types word_types{type_bits(SUMAC_INT32, SUMAC_UINT32), "an integer of 32 bits"};
inline constexpr Types index_types{word_types.bits | type_bits(SUMAC_INT64, SUMAC_UINT64),
                                   "an integer of 32 or 64 bits"};
inline constexpr Types integer_types{index_types.bits | type_bits(SUMAC_INT8, SUMAC_UINT8, SUMAC_INT16, SUMAC_UINT16),
                                     "an integer"};
inline constexpr Types summand_types{scalar_types.bits | index_types.bits,
                                     "floating-point, or an integer of 32 or 64 bits"};
inline constexpr Types any_type{scalar_types.bits | integer_types.bits, "any"};

struct TypeFacts {
    const char* name;
    std::size_t bytes;
    int parts;
    bool is_unsigned;
};

[[nodiscard]] bool contains(Types types, sumac_type type);

/// Throws `InvalidArgument` unless `type` is among `allowed`.
const TypeFacts& facts_of(const char* name, sumac_type type, Types allowed = any_type);

/// The set of one type.
Types only(sumac_type type);

detail::VectorView to_operand(const char* name, const sumac_vector& vector, Types allowed);

/// A grid with its default strides filled in.
struct CheckedGrid {
    detail::VectorView origin;
    std::size_t rank;
    std::array<detail::Axis, SUMAC_MOST_AXES> room;

    [[nodiscard]] std::span<const detail::Axis> axes() const { return std::span{room}.first(rank); }

    /// For a grid of at most five axes.
    [[nodiscard]] detail::ArrayView view_of() const;
};

CheckedGrid to_grid(const char* name, const sumac_grid* grid, Types allowed, int least_axes, int most_axes);

/// A coefficient whose numerator, if it has one, is `size` numbers.
detail::Factor to_factor(const char* name, const sumac_coefficient& coefficient, bool may_be_complex,
                         std::int64_t size = 1);

Accuracy to_accuracy(sumac_accuracy accuracy, Accuracy by_default);

/// Where the options send results of `result_bytes` each.
detail::Destination to_destination(const sumac_call_options& options, std::size_t result_bytes);

/// A C constant as the enumerator with the same number. A plain cast would wrap a bad one into range.
template <class Enum>
Enum to_enum(const char* name, std::int32_t value, Enum last) {
    detail::require_within("", name, value, 0, static_cast<int>(last));
    return static_cast<Enum>(value);
}

}  // namespace sumac::c
