# Sets sumac_has_nvcc to whether there is a CUDA compiler that works. It does not look if SUMAC_CUDA is OFF.
set(sumac_has_nvcc OFF)
if(DEFINED SUMAC_CUDA AND NOT SUMAC_CUDA)
  return()
endif()

include(CheckLanguage)
# In CMake 3.25, check_language ignores the user's host compiler, and then hides that variable.
block()
  if(CMAKE_CUDA_HOST_COMPILER)
    set(ENV{CUDAHOSTCXX} ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  check_language(CUDA)
endblock()
if(CMAKE_CUDA_COMPILER)
  set(sumac_has_nvcc ON)
else()
  # So that a later run looks again.
  unset(CMAKE_CUDA_COMPILER CACHE)
endif()
