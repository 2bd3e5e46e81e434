# Helpers that Sumac's own targets share.

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
include(${CMAKE_CURRENT_LIST_DIR}/built_for.cmake)

# Finds a package that only `part` needs. If it is missing, one line says so; under SUMAC_STRICT that is an error.
macro(sumac_find_optional package part)
  find_package(${package} QUIET ${ARGN})
  if(NOT ${package}_FOUND)
    if(SUMAC_STRICT)
      message(FATAL_ERROR "sumac: ${package} was not found, and SUMAC_STRICT requires it for ${part}")
    endif()
    message(STATUS "sumac: ${package} was not found, so this build leaves out ${part}")
  endif()
endmacro()

# Adds sources to a target. A .cu file is written once for both back ends, so without CUDA it is compiled as C++.
function(sumac_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(NOT SUMAC_CUDA)
    list(FILTER ARGN INCLUDE REGEX "[.]cu$")
    foreach(source ${ARGN})
      set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
    endforeach()
  endif()
endfunction()

# Passes flags to the host compiler, directly or through nvcc.
function(sumac_host_options target scope)
  foreach(flag ${ARGN})
    target_compile_options(${target} ${scope} $<$<COMPILE_LANGUAGE:CXX>:${flag}>
                           $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${flag}>)
  endforeach()
endfunction()

function(sumac_warnings target)
  sumac_host_options(${target} PRIVATE -Wall -Wextra -Wshadow)
  if(SUMAC_STRICT)
    sumac_host_options(${target} PRIVATE -Werror)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
  endif()
endfunction()

# Gives one of the project's own targets its arithmetic, warnings and sanitizers.
function(sumac_own_target target)
  # An embedding project's -ffast-math must not reach these sources.
  sumac_host_options(${target} PRIVATE -fno-fast-math -ffp-contract=off)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
  sumac_warnings(${target})
  foreach(sanitizer ${SUMAC_SANITIZE})
    sumac_host_options(${target} PRIVATE -fsanitize=${sanitizer} -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${sanitizer})
  endforeach()
endfunction()

# Holds one of the project's own C programs to C99.
function(sumac_own_c_target target)
  set_target_properties(${target} PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  set(flags -pedantic -Wall -Wextra -Wshadow -Wstrict-prototypes -ffp-contract=off $<$<BOOL:${SUMAC_STRICT}>:-Werror>)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C>:${flags}>")
endfunction()

# Holds the project's own Fortran to the standard of 2018.
function(sumac_own_fortran_target target)
  set(flags -std=f2018 -ffp-contract=off $<$<BOOL:${SUMAC_STRICT}>:-Werror>)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANG_AND_ID:Fortran,GNU,LLVMFlang>:${flags}>"
                         "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-Wall;-Wextra;-Wimplicit-interface>")
endfunction()
