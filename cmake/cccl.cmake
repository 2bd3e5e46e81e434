# Finds libcu++ for a build without CUDA: an installed CCCL, or else NVIDIA's wheel. Sets sumac_uses_wheel if it is the
# wheel, which then lies in sumac_wheel.
set(sumac_wheel ${PROJECT_BINARY_DIR}/cccl)
find_package(CCCL 3 CONFIG QUIET GLOBAL COMPONENTS libcudacxx)

if(NOT CCCL_FOUND)
  block()
    message(STATUS "sumac: CCCL 3 was not found, so pip fetches NVIDIA's wheel nvidia-cuda-cccl")
    find_package(Python3 QUIET COMPONENTS Interpreter)
    set(status 1)
    set(output "Python 3 was not found.")
    set(download ${PROJECT_BINARY_DIR}/cccl-download)
    if(Python3_FOUND)
      execute_process(COMMAND ${Python3_EXECUTABLE} -m pip download --no-deps --only-binary=:all: --require-hashes
                              --platform manylinux2014_x86_64 -r ${CMAKE_CURRENT_LIST_DIR}/cccl.txt --dest ${download}
                      RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    endif()
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "sumac: a build without CUDA needs the headers of CCCL 3, and pip could not fetch them. "
                          "Install pip, or install CCCL and name its prefix in CMAKE_PREFIX_PATH.\n${output}")
    endif()
    file(GLOB archive ${download}/*.whl)
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${download})
    file(GLOB licence ${download}/*.dist-info/licenses/License.txt)
    set(from ${download}/nvidia/cu13)
    file(COPY ${from}/include/cccl/cuda ${from}/include/cccl/nv DESTINATION ${sumac_wheel}/include)
    file(COPY ${from}/lib/cmake/cccl ${from}/lib/cmake/libcudacxx DESTINATION ${sumac_wheel}/lib/cmake)
    file(COPY ${licence} DESTINATION ${sumac_wheel})
    file(REMOVE_RECURSE ${download})
  endblock()
  # Unlike hints, these two are not moved under the root of a cross build.
  set(CCCL_DIR ${sumac_wheel}/lib/cmake/cccl CACHE PATH "The folder of CCCL's package file" FORCE)
  set(libcudacxx_DIR ${sumac_wheel}/lib/cmake/libcudacxx CACHE PATH "The folder of libcu++'s package file" FORCE)
  find_package(CCCL 3 CONFIG REQUIRED GLOBAL COMPONENTS libcudacxx)
endif()

cmake_path(IS_PREFIX sumac_wheel "${CCCL_DIR}" sumac_uses_wheel)
