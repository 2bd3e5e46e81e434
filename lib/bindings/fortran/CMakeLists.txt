sumac_add_fortran_module(sumac_fortran ${CMAKE_CURRENT_SOURCE_DIR}/module)
add_library(sumac::fortran ALIAS sumac_fortran)
# An installed package links sumac::mpi only if the project has that MPI.
target_link_libraries(sumac_fortran PUBLIC $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:sumac_mpi>> sumac)
set_target_properties(sumac_fortran PROPERTIES EXPORT_NAME fortran OPTIMIZE_DEPENDENCIES ON)
sumac_own_fortran_target(sumac_fortran)
sumac_own_c_target(sumac_fortran)
