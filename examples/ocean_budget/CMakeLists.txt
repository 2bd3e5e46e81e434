# MPI's modules suit only the compiler that built them, so it may have none for this one.
sumac_find_optional(MPI "the ocean_budget example" COMPONENTS Fortran GLOBAL)
if(NOT MPI_FOUND OR NOT MPI_Fortran_HAVE_F08_MODULE)
  return()
endif()

add_executable(ocean_budget main.f90 ocean.f90 tiles.f90)
target_link_libraries(ocean_budget PRIVATE sumac::fortran MPI::MPI_Fortran)
sumac_own_fortran_target(ocean_budget)
