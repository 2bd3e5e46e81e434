# Installs the headers, the library and the package that `find_package(sumac)` reads.
include(CMakePackageConfigHelpers)
set(sumac_package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/sumac)

install(TARGETS sumac sumac_reproducible EXPORT sumac)
# The package and a header each record what a part was built for. The header also reaches callers who use make.
foreach(part mpi sundials)
  if(TARGET sumac_${part})
    install(TARGETS sumac_${part} EXPORT sumac)
    cmake_language(CALL sumac_describe_${part} built)
    if(NOT built_description)
      message(FATAL_ERROR "sumac: the headers that sumac::${part} is built with could not be identified")
    endif()
    set(sumac_built_for_${part} "${built_description}")
    configure_file(cmake/built_for.h.in built_for/${part}.h @ONLY)
    install(FILES ${PROJECT_BINARY_DIR}/built_for/${part}.h DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/sumac/built_for)
  endif()
endforeach()
set(sumac_cuda ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT sumac NAMESPACE sumac:: FILE sumac-targets.cmake DESTINATION ${sumac_package_directory})

configure_package_config_file(cmake/sumac-config.cmake.in sumac-config.cmake
                              INSTALL_DESTINATION ${sumac_package_directory})
write_basic_package_version_file(sumac-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/sumac-config.cmake ${PROJECT_BINARY_DIR}/sumac-config-version.cmake
              cmake/built_for.cmake cmake/cuda20.cmake DESTINATION ${sumac_package_directory})
include(${CMAKE_CURRENT_LIST_DIR}/pkg_config.cmake)
install(FILES LICENSE README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(PROJECT_IS_TOP_LEVEL)
  # `cpack` makes an archive of all that is installed, to be unpacked anywhere.
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_PACKAGE_FILE_NAME sumac-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}-cuda${CUDAToolkit_VERSION_MAJOR})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_PACKAGE_FILE_NAME sumac-${PROJECT_VERSION})
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git(/|$)" "^${PROJECT_SOURCE_DIR}/build")
  include(CPack)
endif()
