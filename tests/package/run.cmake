# Copies the consumer to a temporary folder, builds it against Sumac in the given WAY, and checks what it prints.
execute_process(COMMAND mktemp -d OUTPUT_VARIABLE work OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

function(step)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0)
    file(REMOVE_RECURSE ${work})
    message(FATAL_ERROR "${ARGN}\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

file(COPY ${CMAKE_CURRENT_LIST_DIR}/consumer DESTINATION ${work})
if(WAY STREQUAL "package")
  step(${CMAKE_COMMAND} --install ${SUMAC_BUILD} --prefix ${work}/prefix)
endif()
step(${CMAKE_COMMAND} -S ${work}/consumer -B ${work}/build -DWAY=${WAY} -DSOURCE=${SOURCE}
     -DSUMAC_SOURCE=${SUMAC_SOURCE} -DCMAKE_PREFIX_PATH=${work}/prefix ${OPTIONS})
step(${CMAKE_COMMAND} --build ${work}/build --parallel 4)
step(${work}/build/consumer)
file(REMOVE_RECURSE ${work})

set(expected "^cpu 14\n(cuda 14\n)?$")
if("$ENV{SUMAC_REQUIRE_GPU}" STREQUAL "1")
  set(expected "^cpu 14\ncuda 14\n$")
endif()
if(NOT output MATCHES "${expected}")
  message(FATAL_ERROR "the consumer printed:\n${output}")
endif()
