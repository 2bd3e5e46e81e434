// Makes and checks the coefficients that a C caller passes.
#include <cmath>
#include <span>

#include "bindings/c/arguments.hpp"

namespace sumac::c {
namespace {

using detail::Formula;
using detail::Operator;

static_assert(static_cast<sumac_operator>(Operator::choose) == SUMAC_CHOOSE);

/// The type of a numerator that is the steps of a formula. It keeps the struct as Fortran callers have declared it.
constexpr sumac_type steps_type = 0x7374'6570;

bool is_given(const sumac_vector& vector) {
    return vector.data != nullptr || vector.size != 0 || vector.type != 0;
}

/// A blank vector would pass for none, and make the coefficient 1. An empty one is refused.
sumac_vector kept(const sumac_vector& number) {
    return is_given(number) ? number : sumac_vector{nullptr, 0, SUMAC_DOUBLE};
}

void require_sign(const char* name, const sumac_coefficient& given) {
    if (std::abs(given.real) != 1 || given.imag != 0)
        refuse(name, " is resident, so its real member must be 1 or -1, and its imag member 0");
}

detail::Step number_step(const char* name, const sumac_coefficient& given, std::int64_t stride = 1) {
    if (given.numerator.type == steps_type) refuse(name, " has a formula as the number of a step; join their steps");
    const auto parts_of = [&](const sumac_vector& number) {
        return is_given(number) ? detail::require_type("", name, detail::Type{number.type}, detail::double_types).parts
                                : 0;
    };
    const auto numbers = [&](const sumac_vector& number) {
        return detail::Numbers{is_given(number) ? number.size : 1, stride};
    };
    const detail::Factor factor{{given.real, given.imag},
                                static_cast<const double*>(given.numerator.data),
                                static_cast<const double*>(given.denominator.data),
                                parts_of(given.numerator),
                                parts_of(given.denominator)};
    if (factor.numerator_parts == 0 && factor.denominator_parts != 0)
        refuse(name, " has a denominator and no numerator");
    if (factor.numerator_parts != 0) require_sign(name, given);
    return {.factor = factor, .numerators = numbers(given.numerator), .denominators = numbers(given.denominator)};
}

detail::Step step_of(const char* name, const sumac_step& given) {
    detail::require_within("", "the operation of a step", given.operation, 0, SUMAC_PER_MEMBER);
    if (given.operation != SUMAC_NUMBER && given.operation != SUMAC_PER_MEMBER)
        return {static_cast<Operator>(given.operation)};
    detail::Step step = number_step(name, given.number, given.stride == 0 ? 1 : given.stride);
    step.on_host = given.operation == SUMAC_PER_MEMBER;
    if (step.on_host &&
        (step.factor.numerator_parts == 0 || step.factor.denominator_parts != 0 || given.number.real != 1))
        refuse("the number of a step SUMAC_PER_MEMBER is sumac_resident of a vector on the host");
    return step;
}

}  // namespace

FactorArgument::operator Formula() const {
    if (given.numerator.type != steps_type) return Formula{number_step(name, given)};
    require_sign(name, given);
    if (is_given(given.denominator)) refuse(name, " is a formula, which has no denominator");
    const auto* const steps = static_cast<const sumac_step*>(given.numerator.data);
    detail::require_within("", "the number of steps", given.numerator.size, 1, detail::longest_formula);
    detail::require_on_host("", detail::view_of("the steps", steps, given.numerator.size));
    Formula formula{step_of(name, steps[0])};
    for (const sumac_step& step : std::span{steps + 1, steps + given.numerator.size})
        formula.append(step_of(name, step));
    return given.real < 0 ? -formula : formula;
}

}  // namespace sumac::c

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

sumac_coefficient sumac_formula(const sumac_step* steps, int64_t count) {
    return {1, 0, sumac_vector_of(steps, count, sumac::c::steps_type), {}};
}

sumac_coefficient sumac_negated(sumac_coefficient coefficient) {
    coefficient.real = -coefficient.real;
    coefficient.imag = -coefficient.imag;
    return coefficient;
}
