// What the binding asks of CUDA itself.
#pragma once

#include <cstdint>

#include "bindings/python/array.hpp"

namespace sumac::python {

/// Throws `InvalidArgument` if the stream is being captured, since a graph would outlive the call's arrays.
void require_no_capture(const char* call, Place place);

/// Makes the later work of `waiter` wait for the earlier work of `other`. Their GPU's context is current.
void order_streams(const char* call, Place waiter, Place other);

/// Adds `device_array`, which makes a result for a library whose own arrays cannot be written.
void bind_device_arrays(nb::module_& module);

}  // namespace sumac::python
