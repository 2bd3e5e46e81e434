# Installs Sumac in WORK, and offers it mocks of another CUDA, MPI and SUNDIALS. PARTS lists those that were built.
cmake_minimum_required(VERSION 3.25)
file(REMOVE_RECURSE ${WORK})
execute_process(COMMAND ${CMAKE_COMMAND} --install ${SUMAC_BUILD} --prefix ${WORK}/prefix OUTPUT_QUIET
                COMMAND_ERROR_IS_FATAL ANY)

# The command must fail with `words`, or succeed if there are none.
function(expect words)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  string(REGEX REPLACE "[ \n]+" " " joined "${output}")
  if((words AND (status EQUAL 0 OR NOT joined MATCHES "${words}")) OR (NOT words AND NOT status EQUAL 0))
    message(SEND_ERROR "${ARGN}\nshould have said '${words}', and ended with ${status}:\n${output}")
  endif()
endfunction()

function(configure words part)
  expect("${words}" ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/refused -B ${WORK}/build ${OPTIONS}
         -DCMAKE_PREFIX_PATH=${WORK}/prefix -DPART=${part} -DWHEN= -DCOMPONENTS= -DCMAKE_MODULE_PATH= ${ARGN})
endfunction()

# As a caller who uses make would.
function(include_header words header)
  expect("${words}" ${CXX} -std=c++20 -M -MG -x c++ -I${WORK}/prefix/include ${ARGN} ${WORK}/prefix/include/sumac/${header})
endfunction()

configure("" sumac)
if(cuda IN_LIST PARTS)
  foreach(version 11.8.0 99.0.0)
    file(WRITE ${WORK}/cuda/FindCUDAToolkit.cmake "set(CUDAToolkit_FOUND ON)\nset(CUDAToolkit_VERSION ${version})\n")
    configure("built for CUDA [0-9.]+ or a later [0-9]+.x, and this project has CUDA ${version}" sumac
              -DCMAKE_MODULE_PATH=${WORK}/cuda)
  endforeach()
endif()

if(mpi IN_LIST PARTS)
  file(WRITE ${WORK}/mpi/mpi.h "typedef int MPI_Fint;\n")
  file(WRITE ${WORK}/mpi/FindMPI.cmake "add_library(MPI::MPI_CXX INTERFACE IMPORTED)\n"
                                       "target_include_directories(MPI::MPI_CXX INTERFACE ${WORK}/mpi)\n")
  set(refusal "sumac::mpi was built for the [A-Za-z5 ]+, and this")
  configure("${refusal} project has an MPI with an ABI of its own" mpi -DCMAKE_MODULE_PATH=${WORK}/mpi)
  configure("" sumac -DCMAKE_MODULE_PATH=${WORK}/mpi)
  include_header("${refusal} file" sumac_mpi.h -I${WORK}/mpi)
  include_header("${refusal} file" mpi.hpp -I${WORK}/mpi)
endif()

if(sundials IN_LIST PARTS)
  file(WRITE ${WORK}/sundials/SUNDIALSConfig.cmake "add_library(SUNDIALS::nvecserial_shared INTERFACE IMPORTED)\n"
       "target_include_directories(SUNDIALS::nvecserial_shared INTERFACE ${WORK}/sundials)\n")
  file(READ ${SUNDIALS_HEADERS}/sundials/sundials_config.h config)
  set(mock -DSUNDIALS_DIR=${WORK}/sundials)
  set(refusal "sumac::sundials was built for SUNDIALS [67][0-9.]+ .double precision, ..-bit indices, [a-z]+ MPI., and this")

  # Each mock is the real configuration with one change.
  set(olds "VERSION_MINOR " "DOUBLE_PRECISION" "INT64_T" "INT32_T" "MPI_ENABLED 1" "MPI_ENABLED 0")
  set(news "VERSION_MINOR 1" "SINGLE_PRECISION" "INT32_T" "INT64_T" "MPI_ENABLED 0" "MPI_ENABLED 1")
  foreach(old new IN ZIP_LISTS olds news)
    string(REPLACE "\n#define SUNDIALS_${old}" "\n#define SUNDIALS_${new}" changed "${config}")
    if(NOT changed STREQUAL config)
      file(WRITE ${WORK}/sundials/sundials/sundials_config.h "${changed}")
      configure("${refusal} project has" sundials ${mock} -DWHEN=after)
      include_header("${refusal} file" sundials.hpp -I${WORK}/sundials -I${SUNDIALS_HEADERS})
    endif()
  endforeach()
  configure("${refusal} project has" sundials ${mock} -DWHEN=before)
  configure("${refusal} project has" sumac ${mock} -DWHEN=before -DCOMPONENTS=sundials)
  configure("" sumac ${mock} -DWHEN=before)
endif()
file(REMOVE_RECURSE ${WORK})
