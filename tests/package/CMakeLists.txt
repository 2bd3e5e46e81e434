option(SUMAC_TEST_WHOLE_EMBEDDING "Have the test of add_subdirectory build the whole library, and not one component" OFF)

if(SUMAC_CUDA)
  list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
  set(nvcc -DCMAKE_CUDA_COMPILER=${CMAKE_CUDA_COMPILER} -DCMAKE_CUDA_ARCHITECTURES=${architecture})
  set(toolkit -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
  set(embedded -DSUMAC_CUDA=ON)
  set(fetched kernel.cu)
else()
  # An installation must not ask for the toolkit, and an embedded Sumac need not fetch CCCL again.
  set(toolkit -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON)
  set(embedded -DSUMAC_CUDA=OFF -DCCCL_DIR=${CCCL_DIR})
  set(fetched plain.cpp)
endif()

function(add_consumer way source goal)
  set(options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} ${nvcc} ${toolkit} ${ARGN})
  set(name Consumer.${way}.${source}${from_sources})
  add_test(NAME ${name}
           COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DSOURCE=${source} -DGOAL=${goal} "-DOPTIONS=${options}"
                   -DSUMAC_SOURCE=${PROJECT_SOURCE_DIR} -DSUMAC_BUILD=${PROJECT_BINARY_DIR} "-DMPIRUN=${sumac_mpirun}"
                   -DNVCC=${CMAKE_CUDA_COMPILER} -DFC=${CMAKE_Fortran_COMPILER} -DFROM_SOURCES=${from_sources}
                   -DBINDING=${PROJECT_BINARY_DIR}/lib/bindings/fortran/sumac_fortran/binding
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/run.cmake)
  set_tests_properties(${name} PROPERTIES TIMEOUT 1800)
endfunction()

if(SUMAC_INSTALL AND PROJECT_IS_TOP_LEVEL)
  add_consumer(package plain.cpp consumer -DPART=dots)
  if(SUMAC_CUDA)
    add_consumer(package kernel.cu consumer)
  endif()
  if(TARGET sumac_sundials)
    add_consumer(package nvector.cpp consumer -DSUNDIALS_DIR=${SUNDIALS_DIR})
  endif()

  set(c_sources plain.c)
  if(TARGET sumac_mpi)
    list(APPEND c_sources ranks.c)
  endif()
  if(TARGET sumac_nccl)
    list(APPEND c_sources nccl.c)
  endif()
  sumac_find_optional(PkgConfig "the tests of the pkg-config files")
  foreach(source ${c_sources})
    add_consumer(package ${source} consumer)
    if(PkgConfig_FOUND)
      add_consumer(make ${source} consumer)
    endif()
  endforeach()
  if(PkgConfig_FOUND)
    add_consumer(make plain.cpp consumer)
    if(SUMAC_CUDA)
      add_consumer(make kernel.cu consumer)
    endif()
  endif()

  if(TARGET sumac_fortran)
    set(fortran -DPART=fortran -DCMAKE_Fortran_COMPILER=${CMAKE_Fortran_COMPILER})
    set(ways package)
    if(PkgConfig_FOUND)
      list(APPEND ways make)
    endif()
    foreach(way ${ways})
      add_consumer(${way} plain.f90 consumer ${fortran})
      if(TARGET ocean_budget)
        add_consumer(${way} ranks.f90 consumer ${fortran})
      endif()
      block()
        set(from_sources .from_sources)
        add_consumer(${way} plain.f90 consumer ${fortran})
      endblock()
    endforeach()
  endif()

  if(SUMAC_CUDA)
    set(parts cuda)
  endif()
  foreach(part mpi sundials)
    if(TARGET sumac_${part})
      list(APPEND parts ${part})
    endif()
  endforeach()
  sumac_describe_sundials(found)
  set(options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} ${toolkit})
  add_test(NAME Consumer.IsRefusedAnotherCudaMpiOrSundials
           COMMAND ${CMAKE_COMMAND} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/refusals -DSUMAC_BUILD=${PROJECT_BINARY_DIR}
                   -DCXX=${CMAKE_CXX_COMPILER} "-DOPTIONS=${options}" "-DPARTS=${parts}" -DSUNDIALS_HEADERS=${found_headers}
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/refusals.cmake)
endif()

add_consumer(subdirectory plain.cpp consumer ${embedded} -DCMAKE_CXX_FLAGS=-ffast-math
             -DPART=$<IF:$<BOOL:${SUMAC_TEST_WHOLE_EMBEDDING}>,sumac,dots>)
# It is among the longest, so it starts first.
set_tests_properties(Consumer.subdirectory.plain.cpp PROPERTIES COST 100)
# FetchContent builds the library just as add_subdirectory does, so this one compiles only the caller.
add_consumer(fetch ${fetched} caller ${embedded})
