# The package `sumac`. pip installs it; any other build leaves it in python/, for PYTHONPATH.
set(package ${PROJECT_BINARY_DIR}/python/sumac)

function(sumac_add_python_module name)
  nanobind_add_module(${name} STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN sumac ${ARGN})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  # Its copy of the CUDA runtime must not meet PyTorch's or CuPy's.
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  sumac_own_target(${name})
  # Python.h declares common words, such as `digit`, globally.
  target_compile_options(${name} PRIVATE -Wno-shadow)
  add_dependencies(sumac_python ${name})
  if(SKBUILD)
    install(TARGETS ${name} DESTINATION sumac)
  endif()
endfunction()

add_custom_target(sumac_python)
sumac_add_python_module(_core array.cpp caller.cpp calls.cpp fusions.cpp future.cpp gpu.cpp module.cpp shared_reducer.cpp)
foreach(name axes block_dot clusters dots fuse keys label norms)
  target_link_libraries(_core PRIVATE sumac::${name})
endforeach()

if(TARGET sumac::mpi_transport)
  sumac_add_python_module(_mpi mpi.cpp)
  target_link_libraries(_mpi PRIVATE sumac::mpi_transport)
  set_target_properties(_mpi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/sumac sumac/*.py sumac/*.pyi sumac/py.typed)
file(MAKE_DIRECTORY ${package})
foreach(source ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/sumac/${source} ${package}/${source} SYMBOLIC)
endforeach()
