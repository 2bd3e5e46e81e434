# Finds MPFR and GMP for the tests. Static libraries come first, so that the tests also run on a machine without them.
find_path(MPFR_INCLUDE_DIR mpfr.h)
find_library(MPFR_LIBRARY NAMES libmpfr.a mpfr)
find_library(MPFR_GMP_LIBRARY NAMES libgmp.a gmp)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(MPFR REQUIRED_VARS MPFR_LIBRARY MPFR_GMP_LIBRARY MPFR_INCLUDE_DIR)
if(MPFR_FOUND)
  add_library(MPFR::MPFR INTERFACE IMPORTED)
  target_include_directories(MPFR::MPFR INTERFACE ${MPFR_INCLUDE_DIR})
  target_link_libraries(MPFR::MPFR INTERFACE ${MPFR_LIBRARY} ${MPFR_GMP_LIBRARY})
endif()
