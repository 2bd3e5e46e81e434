// Makes and checks the descriptions that a C caller passes.
#include "bindings/c/arguments.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "bindings/c/status.hpp"

namespace sumac::c {
namespace {

/// In the order of the constants, from 1.
constexpr std::array<TypeFacts, SUMAC_UINT64> all_facts{{{"SUMAC_FLOAT", 4, 1, false},
                                                         {"SUMAC_DOUBLE", 8, 1, false},
                                                         {"SUMAC_COMPLEX_FLOAT", 8, 2, false},
                                                         {"SUMAC_COMPLEX_DOUBLE", 16, 2, false},
                                                         {"SUMAC_INT8", 1, 1, false},
                                                         {"SUMAC_UINT8", 1, 1, true},
                                                         {"SUMAC_INT16", 2, 1, false},
                                                         {"SUMAC_UINT16", 2, 1, true},
                                                         {"SUMAC_INT32", 4, 1, false},
                                                         {"SUMAC_UINT32", 4, 1, true},
                                                         {"SUMAC_INT64", 8, 1, false},
                                                         {"SUMAC_UINT64", 8, 1, true}}};

bool is_given(const sumac_vector& vector) {
    return vector.data != nullptr || vector.size != 0 || vector.type != 0;
}

/// A blank vector would pass for none, and make the coefficient 1. An empty one is refused.
sumac_vector kept(const sumac_vector& number) {
    return is_given(number) ? number : sumac_vector{nullptr, 0, SUMAC_DOUBLE};
}

}  // namespace

bool contains(Types types, sumac_type type) {
    return type >= 0 && type < 32 && (types.bits >> type & 1U) != 0;
}

const TypeFacts& facts_of(const char* name, sumac_type type, Types allowed) {
    if (!contains(any_type, type)) refuse("the type of ", name, " is ", type, ", which is not a sumac_type");
    const TypeFacts& facts = all_facts[type - 1];
    if (!contains(allowed, type)) refuse("the type of ", name, " is ", facts.name, "; it must be ", allowed.words);
    return facts;
}

Types only(sumac_type type) {
    const TypeFacts& facts = facts_of("an array", type);
    return {type_bits(type), facts.name};
}

detail::VectorView to_operand(const char* name, const sumac_vector& vector, Types allowed) {
    const TypeFacts& facts = facts_of(name, vector.type, allowed);
    return {name, vector.data, vector.size, facts.bytes, facts.bytes / facts.parts};
}

detail::ArrayView CheckedGrid::view_of() const {
    detail::ArrayView erased{origin, rank, {}};
    std::copy_n(room.begin(), std::min(rank, erased.room.size()), erased.room.begin());
    return erased;
}

CheckedGrid to_grid(const char* name, const sumac_grid* grid, Types allowed, int least_axes, int most_axes) {
    const sumac_grid& given = required(name, grid);
    if (given.axes < least_axes || given.axes > most_axes) {
        if (least_axes == most_axes) refuse(name, " has ", given.axes, " axes; it must have ", most_axes);
        refuse(name, " has ", given.axes, " axes; it must have from ", least_axes, " to ", most_axes);
    }
    CheckedGrid checked{
        to_operand(name, {given.data, 0, given.type}, allowed), static_cast<std::size_t>(given.axes), {}};
    std::int64_t unpadded = 1;
    for (int k = given.axes - 1; k >= 0; --k) {
        const detail::Axis axis{given.extents[k], given.strides[k] != 0 ? given.strides[k] : unpadded};
        // The call itself refuses a bad shape, so that its other ranks hear of it.
        if (__builtin_mul_overflow(axis.extent, axis.stride, &unpadded)) unpadded = INT64_MAX;
        checked.room[k] = axis;
    }
    return checked;
}

detail::Factor to_factor(const char* name, const sumac_coefficient& coefficient, bool may_be_complex,
                         std::int64_t size) {
    const auto parts_of = [&](const sumac_vector& number) {
        if (!is_given(number)) return 0;
        const int parts = facts_of(name, number.type, double_types).parts;
        if (number.size != size) refuse(name, " has ", number.size, " resident elements; it must have ", size);
        return parts;
    };
    const detail::Factor factor{{coefficient.real, coefficient.imag},
                                static_cast<const double*>(coefficient.numerator.data),
                                static_cast<const double*>(coefficient.denominator.data),
                                parts_of(coefficient.numerator),
                                parts_of(coefficient.denominator)};
    if (factor.numerator_parts == 0 && factor.denominator_parts != 0)
        refuse(name, " has a denominator and no numerator");
    if (factor.numerator_parts != 0 && (std::abs(coefficient.real) != 1 || coefficient.imag != 0))
        refuse(name, " is resident, so its real member must be 1 or -1, and its imag member 0");
    if (factor.may_be_complex() && !may_be_complex) refuse(name, " is complex; it must be real here");
    return factor;
}

Accuracy to_accuracy(sumac_accuracy accuracy, Accuracy by_default) {
    switch (accuracy) {
        case SUMAC_ACCURACY_DEFAULT: return by_default;
        case SUMAC_ACCURACY_DOUBLE_PRECISION: return Accuracy::double_precision;
        case SUMAC_ACCURACY_DOUBLE_DOUBLE: return Accuracy::double_double;
        case SUMAC_ACCURACY_EXACT: return Accuracy::exact;
        default: refuse("accuracy is ", accuracy, ", which is not a sumac_accuracy");
    }
}

detail::Destination to_destination(const sumac_call_options& options, std::size_t result_bytes) {
    detail::Destination destination;
    if (options.into == nullptr && options.into_bytes == 0) return destination;
    const auto each = static_cast<std::int64_t>(result_bytes);
    if (options.into_bytes < 0 || options.into_bytes % each != 0)
        refuse("into_bytes is ", options.into_bytes, ", and each result has ", each);
    destination.array = {"into", options.into, options.into_bytes / each, result_bytes, alignof(double)};
    return destination;
}

}  // namespace sumac::c

sumac_vector sumac_vector_of(const void* data, int64_t size, sumac_type type) {
    return {const_cast<void*>(data), size, type};
}

sumac_coefficient sumac_real(double value) {
    return {value, 0, {}, {}};
}

sumac_coefficient sumac_complex(double real, double imag) {
    return {real, imag, {}, {}};
}

sumac_coefficient sumac_resident(sumac_vector number) {
    return {1, 0, sumac::c::kept(number), {}};
}

sumac_coefficient sumac_resident_quotient(sumac_vector numerator, sumac_vector denominator) {
    return {1, 0, sumac::c::kept(numerator), sumac::c::kept(denominator)};
}

sumac_coefficient sumac_negated(sumac_coefficient coefficient) {
    coefficient.real = -coefficient.real;
    coefficient.imag = -coefficient.imag;
    return coefficient;
}
