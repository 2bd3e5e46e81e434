// One call from Fortran: its arguments, which come as a list of views, and where its results are to go.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <sumac/detail/base/operand.hpp>
#include <sumac/detail/runtime/call.hpp>

#include "bindings/fortran/handles.hpp"
#include "bindings/fortran/results.hpp"

namespace sumac::fortran {

class Request {
public:
    Request(SharedReducer& reducer, const detail::Call& started, std::span<const sumac_fortran_view> arguments,
            const Argument& variable)
        : call{started}, result{variable}, reducer_{reducer}, arguments_{arguments} {}

    detail::Call call;
    const Argument& result;  // absent if they go to a future, or if there are none

    /// Each takes the next argument. An array is in the back end's memory, and a value on the host.
    Argument array(const char* name, Categories allowed);
    Argument value(const char* name, Categories allowed);

    /// The same for an array that must conform with `first`, and for a mask, which may also be a scalar on the host.
    Argument array_like(const Argument& first, const char* name, Categories allowed);
    Argument mask(const Shape& shape);

    /// The next argument, as the `count` of a list of results. If it is absent, that is the size of `result`.
    std::int64_t count();

    /// Whether ranks take part. They must then all use one entry in one way, whatever their strides.
    [[nodiscard]] bool is_global() const { return call.exchange != nullptr; }

    /// Whether it can go to the kernels for plain vectors.
    [[nodiscard]] bool is_vector(const Argument& array) const;

    /// It refers to `array`.
    [[nodiscard]] detail::Operand operand(const Argument& array) const;

    /// Checks `result`, before anything is written. If that is in device memory, the call is to store them there.
    void expect(Results wanted);

    [[nodiscard]] std::optional<Results>& results() { return results_; }

    /// Whether a GPU is to use an array that the host can address too. The compiler may have made it for this call.
    [[nodiscard]] bool may_use_a_temporary() const;

private:
    SharedReducer& reducer_;
    std::span<const sumac_fortran_view> arguments_;
    std::size_t taken_ = 0;
    std::uint32_t arrays_ = 0;  // a bit for each argument
    std::optional<Results> results_;
};

/// What a procedure of the module calls, by its name without `sumac_`. An update returns no handle.
struct Procedure {
    std::string_view name;
    detail::FutureHandle (*start)(Request&);
    bool is_local = false;  // it stays on its rank
};

std::span<const Procedure> sum_procedures();
std::span<const Procedure> norm_procedures();
std::span<const Procedure> solver_procedures();
std::span<const Procedure> block_procedures();
std::span<const Procedure> label_procedures();

}  // namespace sumac::fortran
