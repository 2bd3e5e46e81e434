add_library(fortran_harness STATIC harness.f90 cpp_calls.cpp)
target_link_libraries(fortran_harness PUBLIC sumac::fortran)
target_include_directories(fortran_harness PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
sumac_own_target(fortran_harness)

find_package(OpenMP REQUIRED COMPONENTS Fortran)
add_executable(fortran_tests main.f90 handles_test.f90 labels_test.f90 language_test.f90 sections_test.f90)
target_link_libraries(fortran_tests PRIVATE fortran_harness OpenMP::OpenMP_Fortran)

function(test_fortran name)
  add_test(NAME Fortran.${name} COMMAND ${ARGN})
  set_tests_properties(Fortran.${name} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endfunction()

# With the back end `none`, the calls name no reducer.
set(backends cpu)
if(SUMAC_CUDA)
  list(APPEND backends cuda)
endif()
foreach(topic reductions extremes solvers labels handles)
  foreach(backend none ${backends})
    test_fortran(${topic}.${backend} fortran_tests ${topic} ${backend})
  endforeach()
endforeach()
foreach(backend none cpu)
  test_fortran(language.${backend} fortran_tests language ${backend})
endforeach()
test_fortran(AnErrorWithNoStatEndsTheProgram sh -c "! $<TARGET_FILE:fortran_tests> error_stop none && echo ended")
set_tests_properties(Fortran.AnErrorWithNoStatEndsTheProgram PROPERTIES
  PASS_REGULAR_EXPRESSION "sumac_dot: x has the shape [(]1[)], and y has the shape [(]2[)].*ended")

set(programs fortran_harness fortran_tests)
if(TARGET ocean_budget)
  add_executable(fortran_ranks ranks.f90)
  target_link_libraries(fortran_ranks PRIVATE fortran_harness MPI::MPI_Fortran)
  list(APPEND programs fortran_ranks)
  foreach(backend ${backends})
    test_fortran(ranks.${backend} ${sumac_mpirun} -n 4 $<TARGET_FILE:fortran_ranks> ${backend})
  endforeach()
  test_fortran(OceanBudget ${CMAKE_COMMAND} "-DMPIRUN=${mpirun_words}" -DPROGRAM=$<TARGET_FILE:ocean_budget>
               -P ${CMAKE_CURRENT_SOURCE_DIR}/ocean_budget.cmake)
endif()

foreach(target ${programs})
  sumac_own_fortran_target(${target})
  # These only make calls. gfortran takes the bounds of an array that an assignment allocates for uninitialised.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:Fortran>:-O1>
                         $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wno-uninitialized>)
endforeach()
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" AND CMAKE_Fortran_COMPILER_VERSION VERSION_GREATER 13)
  # It passes an assumed-size array on purpose, and the warning about that has no name.
  set_source_files_properties(language_test.f90 PROPERTIES COMPILE_OPTIONS -Wno-error)
endif()
