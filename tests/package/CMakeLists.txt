list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)

function(add_consumer way source goal)
  set(options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER}
              -DCMAKE_CUDA_ARCHITECTURES=${architecture} ${ARGN})
  add_test(NAME Consumer.${way}.${source}
           COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DSOURCE=${source} -DGOAL=${goal} "-DOPTIONS=${options}"
                   -DSUMAC_SOURCE=${PROJECT_SOURCE_DIR} -DSUMAC_BUILD=${PROJECT_BINARY_DIR} "-DMPIRUN=${sumac_mpirun}"
                   -DNVCC=${CMAKE_CUDA_COMPILER}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/run.cmake)
  set_tests_properties(Consumer.${way}.${source} PROPERTIES TIMEOUT 1800)
endfunction()

if(SUMAC_INSTALL AND PROJECT_IS_TOP_LEVEL)
  add_consumer(package plain.cpp consumer)
  add_consumer(package kernel.cu consumer)
  if(TARGET sumac_sundials)
    add_consumer(package nvector.cpp consumer -DSUNDIALS_DIR=${SUNDIALS_DIR})
  endif()

  set(c_sources plain.c)
  if(TARGET sumac_mpi)
    list(APPEND c_sources ranks.c)
  endif()
  sumac_find_optional(PkgConfig "the tests of the pkg-config files")
  foreach(source ${c_sources})
    add_consumer(package ${source} consumer -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
    if(PkgConfig_FOUND)
      add_consumer(make ${source} consumer)
    endif()
  endforeach()
  if(PkgConfig_FOUND)
    add_consumer(make kernel.cu consumer)
  endif()

  foreach(part mpi sundials)
    if(TARGET sumac_${part})
      list(APPEND parts ${part})
    endif()
  endforeach()
  sumac_describe_sundials(found)
  set(options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
  add_test(NAME Consumer.IsRefusedAnotherCudaMpiOrSundials
           COMMAND ${CMAKE_COMMAND} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/refusals -DSUMAC_BUILD=${PROJECT_BINARY_DIR}
                   -DCXX=${CMAKE_CXX_COMPILER} "-DOPTIONS=${options}" "-DPARTS=${parts}" -DSUNDIALS_HEADERS=${found_headers}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/refusals.cmake)
endif()
add_consumer(subdirectory plain.cpp consumer -DCMAKE_CXX_FLAGS=-ffast-math)
# FetchContent builds the library just as add_subdirectory does, so this one compiles only the caller.
add_consumer(fetch kernel.cu caller)
