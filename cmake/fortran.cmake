# Builds the module `sumac`. Sumac's own build uses this, and so does a project that has another Fortran compiler.

# In the order in which they must be compiled.
set(sumac_fortran_sources sumac_calls.f90 sumac_reducers.f90 sumac_ranks.f90 sumac_totals.f90 sumac_norms.f90
    sumac_many.f90 sumac_solvers.f90 sumac_labels.f90 sumac.f90)

# Adds the static library `target` from the sources in `folder`, with its .mod files in <target>/ of the current binary
# folder. The languages C and Fortran must be enabled.
function(sumac_add_fortran_module target folder)
  file(REAL_PATH ${CMAKE_Fortran_COMPILER} compiler)
  cmake_path(GET compiler PARENT_PATH bin)
  find_file(binding ISO_Fortran_binding.h NO_CACHE NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
            PATHS ${SUMAC_FORTRAN_BINDING_DIR} ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${bin}/../include/flang ${bin}/../include)
  if(NOT binding)
    message(FATAL_ERROR "sumac: the ISO_Fortran_binding.h of ${CMAKE_Fortran_COMPILER} was not found; "
                        "set SUMAC_FORTRAN_BINDING_DIR to its folder")
  endif()
  # A copy, since the C compiler must not see that compiler's other headers.
  set(made ${CMAKE_CURRENT_BINARY_DIR}/${target})
  configure_file(${binding} ${made}/binding/ISO_Fortran_binding.h COPYONLY)

  list(TRANSFORM sumac_fortran_sources PREPEND ${folder}/ OUTPUT_VARIABLE sources)
  add_library(${target} STATIC ${ARGN} ${sources} ${folder}/descriptor.c)
  set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY ${made}/modules POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} SYSTEM PRIVATE $<$<COMPILE_LANGUAGE:C>:${made}/binding>)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${made}/modules>)
  # Threads call it at once, whatever the project's own flags are.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-frecursive>)
endfunction()
