// All that differs between the versions of SUNDIALS, for a vector.
#pragma once

#include <type_traits>

#include <sundials/sundials_nvector.h>

namespace sumac::detail::nvector {

/// What `N_VGetCommunicator` returns.
using CommunicatorHandle = std::invoke_result_t<decltype(N_VGetCommunicator), N_Vector>;

/// Converts the address of an `MPI_Comm`, which may be null.
CommunicatorHandle to_handle(void* comm) noexcept;

/// Tells SUNDIALS whether a clone was made.
void report_clone(SUNContext context, bool made) noexcept;

/// Sets the operations that only later versions have, from the others.
void set_later_operations(N_Vector_Ops operations) noexcept;

/// Throws `InvalidArgument` if the program has loaded another version of SUNDIALS than this library was built for.
void require_same_version(const char* call);

}  // namespace sumac::detail::nvector
