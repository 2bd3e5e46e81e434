add_executable(runtime_tests memory_test.cpp threads_test.cpp ../support/allocations.cpp)
target_include_directories(runtime_tests PRIVATE ../../lib)
target_link_libraries(runtime_tests PRIVATE soak_trials sumac_test_support)
sumac_own_target(runtime_tests)
# These tests only make calls, so optimising them would cost build time and check nothing more.
target_compile_options(runtime_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
sumac_discover_tests(runtime_tests SHARDS 4)

if(NOT SUMAC_CUDA)
  target_sources(runtime_tests PRIVATE without_cuda_test.cpp)
  return()
endif()
target_sources(runtime_tests PRIVATE devices_test.cpp lifetime_test.cpp loading_test.cu profile_test.cpp spy.cpp)

# The linker sends the library's calls of each function that spy.cpp names to it.
file(STRINGS spy.cpp spied REGEX "^SUMAC_SPY")
list(TRANSFORM spied REPLACE "^[A-Z_]+[(]([A-Za-z_0-9]+).*" "LINKER:--wrap=\\1")
target_link_options(runtime_tests PRIVATE ${spied})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS spy.cpp)
