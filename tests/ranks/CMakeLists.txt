add_executable(rank_tests)
sumac_sources(rank_tests main.cpp calls_test.cpp graph_test.cpp lost_test.cpp order_test.cpp functors_test.cu
  ../support/vectors.cpp)
target_include_directories(rank_tests PRIVATE ../../lib)
target_link_libraries(rank_tests PRIVATE $<TARGET_NAME_IF_EXISTS:sumac_nccl> sumac::mpi sumac_test_support)
sumac_own_target(rank_tests)
sumac_build_lightly(rank_tests)

# main.cpp explains the transports.
function(test_transport transport ranks filter)
  set(name Ranks.${transport}.${ranks}${ARGN})
  set(wrapper "")
  if(transport STREQUAL nccl)
    set(wrapper ${sumac_one_gpu})
  endif()
  sumac_test_on_ranks(${name} ${ranks} ${wrapper} $<TARGET_FILE:rank_tests> ${transport} --gtest_filter=${filter})
  # Processes take turns on a GPU, and a kernel that waits for another rank uses all of its turn.
  if(transport MATCHES "nccl|threads" AND ranks GREATER 1 AND SUMAC_CUDA)
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK waiting_kernels)
  endif()
endfunction()

# A typed test's 0 is the CPU, and its 1 the GPU.
foreach(ranks 1 2 3 4)
  test_transport(mpi ${ranks} -*Death*:*Asynchronous*)
endforeach()
# More than send each other the first message.
test_transport(mpi 9 "*/0.Sums*:*/0.Extremes*:*/0.RanksThat*:*/0.ARefusal*")
foreach(ranks 1 3)
  test_transport(threads ${ranks} -*Death*)
endforeach()
if(SUMAC_CUDA)
  test_transport(mpi 3 *Death* .Trap)
  test_transport(threads 3 *Death* .Trap)
  test_transport(staged 4 "*/1.*:*/0.*Kernel*")
endif()
if(TARGET sumac_nccl)
  test_transport(nccl 1 "GlobalCalls/2.*:GlobalGraph/2.*:*Asynchronous/1.*")
  test_transport(nccl 3 "*/1.*-*Asynchronous/1*:*Kernels/1*:*Misuse/1*")
  test_transport(nccl 2 "*Asynchronous/0*:*Kernels/0*:*Misuse/0*")
endif()

target_sources(sumac_tests PRIVATE programs_test.cpp)
