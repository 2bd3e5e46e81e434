// Keeps each thread's latest message, and names the statuses.
#include "bindings/c/status.hpp"

#include <array>
#include <cstdio>
#include <cstring>
#include <new>

namespace {

// Its size is fixed, so that running out of memory can be reported too.
thread_local std::array<char, 1024> last_error{};

sumac_status keep(sumac_status status, const char* call, const char* cause) {
    std::snprintf(last_error.data(), last_error.size(), "%s: %s", call, cause);
    return status;
}

/// The message without the name of the C++ call.
const char* cause_of(const sumac::Error& error) {
    const char* const colon = std::strstr(error.what(), ": ");
    return colon != nullptr ? colon + 2 : error.what();
}

}  // namespace

sumac_status sumac::c::report(const char* call) noexcept {
    try {
        throw;
    } catch (const InvalidArgument& error) {
        return keep(SUMAC_INVALID_ARGUMENT, call, cause_of(error));
    } catch (const OutOfMemory& error) {
        return keep(SUMAC_OUT_OF_MEMORY, call, cause_of(error));
    } catch (const KernelError& error) {
        return keep(SUMAC_KERNEL_ERROR, call, cause_of(error));
    } catch (const CudaError& error) {
        return keep(SUMAC_CUDA_ERROR, call, cause_of(error));
    } catch (const RankError& error) {
        return keep(SUMAC_RANK_ERROR, call, cause_of(error));
    } catch (const std::bad_alloc&) {
        return keep(SUMAC_OUT_OF_MEMORY, call, "host memory ran out");
    } catch (const std::exception& error) {
        return keep(SUMAC_INTERNAL_ERROR, call, error.what());
    } catch (...) {
        return keep(SUMAC_INTERNAL_ERROR, call, "an exception of an unknown type was thrown");
    }
}

const char* sumac_status_name(sumac_status status) {
    switch (status) {
        case SUMAC_SUCCESS: return "SUMAC_SUCCESS";
        case SUMAC_INVALID_ARGUMENT: return "SUMAC_INVALID_ARGUMENT";
        case SUMAC_OUT_OF_MEMORY: return "SUMAC_OUT_OF_MEMORY";
        case SUMAC_KERNEL_ERROR: return "SUMAC_KERNEL_ERROR";
        case SUMAC_CUDA_ERROR: return "SUMAC_CUDA_ERROR";
        case SUMAC_RANK_ERROR: return "SUMAC_RANK_ERROR";
        case SUMAC_INTERNAL_ERROR: return "SUMAC_INTERNAL_ERROR";
        default: return "unknown";
    }
}

const char* sumac_last_error() {
    return last_error.data();
}
