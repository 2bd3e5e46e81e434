// The exceptions that Sumac throws.
#pragma once

#include <cstddef>
#include <new>
#include <stdexcept>
#include <string_view>

namespace sumac {

/// The base of every Sumac exception. Its message reads `sumac::<call>: <cause>`.
class Error : public std::runtime_error {
public:
    Error(std::string_view call, std::string_view cause);
};

/// A call was refused before any of its work began; or a GPU found a bad key, offset or label.
class InvalidArgument : public Error {
public:
    using Error::Error;
};

/// The total of a signed sum or product does not fit 64 bits.
class OverflowError : public InvalidArgument {
public:
    using InvalidArgument::InvalidArgument;
};

/// Device, mapped or host memory ran out. The reducer stays usable.
class OutOfMemory : public Error {
public:
    using Error::Error;
};

/// A kernel broke the contract of its `ReduceArg`. Other calls on the reducer are unharmed.
class KernelError : public Error {
public:
    using Error::Error;
};

/// A global call failed on another rank, and other calls on the reducer are unharmed. Or the ranks disagree, one is
/// silent or dead, or the transport has failed: then so do all the reducer's later global calls.
class RankError : public Error {
public:
    using Error::Error;
};

/// The CUDA runtime reported a failure.
class CudaError : public Error {
public:
    CudaError(std::string_view call, std::string_view cause, int code) : Error{call, cause}, code_{code} {}

    /// The `cudaError_t`.
    [[nodiscard]] int code() const noexcept { return code_; }

private:
    int code_;
};

namespace detail {

/// Throws `OutOfMemory`, even if there is no memory for its message. `bytes` is 0 if it is not known.
[[noreturn]] void out_of_host_memory(const char* call, std::size_t bytes = 0);

/// Returns `body()`, with `OutOfMemory` in place of a `std::bad_alloc`.
template <class Body>
decltype(auto) allocating(const char* call, const Body& body) {
    try {
        return body();
    } catch (const std::bad_alloc&) {
        out_of_host_memory(call);
    }
}

inline constexpr const char* overflow_cause = "a signed total does not fit 64 bits";

}  // namespace detail
}  // namespace sumac
