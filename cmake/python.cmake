# Finds Python and nanobind, and sets sumac_has_python. Outside pip's own build, it first makes an environment in
# python-env/, to which pip adds whichever packages of the tests the interpreter lacks.
set(sumac_has_python OFF)
set(sumac_python_parts 3.11 COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})

if(SKBUILD)
  find_package(Python ${sumac_python_parts} REQUIRED)
  set(sumac_python ${Python_EXECUTABLE})
else()
  sumac_find_optional(Python "the Python package" ${sumac_python_parts})
  if(NOT Python_FOUND)
    return()
  endif()
  set(sumac_python ${PROJECT_BINARY_DIR}/python-env/bin/python)
  execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/python/environment.py
                          ${PROJECT_BINARY_DIR}/python-env
                  RESULT_VARIABLE sumac_status OUTPUT_VARIABLE sumac_output ERROR_VARIABLE sumac_output)
  if(NOT sumac_status EQUAL 0)
    if(SUMAC_STRICT)
      message(FATAL_ERROR "sumac: SUMAC_STRICT requires the Python package, and its environment failed:\n${sumac_output}")
    endif()
    message(STATUS "sumac: this build leaves out the Python package, as its environment failed:\n${sumac_output}")
    return()
  endif()
endif()

execute_process(COMMAND ${sumac_python} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_DIR
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)
set(sumac_has_python ON)
