# Static, so that Sumac's kernels and the caller's share one CUDA runtime, and with it the thread's last error.
function(sumac_add_library target)
  add_library(${target} STATIC)
  sumac_sources(${target} ${ARGN})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib
    PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PUBLIC CCCL::CCCL PRIVATE ${CMAKE_DL_LIBS})
  if(SUMAC_CUDA)
    target_compile_definitions(${target} PUBLIC SUMAC_WITH_CUDA)
    target_compile_features(${target} PUBLIC $<BUILD_INTERFACE:cuda_std_20>)
    target_compile_options(${target} PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
    target_link_libraries(${target} PUBLIC CUDA::cudart_static)
  endif()
  sumac_own_target(${target})
endfunction()

# A part of the library that a program can link alone. The sources after CUDA are for a build that has it.
function(sumac_add_component name)
  cmake_parse_arguments(PARSE_ARGV 1 "" "" "" CUDA)
  if(NOT SUMAC_CUDA)
    unset(_CUDA)
  endif()
  sumac_add_library(sumac_${name} ${_UNPARSED_ARGUMENTS} ${_CUDA})
  add_library(sumac::${name} ALIAS sumac_${name})
  # It need not wait for the components that it links.
  set_target_properties(sumac_${name} PROPERTIES OPTIMIZE_DEPENDENCIES ON)
  if(NOT name STREQUAL core)
    target_link_libraries(sumac_${name} PUBLIC sumac_core)
  endif()
  set(sumac_components ${sumac_components} ${name} PARENT_SCOPE)
endfunction()

# The launch queue, futures and threads, which know CUDA only through an interface.
sumac_add_library(sumac_runtime
  base/array_view.cpp base/error.cpp base/grid.cpp base/profile.cpp base/section.cpp base/stencil_domain.cpp base/types.cpp
  runtime/call.cpp runtime/diagnose.cpp runtime/future_handle.cpp runtime/launch_queue.cpp
  runtime/mailbox_reader.cpp runtime/reducer_lock.cpp runtime/replays.cpp runtime/slot.cpp
  runtime/ranks/exchange.cpp runtime/ranks/fingerprint.cpp runtime/ranks/host_exchange.cpp runtime/ranks/message.cpp
  runtime/ranks/poller.cpp runtime/ranks/status.cpp runtime/ranks/stream_exchange.cpp runtime/ranks/transfer_queue.cpp
  runtime/ranks/watchdog.cpp runtime/unread_errors.cpp cpu/openmp.cpp cpu/thread_pool.cpp cpu/thread_team.cpp)

set(sumac_components "")
sumac_add_component(core buffer.cpp reducer.cpp algorithms/vectors.cpp algorithms/block/lists.cpp algorithms/label/box.cpp
  cpu/anchored_run.cpp cpu/context.cpp cpu/exact_lanes.cpp cpu/instructions.cpp
  CUDA cuda/context.cpp cuda/driver_context.cpp cuda/global_kernels.cu cuda/graph.cpp cuda/graph_memory.cpp
       cuda/launch_check.cpp cuda/memory.cpp cuda/modules.cpp cuda/pointer.cpp cuda/replay_count.cu
       cuda/runtime.cpp cuda/shared_reservation.cpp)
if(NOT SUMAC_CUDA)
  target_sources(sumac_core PRIVATE cuda/left_out.cpp)
endif()
target_sources(sumac_core PRIVATE $<TARGET_OBJECTS:sumac_runtime>)
add_dependencies(sumac_core sumac_runtime)

set(fuse batch.cpp checks.cpp fuse.cpp fuse_cpu.cpp fusion.cpp planner.cpp CUDA fuse_cuda.cu)
list(TRANSFORM fuse PREPEND algorithms/fuse/ REGEX "[.]")
sumac_add_component(fuse ${fuse})
sumac_add_component(dots algorithms/blas/dot.cu algorithms/blas/sum.cu)
foreach(name norm_squared norms updates fused_updates fused_sums)
  sumac_add_component(${name} algorithms/blas/${name}.cu)
endforeach()
sumac_sources(sumac_fused_sums algorithms/blas/heavy_quark.cu)
foreach(name dots norm_squared norms updates fused_updates fused_sums)
  target_link_libraries(sumac_${name} PUBLIC sumac_fuse)
endforeach()
set(block_dot block_dot.cu tiles_cpu.cpp CUDA tiles_cuda.cu exact_cuda.cu sliced_plan.cpp)
list(TRANSFORM block_dot PREPEND algorithms/block/ REGEX "[.]")
sumac_add_component(block_dot ${block_dot})
sumac_add_component(block_axpy algorithms/block/block_axpy.cpp algorithms/block/update_cpu.cpp
  CUDA algorithms/block/update_cuda.cu)
sumac_add_component(many algorithms/many/run.cu)
sumac_add_component(strided algorithms/strided/flat_index.cpp algorithms/strided/sections.cpp algorithms/strided/source.cpp)
sumac_add_component(sections algorithms/sections/block_dot.cu algorithms/sections/norms.cu)
set(axes entries.cpp exact_cpu.cpp loops.cpp plan_cpu.cpp strip.cpp sums_cpu.cpp CUDA plan_cuda.cpp sums_cuda.cu exact_cuda.cu)
list(TRANSFORM axes PREPEND algorithms/axes/ REGEX "[.]")
sumac_add_component(axes ${axes})
target_link_libraries(sumac_axes PUBLIC sumac_many)
# Otherwise GCC keeps the branches around a rounding, and does not vectorise it. It changes no result.
set_source_files_properties(algorithms/axes/sums_cpu.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
sumac_add_component(image algorithms/image/image_sums.cu)
sumac_add_component(nine_point algorithms/stencil/nine_point.cu)
foreach(name segments keys label clusters)
  sumac_add_component(${name} algorithms/${name}/${name}.cpp CUDA algorithms/${name}/${name}_cuda.cu)
endforeach()
foreach(name segments keys)
  target_sources(sumac_${name} PRIVATE algorithms/${name}/${name}_cpu.cpp)
  target_link_libraries(sumac_${name} PUBLIC sumac_many)
endforeach()
foreach(name axes keys sections)
  target_link_libraries(sumac_${name} PUBLIC sumac_strided)
endforeach()
target_sources(sumac_label PRIVATE algorithms/label/layout.cpp)

list(TRANSFORM sumac_components PREPEND sumac_ OUTPUT_VARIABLE called_from_c)
sumac_add_component(c bindings/c/arguments.cpp bindings/c/axes.cpp bindings/c/batch_norms.cpp
  bindings/c/blas.cpp bindings/c/coefficients.cpp bindings/c/fuse.cpp
  bindings/c/handles.cpp bindings/c/lattices.cpp bindings/c/many.cpp bindings/c/status.cpp)
target_link_libraries(sumac_c PUBLIC ${called_from_c})

# What the Fortran module calls. It needs no Fortran compiler, so that any installation can serve one.
set(fortran argument blocks handles labels norms request results run solvers sums)
list(TRANSFORM fortran REPLACE ".+" "bindings/fortran/\\0.cpp")
sumac_add_component(fortran_calls ${fortran})
target_link_libraries(sumac_fortran_calls PUBLIC sumac_c)
set(sumac_components ${sumac_components} PARENT_SCOPE)

# One archive of them all.
sumac_add_library(sumac)
add_library(sumac::sumac ALIAS sumac)
foreach(name runtime ${sumac_components})
  target_sources(sumac PRIVATE $<TARGET_OBJECTS:sumac_${name}>)
  add_dependencies(sumac sumac_${name})
endforeach()

# For callers who want their own functors to round the same way on every processor.
add_library(sumac_reproducible INTERFACE)
add_library(sumac::reproducible ALIAS sumac_reproducible)
set_target_properties(sumac_reproducible PROPERTIES EXPORT_NAME reproducible)
target_link_libraries(sumac_reproducible INTERFACE sumac)
target_compile_options(sumac_reproducible INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
sumac_host_options(sumac_reproducible INTERFACE -ffp-contract=off)
# Before 12.3, GCC's vectoriser fuses complex products in spite of that flag (GCC bug 107647), and has no switch for
# that alone. Sumac's own loops use explicit fma, and a test looks for the instructions in them.
set(fuses "$<AND:$<CXX_COMPILER_ID:GNU>,$<VERSION_LESS:$<CXX_COMPILER_VERSION>,12.3>>")
foreach(flag -fno-tree-loop-vectorize -fno-tree-slp-vectorize)
  target_compile_options(sumac_reproducible INTERFACE $<$<AND:${fuses},$<COMPILE_LANGUAGE:CXX>>:${flag}>
                         $<$<AND:${fuses},$<COMPILE_LANGUAGE:CUDA>>:-Xcompiler=${flag}>)
endforeach()
target_compile_definitions(sumac_reproducible INTERFACE $<$<NOT:${fuses}>:SUMAC_TRUSTS_THE_VECTORISER>)

sumac_find_optional(MPI "sumac::mpi, and the examples' ranks" COMPONENTS CXX GLOBAL)
set(SUMAC_USES_MPI ${MPI_FOUND} PARENT_SCOPE)
if(MPI_FOUND)
  add_subdirectory(transport/mpi)
endif()

if(SUMAC_CUDA)
  sumac_find_optional(NCCL "sumac::nccl, and the examples' --transport nccl" 2.18)
  if(NCCL_FOUND)
    add_subdirectory(transport/nccl)
  endif()
endif()

add_subdirectory(bindings/sundials)
if(SUMAC_FORTRAN)
  add_subdirectory(bindings/fortran)
endif()
if(sumac_has_python)
  add_subdirectory(bindings/python)
endif()
