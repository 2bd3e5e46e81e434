add_library(sumac_mpi STATIC communicator.cpp ../../bindings/c/mpi.cpp)
add_library(sumac::mpi ALIAS sumac_mpi)
set_target_properties(sumac_mpi PROPERTIES EXPORT_NAME mpi POSITION_INDEPENDENT_CODE ON)
target_include_directories(sumac_mpi PRIVATE ../..)
target_link_libraries(sumac_mpi PUBLIC sumac MPI::MPI_CXX)
sumac_own_target(sumac_mpi)
# FindMPI's own switch for this, MPI_CXX_SKIP_MPICXX, drops the wrapper's definitions. One of them selects MPICH's ABI.
target_compile_definitions(sumac_mpi PUBLIC $<BUILD_INTERFACE:MPICH_SKIP_MPICXX> $<BUILD_INTERFACE:OMPI_SKIP_MPICXX>)
