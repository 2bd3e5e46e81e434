# The slots, counters, futures and threads, which know CUDA only through an interface.
add_library(sumac_core OBJECT
  runtime/diagnose.cpp base/error.cpp base/grid.cpp runtime/launch_queue.cpp runtime/mailbox_reader.cpp base/range.cpp
  runtime/exchange.cpp runtime/message.cpp base/profile.cpp runtime/reducer_lock.cpp runtime/replays.cpp runtime/slot.cpp
  runtime/future_handle.cpp runtime/unread_errors.cpp cpu/openmp.cpp cpu/thread_pool.cpp cpu/thread_team.cpp)
target_include_directories(sumac_core PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE .)
target_compile_features(sumac_core PUBLIC cxx_std_20)
target_link_libraries(sumac_core PUBLIC CCCL::CCCL CUDA::toolkit ${CMAKE_DL_LIBS})

# Static, so that its kernels and the caller's share one CUDA runtime, and with it the thread's last error.
add_library(sumac STATIC $<TARGET_OBJECTS:sumac_core>
  algorithms/blas/sums_cuda.cu algorithms/blas/fused_sums_cuda.cu algorithms/blas/fused_updates_cuda.cu algorithms/blas/norms_cuda.cu
  algorithms/blas/sums_cpu.cpp algorithms/blas/fused_sums_cpu.cpp algorithms/blas/fused_updates_cpu.cpp algorithms/blas/norms_cpu.cpp
  algorithms/block/tiles_cuda.cu algorithms/block/block_cuda.cu algorithms/block/block_cpu.cpp algorithms/block/lists.cpp
  algorithms/axes/slices_cuda.cu algorithms/segments/segments_cuda.cu algorithms/keys/keys_cuda.cu
  algorithms/axes/slices_cpu.cpp algorithms/segments/segments_cpu.cpp algorithms/keys/keys_cpu.cpp algorithms/image/sums_cuda.cu algorithms/image/sums_cpu.cpp
  algorithms/stencil/nine_point_cuda.cu algorithms/stencil/nine_point_cpu.cpp base/stencil_domain.cpp
  algorithms/label/label_cuda.cu algorithms/label/label_cpu.cpp algorithms/label/box.cpp algorithms/label/layout.cpp
  algorithms/clusters/clusters_cuda.cu algorithms/clusters/clusters_cpu.cpp
  bindings/c/arguments.cpp bindings/c/blas.cpp bindings/c/handles.cpp bindings/c/lattices.cpp bindings/c/many.cpp bindings/c/status.cpp
  buffer.cpp cpu/anchored_run.cpp cpu/context.cpp cpu/exact_lanes.cpp cpu/instructions.cpp
  cuda/context.cpp cuda/graph.cpp cuda/graph_memory.cpp cuda/launch_check.cpp cuda/modules.cpp cuda/driver_context.cpp
  cuda/pointer.cpp cuda/replay_count.cu cuda/runtime.cpp cuda/shared_reservation.cpp)
add_library(sumac::sumac ALIAS sumac)
target_include_directories(sumac PRIVATE .
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(sumac PUBLIC cxx_std_20 $<BUILD_INTERFACE:cuda_std_20>)
target_compile_options(sumac PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>)
target_link_libraries(sumac PUBLIC CCCL::CCCL CUDA::cudart_static PRIVATE ${CMAKE_DL_LIBS})

foreach(target sumac sumac_core)
  sumac_own_target(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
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

add_subdirectory(bindings/sundials)
