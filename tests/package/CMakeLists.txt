list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)

function(add_consumer way source)
  set(options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}
              -DCMAKE_CUDA_ARCHITECTURES=${architecture} ${ARGN})
  add_test(NAME Consumer.${way}.${source}
           COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DSOURCE=${source} "-DOPTIONS=${options}"
                   -DSUMAC_SOURCE=${PROJECT_SOURCE_DIR} -DSUMAC_BUILD=${PROJECT_BINARY_DIR}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/run.cmake)
  set_tests_properties(Consumer.${way}.${source} PROPERTIES TIMEOUT 900)
endfunction()

if(SUMAC_INSTALL)
  add_consumer(package plain.cpp)
  add_consumer(package kernel.cu)
endif()
add_consumer(subdirectory plain.cpp -DCMAKE_CXX_FLAGS=-ffast-math -DCMAKE_DISABLE_FIND_PACKAGE_OpenMP=ON)
add_consumer(fetch kernel.cu)
