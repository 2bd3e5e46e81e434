// The coefficients of a fusion as they lie in its pool, and their evaluation, which rounds alike on every processor.
#pragma once

#include <cmath>
#include <complex>
#include <cstdint>

#include <sumac/detail/base/formula.hpp>
#include <sumac/detail/runtime/launch_params.hpp>

#include "algorithms/elements.hpp"
#include "algorithms/factors.hpp"
#include "algorithms/fuse/plan.hpp"

namespace sumac::detail {

/// The numbers that a formula may have waiting for their operator.
inline constexpr int deepest_formula = 16;

/// The pool starts with one of these for each coefficient.
struct PackedNumber {
    enum class Kind : std::uint8_t {
        value,     // `words` are its parts
        resident,  // `words` are the addresses of a numerator and a denominator
        listed,    // the parts of each member's are at `place`
        formula,   // `words[0]` steps are at `place`, each an `Operator` below the place of its number, if it has one
    };

    static constexpr unsigned operator_bits = 8;

    Kind kind;
    bool is_negated;
    std::uint8_t parts[2];
    std::uint32_t place;  // in the pool, in words
    std::uint32_t strides[2];
    Word words[2];

    SUMAC_HOST_DEVICE static PackedNumber at(const Plan& plan, std::uint32_t first) {
        struct Bytes {
            Word words[sizeof(PackedNumber) / sizeof(Word)];
        };
        return detail::bit_cast<PackedNumber>(
            Bytes{{plan.word(first), plan.word(first + 1), plan.word(first + 2), plan.word(first + 3)}});
    }

    /// For any kind but a formula.
    [[nodiscard]] SUMAC_HOST_DEVICE Parts<double> read(const Plan& plan, std::uint32_t member) const {
        const auto number = [](Word word) { return detail::bit_cast<double>(word); };
        if (kind == Kind::value) return {number(words[0]), number(words[1])};
        if (kind == Kind::listed)
            return {number(plan.word(place + (2 * member))), number(plan.word(place + (2 * member) + 1))};
        const auto address = [&](Word first, std::uint32_t stride) {
            return detail::bit_cast<const double*>(first + (Word{member} * stride * sizeof(double)));
        };
        return read_as<std::complex<double>>({{is_negated ? -1.0 : 1.0, 0},
                                              address(words[0], strides[0]),
                                              address(words[1], strides[1]),
                                              parts[0],
                                              parts[1]});
    }
};

inline constexpr std::size_t number_words = sizeof(PackedNumber) / sizeof(Word);

/// The root with no negative real part. On the cut, it has the sign of z's imaginary part.
SUMAC_HOST_DEVICE inline Parts<double> principal_root(Parts<double> z) {
    if (z.real == 0 && z.imag == 0) return {0, z.imag};
    if (!is_finite(z.imag) && !is_nan(z.imag)) return {::fabs(z.imag), z.imag};
    Parts<double> scaled = z;
    const double root_of_factor = ::sqrt(rescale(scaled));
    const double larger = ::sqrt((::fabs(scaled.real) + magnitude(scaled)) / 2) / root_of_factor;
    const double smaller = ::fabs(z.imag) / (2 * larger);
    return {z.real < 0 ? smaller : larger, ::copysign(z.real < 0 ? larger : smaller, z.imag)};
}

SUMAC_HOST_DEVICE inline Parts<double> apply(Operator operation, Parts<double> z) {
    switch (operation) {
        case Operator::negate: return {-z.real, 0 - z.imag};
        case Operator::conj: return {z.real, 0 - z.imag};
        case Operator::real: return {z.real, 0};
        case Operator::imag: return {z.imag, 0};
        case Operator::abs: return {z.imag == 0 ? magnitude(z.real) : magnitude(z), 0};
        case Operator::sqrt: return {::sqrt(z.real), 0};
        default: return principal_root(z);
    }
}

SUMAC_HOST_DEVICE inline Parts<double> apply(Operator operation, Parts<double> a, Parts<double> b) {
    Parts<double> result{};
    switch (operation) {
        case Operator::add: return {a.real + b.real, a.imag + b.imag};
        case Operator::subtract: return {a.real - b.real, a.imag - b.imag};
        case Operator::multiply: result = b.imag == 0 ? times(b, a) : times(a, b); break;
        case Operator::divide: result = quotient(a, b); break;
        case Operator::less: return {a.real < b.real ? 1.0 : 0.0, 0};
        case Operator::less_equal: return {a.real <= b.real ? 1.0 : 0.0, 0};
        default: return {a.real == b.real && a.imag == b.imag ? 1.0 : 0.0, 0};
    }
    // Real numbers give a real one, even if they are not finite.
    return {result.real, a.imag == 0 && b.imag == 0 ? 0 : result.imag};
}

/// It is out of line, so that the usual coefficients cost a kernel no registers.
[[gnu::noinline]] SUMAC_HOST_DEVICE inline Parts<double> run_formula(const Plan& plan, std::uint32_t first,
                                                                     std::uint32_t steps, std::uint32_t member) {
    Parts<double> stack[deepest_formula];
    int top = -1;
    SUMAC_ROLLED
    for (std::uint32_t k = 0; k < steps; ++k) {
        const Word step = plan.word(first + k);
        const auto operation = static_cast<Operator>(step % (1U << PackedNumber::operator_bits));
        if (operation == Operator::number) {
            stack[++top] = PackedNumber::at(plan, step >> PackedNumber::operator_bits).read(plan, member);
        } else if (operation < Operator::add) {
            stack[top] = apply(operation, stack[top]);
        } else if (operation < Operator::choose) {
            --top;
            stack[top] = apply(operation, stack[top], stack[top + 1]);
        } else {
            top -= 2;
            stack[top] = stack[top + (stack[top].real != 0 ? 1 : 2)];
        }
    }
    return stack[0];  // NOLINT(clang-analyzer-core.uninitialized.UndefReturn)
}

/// Coefficient `k` of a plan.
class PlannedCoefficient {
public:
    // The remainder shows the compiler that it is among a kernel's arguments.
    SUMAC_HOST_DEVICE PlannedCoefficient(const Plan& plan, unsigned k)
        : plan_{plan}, number_{PackedNumber::at(plan, k % (most_updates * most_terms) * number_words)} {}

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_formula() const { return number_.kind == PackedNumber::Kind::formula; }

    /// Its value for a member, in a fusion that computes in `T`. `IsFormula` is what `is_formula()` gives.
    template <Real T, bool IsFormula>
    [[nodiscard]] SUMAC_HOST_DEVICE Parts<T> of(std::uint32_t member) const {
        const Parts<double> value =
            IsFormula ? run_formula(plan_, number_.place, static_cast<std::uint32_t>(number_.words[0]), member)
                      : number_.read(plan_, member);
        return {static_cast<T>(value.real), plan_.parts == 2 ? static_cast<T>(value.imag) : 0};
    }

private:
    const Plan& plan_;
    PackedNumber number_;
};

}  // namespace sumac::detail
