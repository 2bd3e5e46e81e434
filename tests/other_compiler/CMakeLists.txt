# Callers that another compiler than the library's builds. They link only if both give each symbol the same name.
set(SUMAC_OTHER_COMPILER "" CACHE STRING "A C++ compiler, other than the library's, for the tests of linking across them")
set(SUMAC_OTHER_RUNTIME "" CACHE FILEPATH "That compiler's libstdc++, if it is newer than the library's")
if(NOT SUMAC_OTHER_COMPILER)
  return()
endif()
add_custom_target(other_compiler_tests)

# Only the compiling is the other's. The program is linked like any of this build's.
function(add_other_caller name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  set(target other_compiler_${name})
  add_executable(${target})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_include_directories(${target} PRIVATE ..)
  target_link_libraries(${target} PRIVATE ${SUMAC_OTHER_RUNTIME} ${arg_LIBRARIES})
  set(definitions $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  # /usr/include comes last, since it must not hide that compiler's own C library.
  set(folders $<FILTER:$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include/?$>)
  foreach(source ${arg_SOURCES})
    cmake_path(GET source STEM stem)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d COMMAND_EXPAND_LISTS VERBATIM
      COMMAND ${SUMAC_OTHER_COMPILER} -x c++ -std=c++20 -O0 -fPIC -MD -MF ${object}.d -o ${object}
              "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
              "-isystem$<JOIN:${folders},;-isystem>" -idirafter/usr/include
              -c ${CMAKE_CURRENT_SOURCE_DIR}/${source})
    target_sources(${target} PRIVATE ${object})
  endforeach()
  add_dependencies(other_compiler_tests ${target})
  add_test(NAME OtherCompiler.${name} COMMAND ${target})
  set_tests_properties(OtherCompiler.${name} PROPERTIES TIMEOUT 300)
endfunction()

add_other_caller(calls SOURCES calls.cpp ../soak/functors.cu ../soak/many_sums.cpp ../soak/vectors.cpp
                 LIBRARIES sumac::sumac)
if(TARGET sumac_sundials)
  add_other_caller(nvector SOURCES nvector.cpp LIBRARIES sumac::sundials SUNDIALS::cvode_${sumac_sundials_kind})
endif()
