# Installs the pkg-config files, for codes that are built with make.
block()
  # Paths start from the file's own folder, so that it is right under any `--prefix`.
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${folder} OUTPUT_VARIABLE to_headers)

  # The library is static, and a C or Fortran compiler adds none of what it needs.
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime INCLUDE REGEX "c[+][+]")
  list(TRANSFORM runtime PREPEND -l)
  list(JOIN runtime " " runtime)

  # C needs none of these, but C++ does.
  get_target_property(cccl_headers CCCL::libcudacxx INTERFACE_INCLUDE_DIRECTORIES)
  set(cuda_flags ${cccl_headers} ${CUDAToolkit_INCLUDE_DIRS})
  list(REMOVE_DUPLICATES cuda_flags)
  list(TRANSFORM cuda_flags PREPEND -I)
  list(JOIN cuda_flags " " cuda_flags)
  cmake_path(GET CUDA_cudart_static_LIBRARY PARENT_PATH cuda_libraries)

  set(names sumac sumac-cuda)
  if(TARGET sumac_mpi)
    list(APPEND names sumac-mpi)
  endif()
  foreach(name ${names})
    configure_file(${CMAKE_CURRENT_LIST_DIR}/${name}.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endforeach()
endblock()
