# Finds OpenCV's core and imgproc. Debian ships OpenCV's own package file only with all of its modules.
find_path(OpenCVImgproc_INCLUDE_DIR opencv2/imgproc.hpp PATH_SUFFIXES opencv4)
find_library(OpenCVImgproc_LIBRARY opencv_imgproc)
find_library(OpenCVImgproc_CORE_LIBRARY opencv_core)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(OpenCVImgproc
  REQUIRED_VARS OpenCVImgproc_LIBRARY OpenCVImgproc_CORE_LIBRARY OpenCVImgproc_INCLUDE_DIR)

if(OpenCVImgproc_FOUND AND NOT TARGET OpenCVImgproc::OpenCVImgproc)
  add_library(OpenCVImgproc::OpenCVImgproc INTERFACE IMPORTED)
  target_include_directories(OpenCVImgproc::OpenCVImgproc INTERFACE ${OpenCVImgproc_INCLUDE_DIR})
  target_link_libraries(OpenCVImgproc::OpenCVImgproc INTERFACE ${OpenCVImgproc_LIBRARY} ${OpenCVImgproc_CORE_LIBRARY})
endif()
