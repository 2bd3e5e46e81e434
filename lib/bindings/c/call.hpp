// The one dispatch from a C call to the compiled code for its back end and type.
#pragma once

#include <complex>
#include <cstdint>
#include <memory>
#include <variant>

#include <sumac/blas/operands.hpp>

#include "bindings/c/arguments.hpp"
#include "bindings/c/handles.hpp"
#include "bindings/c/status.hpp"

namespace sumac::c {

/// A call's reducer and options, and the type of its vectors if it has any.
template <Backend B, class T = void>
struct Call {
    Reducer<B>& reducer;
    const sumac_call_options& options;
    sumac_type type = 0;

    [[nodiscard]] detail::VectorView vector(const char* name, const sumac_vector& given) const {
        return to_operand(name, given, only(type));
    }

    [[nodiscard]] detail::Factor factor(const char* name, const sumac_coefficient& given) const {
        return to_factor(name, given, Complex<T>);
    }

    /// For results of `result_bytes` each.
    [[nodiscard]] detail::Request request(std::size_t result_bytes = sizeof(double)) const {
        if (options.unrounded != 0) refuse("only sum, norm_squared and the dots of two vectors can be unrounded");
        return {accuracy(), false, to_destination(options, result_bytes)};
    }

    /// For one sum, which is a `Rounded` unless the options ask for it unrounded.
    template <class Rounded>
    [[nodiscard]] detail::Request sum_request() const {
        if (options.unrounded == 0) return {accuracy(), false, to_destination(options, sizeof(Rounded))};
        if (Integer<Rounded>) refuse("an integer sum keeps no unrounded value");
        if (accuracy() == Accuracy::double_precision)
            refuse("SUMAC_ACCURACY_DOUBLE_PRECISION keeps no unrounded value");
        const std::size_t part = accuracy() == Accuracy::exact ? sizeof(ExactSum) : sizeof(DoubleDouble);
        return {accuracy(), true, to_destination(options, part * detail::parts_in<Rounded>)};
    }

    /// Returns `body` of this call as one on vectors of `chosen`, the type of the argument `name`.
    template <const Types& Allowed = scalar_types, class Body>
    auto typed(const char* name, sumac_type chosen, const Body& body) const {  // NOLINT(modernize-use-nodiscard)
        facts_of(name, chosen, Allowed);
        if constexpr ((Allowed.bits & index_types.bits) != 0) {
            if (chosen == SUMAC_INT32) return body(as<std::int32_t>(chosen));
            if (chosen == SUMAC_UINT32) return body(as<std::uint32_t>(chosen));
            if (chosen == SUMAC_INT64) return body(as<std::int64_t>(chosen));
            if (chosen == SUMAC_UINT64) return body(as<std::uint64_t>(chosen));
        }
        if constexpr (Allowed.bits != real_types.bits) {
            if (chosen == SUMAC_COMPLEX_FLOAT) return body(as<std::complex<float>>(chosen));
            if (chosen == SUMAC_COMPLEX_DOUBLE) return body(as<std::complex<double>>(chosen));
        }
        return chosen == SUMAC_FLOAT ? body(as<float>(chosen)) : body(as<double>(chosen));
    }

private:
    [[nodiscard]] Accuracy accuracy() const { return to_accuracy(options.accuracy, reducer.options().accuracy); }

    template <class U>
    [[nodiscard]] Call<B, U> as(sumac_type chosen) const {
        return {reducer, options, chosen};
    }
};

/// Returns `body(Call<B>)` for the reducer's back end.
template <class Body>
auto on_backend(sumac_reducer* reducer, const sumac_call_options& options, const Body& body) {
    return std::visit([&]<Backend B>(Reducer<B>* used) { return body(Call<B>{*used, options}); },
                      required("reducer", reducer).used);
}

/// The whole of a C function that has no result.
template <class Body>
sumac_status run(const char* name, sumac_reducer* reducer, const Body& body) noexcept {
    return guarded(name, [&] { on_backend(reducer, {}, body); });
}

/// The arguments that every C function with a result has.
struct Reduction {
    const char* name;
    sumac_reducer* reducer;
    const sumac_call_options* options;
    sumac_future** future;

    /// The whole of that function. `body` returns its ticket.
    template <class Body>
    [[nodiscard]] sumac_status start(const Body& body) const noexcept {
        return guarded(name, [&] {
            const sumac_call_options chosen = or_defaults(options);
            if (future == nullptr && chosen.into != nullptr) {
                on_backend(reducer, chosen, body);
                return;
            }
            required("future", future) = nullptr;
            // Nothing may fail once the work has begun, so the handle comes first.
            std::unique_ptr<sumac_future> handle = new_future(required("reducer", reducer));
            handle->handle = on_backend(reducer, chosen, body);
            handle->call = name;
            *future = handle.release();
        });
    }

    /// The same for a call on vectors, whose type is that of the argument `first`.
    template <const Types& Allowed = scalar_types, class Body>
    [[nodiscard]] sumac_status start(const char* first, sumac_type type, const Body& body) const noexcept {
        return start([&](auto call) { return call.template typed<Allowed>(first, type, body); });
    }
};

/// `run` for a call on vectors, whose type is that of the argument `first`.
template <class Body>
sumac_status run(const char* name, sumac_reducer* reducer, const char* first, sumac_type type,
                 const Body& body) noexcept {
    return run(name, reducer, [&](auto call) { call.typed(first, type, body); });
}

}  // namespace sumac::c
