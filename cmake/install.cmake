# Installs the headers, the library and the package that `find_package(sumac)` reads.
include(CMakePackageConfigHelpers)
set(sumac_package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/sumac)

install(TARGETS sumac sumac_reproducible EXPORT sumac)
if(TARGET sumac_mpi)
  install(TARGETS sumac_mpi EXPORT sumac)
endif()
if(TARGET sumac_sundials)
  install(TARGETS sumac_sundials EXPORT sumac)
  set(SUMAC_HAS_SUNDIALS ON)
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT sumac NAMESPACE sumac:: FILE sumac-targets.cmake DESTINATION ${sumac_package_directory})

configure_package_config_file(cmake/sumac-config.cmake.in sumac-config.cmake
                              INSTALL_DESTINATION ${sumac_package_directory})
write_basic_package_version_file(sumac-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/sumac-config.cmake ${PROJECT_BINARY_DIR}/sumac-config-version.cmake
              cmake/cuda20.cmake DESTINATION ${sumac_package_directory})
include(${CMAKE_CURRENT_LIST_DIR}/pkg_config.cmake)
