// Builds the message of an exception.
#include <sumac/error.hpp>

namespace sumac {

Error::Error(std::string_view call, std::string_view cause)
    : std::runtime_error{std::string{"sumac::"}.append(call).append(": ").append(cause)} {}

}  // namespace sumac
