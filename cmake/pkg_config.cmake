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

  # C needs none of these headers, but C++ does.
  get_target_property(headers CCCL::libcudacxx INTERFACE_INCLUDE_DIRECTORIES)
  set(names sumac)
  set(cuda_flags "")
  set(cuda_libraries "")
  if(SUMAC_CUDA)
    list(APPEND headers ${CUDAToolkit_INCLUDE_DIRS})
    list(APPEND names sumac-cuda)
    set(cuda_flags -DSUMAC_WITH_CUDA)
    cmake_path(GET CUDA_cudart_static_LIBRARY PARENT_PATH cudart_folder)
    set(cuda_libraries "-L${cudart_folder} -lcudart_static")
  elseif(sumac_uses_wheel)
    set(headers "\${libdir}/cmake/sumac/cccl/include")
  endif()
  list(REMOVE_DUPLICATES headers)
  list(TRANSFORM headers PREPEND -I)
  list(JOIN headers " " headers)

  if(TARGET sumac_mpi)
    list(APPEND names sumac-mpi)
  endif()
  foreach(name ${names})
    configure_file(${CMAKE_CURRENT_LIST_DIR}/${name}.pc.in ${name}.pc @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  endforeach()
endblock()
