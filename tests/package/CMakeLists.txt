list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)

function(add_consumer way source goal)
  set(options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}
              -DCMAKE_CUDA_ARCHITECTURES=${architecture} ${ARGN})
  add_test(NAME Consumer.${way}.${source}
           COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DSOURCE=${source} -DGOAL=${goal} "-DOPTIONS=${options}"
                   -DSUMAC_SOURCE=${PROJECT_SOURCE_DIR} -DSUMAC_BUILD=${PROJECT_BINARY_DIR}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/run.cmake)
  set_tests_properties(Consumer.${way}.${source} PROPERTIES TIMEOUT 900)
endfunction()

if(SUMAC_INSTALL)
  add_consumer(package plain.cpp consumer)
  add_consumer(package kernel.cu consumer)
  add_consumer(package plain.c consumer -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
  sumac_find_optional(PkgConfig "the test of the pkg-config file")
  if(PkgConfig_FOUND)
    add_consumer(make plain.c consumer)
  endif()
endif()
add_consumer(subdirectory plain.cpp consumer -DCMAKE_CXX_FLAGS=-ffast-math -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON)
# FetchContent builds the library just as add_subdirectory does, so this one compiles only the caller.
add_consumer(fetch kernel.cu caller)
