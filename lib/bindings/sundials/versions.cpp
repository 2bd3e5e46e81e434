// Adapts the vector to SUNDIALS 6 or 7.
#include "bindings/sundials/versions.hpp"

#include <array>

#include <sundials/sundials_version.h>

#include <sumac/error.hpp>

#include "base/text.hpp"

// It is null in a program that links none of SUNDIALS's libraries, or static ones.
#pragma weak SUNDIALSGetVersionNumber

namespace sumac::detail::nvector {

#if SUNDIALS_VERSION_MAJOR >= 7

CommunicatorHandle to_handle([[maybe_unused]] void* comm) noexcept {
#if SUNDIALS_MPI_ENABLED
    if (comm != nullptr) return *static_cast<MPI_Comm*>(comm);
#endif
    return SUN_COMM_NULL;
}

// N_VCloneVectorArray does not look at the clones, but at the context's last error, which has no public setter.
void report_clone(SUNContext context, bool made) noexcept {
    if (!made) context->last_err = SUN_ERR_MEM_FAIL;
    if (made && context->last_err == SUN_ERR_MEM_FAIL) context->last_err = SUN_SUCCESS;
}

#else

CommunicatorHandle to_handle(void* comm) noexcept {
    return comm;
}

void report_clone(SUNContext /*context*/, bool /*made*/) noexcept {}

// SUNDIALS 6 writes to a clone that is null, and calls an `nvgetarraypointer` that is null. These take the place of its
// three functions, for every kind of vector, and do what those of SUNDIALS 7 do. The aliases come before a shared
// SUNDIALS's symbols. CMakeLists.txt has the linker put them before a static one's.
extern "C" {

[[gnu::used]] N_Vector sumac_nvector_clone(N_Vector original) {
    N_Vector clone = original->ops->nvclone(original);
    if (clone != nullptr) clone->sunctx = original->sunctx;
    return clone;
}

[[gnu::used]] N_Vector sumac_nvector_clone_empty(N_Vector original) {
    N_Vector clone = original->ops->nvcloneempty(original);
    if (clone != nullptr) clone->sunctx = original->sunctx;
    return clone;
}

[[gnu::used]] double* sumac_nvector_array(N_Vector vector) {
    return vector->ops->nvgetarraypointer != nullptr ? vector->ops->nvgetarraypointer(vector) : nullptr;
}

// NOLINTBEGIN(readability-identifier-naming, readability-redundant-declaration)
[[gnu::weak, gnu::alias("sumac_nvector_clone")]] N_Vector N_VClone(N_Vector w);
[[gnu::weak, gnu::alias("sumac_nvector_clone_empty")]] N_Vector N_VCloneEmpty(N_Vector w);
[[gnu::weak, gnu::alias("sumac_nvector_array")]] double* N_VGetArrayPointer(N_Vector v);
// NOLINTEND(readability-identifier-naming, readability-redundant-declaration)
}

#endif

void set_later_operations(N_Vector_Ops operations) noexcept {
    [](auto* table) {
        if constexpr (requires { table->nvsetdevicearraypointer; }) {
            table->nvsetdevicearraypointer = table->nvsetarraypointer;
        }
    }(operations);
}

// The layout of a vector's operations changes between minor versions, though the names of the shared libraries do not.
void require_same_version(const char* call) {
    if (SUNDIALSGetVersionNumber == nullptr) return;
    int major = 0;
    int minor = 0;
    int patch = 0;
    std::array<char, 256> label{};
    if (SUNDIALSGetVersionNumber(&major, &minor, &patch, label.data(), label.size()) != 0) return;
    if (major == SUNDIALS_VERSION_MAJOR && minor == SUNDIALS_VERSION_MINOR) return;
    throw InvalidArgument{call, text("Sumac was built for SUNDIALS " SUNDIALS_VERSION ", and this program has loaded ",
                                     major, '.', minor, '.', patch)};
}

}  // namespace sumac::detail::nvector
