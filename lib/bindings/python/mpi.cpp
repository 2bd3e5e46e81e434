// The extension module `sumac._mpi`. It is apart so that the package imports where there is no MPI library.
#include <bit>
#include <cstdint>
#include <memory>
#include <type_traits>

#include <nanobind/nanobind.h>

#include <sumac/mpi.hpp>

namespace {

namespace nb = nanobind;
using Shared = std::shared_ptr<sumac::Communicator>;

/// mpi4py gives a handle as an unsigned integer, whether MPI's own is a pointer or an `int`.
using Handle = std::conditional_t<std::is_pointer_v<MPI_Comm>, std::uintptr_t, unsigned>;

/// Whether mpi4py has started the MPI library that this module calls. `world` is its handle for all the ranks.
bool is_same_library(std::uintptr_t world) {
    MPI_Comm own = MPI_COMM_WORLD;
    // The calls of another ABI could crash, so the handle comes first.
    if (static_cast<Handle>(world) != std::bit_cast<Handle>(own)) return false;
    int begun = 0;
    MPI_Initialized(&begun);
    return begun != 0;
}

nb::capsule communicator(std::uintptr_t handle) {
    auto* const shared = new Shared{sumac::mpi::communicator(std::bit_cast<MPI_Comm>(static_cast<Handle>(handle)))};
    return {shared, "sumac.communicator", [](void* owned) noexcept { delete static_cast<Shared*>(owned); }};
}

}  // namespace

NB_MODULE(_mpi, module) {  // NOLINT(performance-unnecessary-value-param)
    module.def("is_same_library", is_same_library);
    module.def("communicator", communicator);
}
