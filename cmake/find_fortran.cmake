# Enables Fortran, and the C of the module's shim, if SUMAC_FORTRAN is on. That is the default where Sumac is the top
# project and finds a compiler, and where the project that embeds it uses Fortran.
include(${CMAKE_CURRENT_LIST_DIR}/fortran.cmake)
set(sumac_has_fortran OFF)
if(CMAKE_Fortran_COMPILER_LOADED)
  set(sumac_has_fortran ON)
elseif(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD AND NOT DEFINED SUMAC_FORTRAN)
  # A search would find the host's compiler.
  if(NOT CMAKE_CROSSCOMPILING)
    include(CheckLanguage)
    check_language(Fortran)
  endif()
  if(CMAKE_Fortran_COMPILER)
    set(sumac_has_fortran ON)
  else()
    # So that a later run looks again.
    unset(CMAKE_Fortran_COMPILER CACHE)
  endif()
endif()
if(NOT DEFINED SUMAC_FORTRAN)
  set(SUMAC_FORTRAN ${sumac_has_fortran})
endif()
if(NOT SUMAC_FORTRAN)
  return()
endif()

enable_language(C Fortran)
# Before 12, gfortran's descriptors for C are wrong in many ways.
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" AND CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 12)
  message(STATUS "sumac: gfortran is older than 12, so this build leaves out sumac::fortran")
  set(SUMAC_FORTRAN OFF)
endif()
