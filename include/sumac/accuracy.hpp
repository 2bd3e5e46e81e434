// The accuracies of a floating-point sum, and the step from a run-time choice to a template argument.
#pragma once

#include <cstdint>
#include <string>
#include <type_traits>

#include <sumac/error.hpp>

namespace sumac {

/// What a floating-point sum accumulates in.
enum class Accuracy : std::uint8_t {
    double_precision,  ///< One double, for float terms too.
    double_double,     ///< Two doubles; products keep their error term.
    exact,             ///< A fixed-point integer, rounded once: the same bits in any order, on any processor.
};

namespace detail {

/// The accuracy of a `Sum` that names none, and so takes its reducer's.
inline constexpr Accuracy unnamed_accuracy{0xff};

}  // namespace detail

/// Returns `body(std::integral_constant<Accuracy, accuracy>{})`. Throws `InvalidArgument` for an unknown value.
/// nvcc allows no `__device__` lambda inside a generic one, so make the functor before this call.
template <class Body>
decltype(auto) with_accuracy(Accuracy accuracy, const Body& body) {
    switch (accuracy) {
        case Accuracy::double_precision: return body(std::integral_constant<Accuracy, Accuracy::double_precision>{});
        case Accuracy::double_double: return body(std::integral_constant<Accuracy, Accuracy::double_double>{});
        case Accuracy::exact: return body(std::integral_constant<Accuracy, Accuracy::exact>{});
    }
    throw InvalidArgument{"with_accuracy", std::to_string(static_cast<int>(accuracy)) + " is not an Accuracy"};
}

}  // namespace sumac
