include(FetchContent)
include(GoogleTest)
set(INSTALL_GTEST OFF)
set(BUILD_GMOCK OFF)
FetchContent_Declare(GTest GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG v1.15.2 GIT_SHALLOW ON
                     SYSTEM FIND_PACKAGE_ARGS 1.12 CONFIG)
FetchContent_MakeAvailable(GTest)
find_package(Threads REQUIRED)

cmake_path(SET default_data NORMALIZE ${PROJECT_SOURCE_DIR}/../shared/data)
set(SUMAC_REFERENCE_DATA ${default_data} CACHE PATH "The folder of published gauge fields, images, datasets and exact sums")

add_library(sumac_test_support INTERFACE)
target_include_directories(sumac_test_support INTERFACE .)
target_compile_definitions(sumac_test_support INTERFACE SUMAC_REFERENCE_DATA="${SUMAC_REFERENCE_DATA}")
target_link_libraries(sumac_test_support INTERFACE GTest::gtest_main Threads::Threads)

# Makes each test of a GoogleTest program a test of CTest's. The time limit turns a hang into a failure.
#
# On a GPU each process pays for CUDA's start, so `ctest -C Sharded -LE single` runs the same tests in SHARDS processes
# instead. CTest cannot report a skip within one of those, so there a skip is a failure.
#
# Processes take turns on a GPU, and a kernel that waits for another rank uses all of its turn. So tests with such
# kernels run alone: here, those that ALONE names.
function(sumac_discover_tests target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SHARDS;ALONE" "")
  gtest_discover_tests(${target} DISCOVERY_TIMEOUT 60 ${arg_UNPARSED_ARGUMENTS} PROPERTIES TIMEOUT 300 LABELS single)
  if(NOT arg_SHARDS)
    set(arg_SHARDS 1)
  endif()
  foreach(shard RANGE 1 ${arg_SHARDS})
    math(EXPR index "${shard} - 1")
    add_test(NAME Shard.${target}.${index} CONFIGURATIONS Sharded COMMAND ${target} --gtest_brief=1
             --gtest_filter=-${arg_ALONE})
    set_tests_properties(Shard.${target}.${index} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "  SKIPPED "
                         ENVIRONMENT "GTEST_TOTAL_SHARDS=${arg_SHARDS};GTEST_SHARD_INDEX=${index}")
  endforeach()
  if(arg_ALONE)
    add_test(NAME Shard.${target}.alone CONFIGURATIONS Sharded COMMAND ${target} --gtest_filter=${arg_ALONE})
    set_tests_properties(Shard.${target}.alone PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "  SKIPPED " RUN_SERIAL ON)
  endif()
endfunction()

# For a suite whose C++ files call compiled code, where optimising them fully would cost build time and check no more.
function(sumac_build_lightly target)
  target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<gtest/gtest.h$<ANGLE-R>;<sumac/sumac.hpp$<ANGLE-R>>")
  target_compile_options(${target} PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O1>)
endfunction()

if(TARGET sumac_mpi)
  # Open MPI's flags for more ranks than cores, over shared memory and loopback alone.
  set(SUMAC_MPIRUN_FLAGS --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader
      --mca oob_tcp_if_include lo --mca plm isolated CACHE STRING "The tests' flags for mpirun")
  set(sumac_mpirun ${MPIEXEC_EXECUTABLE} ${SUMAC_MPIRUN_FLAGS})
  list(JOIN sumac_mpirun " " mpirun_words)
  target_compile_definitions(sumac_test_support INTERFACE SUMAC_MPIRUN="${mpirun_words}")
endif()
if(TARGET sumac_nccl)
  set(sumac_one_gpu ${CMAKE_CURRENT_SOURCE_DIR}/ranks/one_gpu.sh)
  target_compile_definitions(sumac_test_support INTERFACE SUMAC_WITH_NCCL SUMAC_ONE_GPU="${sumac_one_gpu}")
endif()

function(sumac_test_on_ranks name ranks)
  add_test(NAME ${name} COMMAND ${sumac_mpirun} -n ${ranks} ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

add_executable(protocol_tests protocol/protocol_test.cpp protocol/replay_test.cpp protocol/superaccumulator_test.cpp
  protocol/wide_test.cpp protocol/exchange_test.cpp protocol/lost_ranks_test.cpp protocol/message_test.cpp
  protocol/poller_test.cpp protocol/team_test.cpp)
target_include_directories(protocol_tests PRIVATE ../lib)
target_link_libraries(protocol_tests PRIVATE sumac_runtime sumac_test_support)

set(functor_tests accuracy_test.cu delivery_test.cu overflow_test.cu stencil/offsets_test.cu ops_test.cu reduce_test.cu
  exact/functors_test.cu exact/ways.cu dynamic_array_test.cu stencil/functors_test.cu graph/epilogue_test.cu
  lattice_qcd/wilson_test.cu label/in_place_test.cu)
add_executable(sumac_tests)
if(SUMAC_CUDA)
  target_sources(sumac_tests PRIVATE cuda/foreign_types_test.cu cuda/host_writes_test.cu cuda/misuse_test.cu
    cuda/reduce_arg_test.cu cuda/stream_test.cu exact/kernels_test.cu group_test.cu graph/capture_test.cu ../benchmarks/classic_sweeps.cu)
endif()
sumac_sources(sumac_tests ${functor_tests}
  blas/scales_test.cpp matrix_order_test.cpp shared_reducer_test.cpp unread_errors_test.cpp
  exact/calls_test.cpp accumulate/exact_test.cpp blas/sums_test.cpp blas/norms_test.cpp blas/updates_test.cpp
  fuse/calls_test.cpp fuse/formulas_test.cpp fuse/norms_test.cpp krylov_test.cpp
  block_dot_test.cpp block_axpy_test.cpp slices_test.cpp many/axes_test.cpp image_test.cpp gram_schmidt_test.cpp support/vectors.cpp
  stencil/nine_point_test.cpp blas/resident_test.cpp graph/graph_test.cpp poisson/solver_test.cpp
  poisson/program_test.cpp lattice_qcd/pion_test.cpp lattice_qcd/memory_test.cpp lattice_qcd/grid_test.cpp
  label/shapes_test.cpp label/edges_test.cpp label/calls_test.cpp label/measures_test.cpp label/centroids_test.cpp
  label/parts_test.cpp section_test.cpp ising_test.cpp buffer_test.cpp reducer_test.cpp cpu/engine_test.cpp cpu/anchored_run_test.cpp
  examples_test.cpp lattice_qcd/formats_test.cpp
  lattice_qcd/files_test.cpp lattice_qcd/values_test.cpp support/allocations.cpp)
target_include_directories(sumac_tests PRIVATE .. ../lib)
target_link_libraries(sumac_tests PRIVATE sumac::sumac sumac_qcd sumac_poisson sumac_picture sumac_test_support)
target_compile_definitions(sumac_tests PRIVATE SUMAC_LATTICE_QCD="$<TARGET_FILE:lattice_qcd>"
                           SUMAC_GRAM_SCHMIDT="$<TARGET_FILE:gram_schmidt>" SUMAC_POISSON="$<TARGET_FILE:poisson>"
                           SUMAC_ISING="$<TARGET_FILE:ising>" SUMAC_KRYLOV="$<TARGET_FILE:krylov>")
add_dependencies(sumac_tests lattice_qcd gram_schmidt poisson ising krylov)
sumac_build_lightly(sumac_tests)
# These test the headers' own arithmetic.
set_source_files_properties(accumulate/exact_test.cpp cpu/engine_test.cpp exact/calls_test.cpp exact/mpfr_test.cpp
  ${functor_tests}
  PROPERTIES COMPILE_OPTIONS $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O3> SKIP_PRECOMPILE_HEADERS ON)

if(TARGET clusters)
  find_package(ZLIB REQUIRED)  # as libpng does
  target_sources(sumac_tests PRIVATE clusters/program_test.cpp)
  target_link_libraries(sumac_tests PRIVATE ZLIB::ZLIB)
  target_compile_definitions(sumac_tests PRIVATE SUMAC_CLUSTERS="$<TARGET_FILE:clusters>")
  add_dependencies(sumac_tests clusters)
endif()

sumac_find_optional(MPFR "the property tests of exact sums and fusions")
if(MPFR_FOUND)
  target_sources(sumac_tests PRIVATE exact/mpfr_test.cpp exact/block_dot_test.cpp fuse/random_test.cpp many/random_axes_test.cpp
    many/random_segments_test.cpp many/random_keys_test.cpp)
  target_link_libraries(sumac_tests PRIVATE MPFR::MPFR)
endif()

sumac_find_optional(Eigen3 "the tests with Eigen's types" CONFIG)
if(Eigen3_FOUND)
  target_sources(sumac_tests PRIVATE fuse/eigen_test.cpp)
  target_link_libraries(sumac_tests PRIVATE Eigen3::Eigen)
endif()

if(TARGET sumac_mpi)
  add_subdirectory(ranks)
  add_subdirectory(lattice_qcd/ranks)
endif()
if(TARGET sumac_nccl)
  add_subdirectory(nccl)
endif()

sumac_own_target(protocol_tests)
sumac_own_target(sumac_tests)
sumac_discover_tests(protocol_tests)
sumac_discover_tests(sumac_tests SHARDS 12 ALONE "NcclProgram*:RanksProgram/1.*")

if(TARGET sumac_python)
  add_subdirectory(python)
endif()
add_subdirectory(c)
if(TARGET sumac_fortran)
  add_subdirectory(fortran)
endif()
add_subdirectory(soak)
add_subdirectory(runtime)
if(TARGET sumac_sundials)
  add_subdirectory(sundials)
endif()

if(NOT SUMAC_SANITIZE)
  add_subdirectory(callers)
  add_subdirectory(other_compiler)
  add_subdirectory(same_bits)
  if(SUMAC_CUDA)
    add_subdirectory(manual)
  endif()
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(package)
  endif()
endif()
