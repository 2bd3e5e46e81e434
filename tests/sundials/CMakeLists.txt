add_executable(sundials_tests main.cpp failures_test.cpp memory_test.cpp operations_test.cpp program_test.cpp
  ../support/allocations.cpp)
target_link_libraries(sundials_tests PRIVATE sumac_ranks sumac::sundials sumac_test_support
                      SUNDIALS::cvode_${sumac_sundials_kind} SUNDIALS::nvecserial_${sumac_sundials_kind})
target_compile_definitions(sundials_tests PRIVATE SUMAC_LATTICE_QCD=""
                           SUMAC_REACTION_DIFFUSION="$<TARGET_FILE:reaction_diffusion>")
add_dependencies(sundials_tests reaction_diffusion)
sumac_own_target(sundials_tests)
sumac_build_lightly(sundials_tests)

# SUNDIALS installs the source of its own tests among its examples.
sumac_describe_sundials(found)
find_path(SUMAC_SUNDIALS_SUITE test_nvector.c HINTS ${found_headers}/.. ${found_headers}/../share/doc/libsundials-dev
          PATH_SUFFIXES examples/nvector/serial DOC "The folder of SUNDIALS's test_nvector.c")
if(SUMAC_SUNDIALS_SUITE)
  enable_language(C)
  add_library(sundials_suite OBJECT ${SUMAC_SUNDIALS_SUITE}/test_nvector.c)
  target_include_directories(sundials_suite SYSTEM PUBLIC ${SUMAC_SUNDIALS_SUITE})
  target_link_libraries(sundials_suite PRIVATE SUNDIALS::nvecserial_${sumac_sundials_kind})
  target_compile_options(sundials_suite PRIVATE -O0)
  target_sources(sundials_tests PRIVATE suite_test.cpp)
  target_link_libraries(sundials_tests PRIVATE sundials_suite)
elseif(SUMAC_STRICT)
  message(FATAL_ERROR "sumac: test_nvector.c was not found, and SUMAC_STRICT requires it; set SUMAC_SUNDIALS_SUITE")
else()
  message(STATUS "sumac: test_nvector.c was not found, so this build leaves out SUNDIALS's own tests")
endif()

sumac_discover_tests(sundials_tests)
if(sumac_mpirun)
  target_sources(sundials_tests PRIVATE communicator_test.cpp)
  target_link_libraries(sundials_tests PRIVATE sumac::mpi)
  foreach(ranks RANGE 1 4)
    sumac_test_on_ranks(sundials_on_${ranks}_ranks ${ranks} $<TARGET_FILE:sundials_tests> --gtest_filter=Sundials*)
  endforeach()
endif()
