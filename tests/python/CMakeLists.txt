# The modules run side by side. Under SUMAC_REQUIRE_GPU, kinds.py makes a skip a failure.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.py)
if(NOT TARGET _mpi)
  list(REMOVE_ITEM modules ranks_test.py)
endif()
foreach(module ${modules})
  string(REPLACE _test.py "" name ${module})
  add_test(NAME Python.${name} COMMAND ${sumac_python} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/${module})
  set_tests_properties(Python.${name} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;SUMAC_MPIRUN=${mpirun_words}")
  # These hold the GPU up, or have a deadline.
  if(name MATCHES "streams|ranks")
    set_tests_properties(Python.${name} PROPERTIES RUN_SERIAL ON)
  endif()
endforeach()
