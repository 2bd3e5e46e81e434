# Enables CUDA for one architecture, unless the user chose others, and finds the toolkit's libraries.
if(NOT sumac_has_nvcc)
  message(FATAL_ERROR "sumac: SUMAC_CUDA is ON, and no nvcc that works was found. Put it on the PATH, or name it in "
                      "CMAKE_CUDA_COMPILER, or build for the CPU alone with -DSUMAC_CUDA=OFF.")
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(sumac_choose_architecture ON)
endif()
enable_language(CUDA)
if(sumac_choose_architecture)
  # The local GPU's, else sm_90. Either comes with PTX, so newer GPUs can run it too.
  string(REGEX MATCH "^[0-9]+" sumac_architecture "${CMAKE_CUDA_ARCHITECTURES_NATIVE}")
  if(NOT sumac_architecture)
    set(sumac_architecture 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${sumac_architecture} CACHE STRING "CUDA architectures" FORCE)
endif()
# An embedding project that enabled CUDA first may have nvcc's default without knowing it.
message(STATUS "sumac: the kernels are built for CMAKE_CUDA_ARCHITECTURES=${CMAKE_CUDA_ARCHITECTURES}")

include(${CMAKE_CURRENT_LIST_DIR}/cuda20.cmake)
if(NOT PROJECT_IS_TOP_LEVEL)
  # The embedding project's own CUDA sources need the same.
  foreach(name CUDA20_STANDARD_COMPILE_OPTION CUDA20_EXTENSION_COMPILE_OPTION CUDA_COMPILE_FEATURES)
    set(CMAKE_${name} ${CMAKE_${name}} PARENT_SCOPE)
  endforeach()
endif()

find_package(CUDAToolkit 12.8 REQUIRED GLOBAL)
find_package(CCCL CONFIG REQUIRED GLOBAL HINTS ${CUDAToolkit_LIBRARY_DIR}/cmake)
