// Builds the exceptions' messages.
#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac {

Error::Error(std::string_view call, std::string_view cause)
    : std::runtime_error{std::string{"sumac::"}.append(call).append(": ").append(cause)} {}

namespace detail {
namespace {

// Copying an exception allocates nothing.
const OutOfMemory spare_error{"OutOfMemory", "host memory ran out"};

}  // namespace

void out_of_host_memory(const char* call, std::size_t bytes) {
    try {
        if (bytes == 0) throw OutOfMemory{call, "host memory ran out"};
        throw OutOfMemory{call, text("allocating ", bytes, " bytes of host memory failed")};
    } catch (const std::bad_alloc&) {
        throw OutOfMemory{spare_error};
    }
}

}  // namespace detail
}  // namespace sumac
