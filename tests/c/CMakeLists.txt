add_executable(c_tests blas_test.cpp fuse_test.cpp handles_test.cpp lattices_test.cpp many_test.cpp ../support/allocations.cpp)
target_link_libraries(c_tests PRIVATE sumac::sumac sumac_test_support)
sumac_own_target(c_tests)
# These tests only make calls, so optimising them would cost build time and check nothing more.
target_compile_options(c_tests PRIVATE -O0)
sumac_discover_tests(c_tests NO_PRETTY_VALUES)

# Its sums are exact, so every back end prints the same digits. The solution is known, and the error is against that.
add_test(NAME CExample.SolvesItsProblem COMMAND embed_c)
set_tests_properties(CExample.SolvesItsProblem PROPERTIES TIMEOUT 300
  PASS_REGULAR_EXPRESSION "^backend (cpu|cuda)\niterations 147\nmax_error 4[.]8727688550798121e-13\n$")

if(TARGET sumac_mpi)
  enable_language(C)
  add_executable(c_ranks ranks.c)
  target_link_libraries(c_ranks PRIVATE sumac::mpi)
  sumac_own_c_target(c_ranks)
  if(TARGET sumac_nccl)
    target_link_libraries(c_ranks PRIVATE sumac::nccl)
    target_compile_definitions(c_ranks PRIVATE SUMAC_WITH_NCCL)
  endif()
  sumac_test_on_ranks(CRanks.ThreeRanks 3 ${sumac_one_gpu} $<TARGET_FILE:c_ranks>)
endif()
