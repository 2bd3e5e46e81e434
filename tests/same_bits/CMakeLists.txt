# It is no sumac_own_target, so that its arithmetic is just what sumac::reproducible gives a caller.
add_executable(same_bits_tests same_bits_test.cpp)
target_link_libraries(same_bits_tests PRIVATE sumac::reproducible sumac_test_support)
sumac_warnings(same_bits_tests)
sumac_discover_tests(same_bits_tests)

# The library and the examples keep the vectoriser, so none of their loops may be one that it fuses.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3
   AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(programs "$<TARGET_FILE:sumac> $<TARGET_FILE:sumac_qcd> $<TARGET_FILE:sumac_poisson>")
  string(APPEND programs " $<TARGET_FILE:sumac_solver> $<TARGET_FILE:gram_schmidt>")
  add_test(NAME SameBits.NoLoopOfTheLibraryIsFused
           COMMAND sh -c "${CMAKE_OBJDUMP} -d --no-show-raw-insn ${programs} | grep -oE 'vfm(addsub|subadd|add)' | sort -u")
  set_tests_properties(SameBits.NoLoopOfTheLibraryIsFused PROPERTIES PASS_REGULAR_EXPRESSION "^vfmadd\n$")
endif()
