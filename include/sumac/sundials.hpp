// A SUNDIALS `N_Vector` whose operations run on a reducer. It comes with the target `sumac::sundials`.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <variant>
#include <vector>

#include <sundials/sundials_nvector.h>
#include <sundials/sundials_context.hpp>

// Only an installation has this.
#if __has_include("built_for/sundials.h")
#include "built_for/sundials.h"
#endif

#include <sumac/reducer.hpp>

namespace sumac::detail::nvector {

using ReducerPointer = std::variant<Reducer<Cpu>*, Reducer<Cuda>*>;

/// A new vector, over `memory` if there is any.
N_Vector create(const char* call, ReducerPointer reducer, std::int64_t length, std::optional<double*> memory,
                SUNContext context);

}  // namespace sumac::detail::nvector

namespace sumac::sundials {

/// Does what `N_VDestroy` does.
struct Destroy {
    void operator()(N_Vector vector) const noexcept { vector->ops->nvdestroy(vector); }
};

/// Owns an `N_Vector`. Give SUNDIALS its `get()`.
using OwnedVector = std::unique_ptr<std::remove_pointer_t<N_Vector>, Destroy>;

/// A vector with `local_length` zeros on this rank, which may be none. Every rank of the reducer calls it.
/// Once the reducer is destroyed or moved, the operations of the vector and its clones fail.
template <Backend B>
OwnedVector make_vector(Reducer<B>& reducer, std::int64_t local_length, SUNContext context) {
    return OwnedVector{detail::nvector::create("sundials::make_vector", &reducer, local_length, std::nullopt, context)};
}

/// The same over the caller's memory on the back end, which it neither copies nor frees.
template <Backend B>
OwnedVector wrap(Reducer<B>& reducer, std::span<double> memory, SUNContext context) {
    return OwnedVector{detail::nvector::create("sundials::wrap", &reducer, std::ssize(memory), memory.data(), context)};
}

/// This rank's elements, in the back end's memory, for work on the reducer's stream.
/// Like the calls below, it throws `InvalidArgument` for a vector that is not Sumac's.
std::span<double> elements(N_Vector vector);

/// Overwrites this rank's elements from `offset` on with `values`, and waits for the stream.
void copy_from(N_Vector vector, std::span<const double> values, std::int64_t offset = 0);

/// Fills `values` with this rank's elements from `offset` on. It throws the vector's `failure`, if it has one.
void copy_to(N_Vector vector, std::span<double> values, std::int64_t offset = 0);

/// A host copy of all this rank's elements. It throws the vector's `failure`, if it has one.
std::vector<double> to_vector(N_Vector vector);

/// The first exception of an operation on the vector, or on one that shares its origin by cloning; or null.
/// While one is kept, their operations write nothing, and their reductions give NaN, false or -1.
std::exception_ptr failure(N_Vector vector);

/// Throws that exception, if there is one, and forgets it. What was to be written since then was not.
/// On several ranks it keeps the exception until a global reduction of the vector has told the others.
void rethrow_failure(N_Vector vector);

}  // namespace sumac::sundials
