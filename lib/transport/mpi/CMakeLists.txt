sumac_add_library(sumac_mpi_transport communicator.cpp duplicate.cpp)
add_library(sumac::mpi_transport ALIAS sumac_mpi_transport)
target_link_libraries(sumac_mpi_transport PUBLIC sumac_core)

sumac_add_library(sumac_mpi ../../bindings/c/mpi.cpp $<TARGET_OBJECTS:sumac_mpi_transport>)
add_dependencies(sumac_mpi sumac_mpi_transport)
add_library(sumac::mpi ALIAS sumac_mpi)
set_target_properties(sumac_mpi PROPERTIES EXPORT_NAME mpi)
target_link_libraries(sumac_mpi PUBLIC sumac)

foreach(target sumac_mpi_transport sumac_mpi)
  target_link_libraries(${target} PUBLIC MPI::MPI_CXX)
  # FindMPI's own switch for this, MPI_CXX_SKIP_MPICXX, drops the wrapper's definitions. One of them selects MPICH's ABI.
  target_compile_definitions(${target} PUBLIC $<BUILD_INTERFACE:MPICH_SKIP_MPICXX> $<BUILD_INTERFACE:OMPI_SKIP_MPICXX>)
endforeach()
