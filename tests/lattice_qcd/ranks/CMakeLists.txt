add_executable(halo_tests)
sumac_sources(halo_tests main.cpp deadline_test.cpp halo_test.cu split_test.cpp)
target_link_libraries(halo_tests PRIVATE sumac_qcd sumac_test_support)
sumac_own_target(halo_tests)

foreach(ranks 2 3 4 6)
  sumac_test_on_ranks(Halos.Cpu.${ranks} ${ranks} $<TARGET_FILE:halo_tests> --backend cpu)
endforeach()

if(SUMAC_CUDA)
  foreach(ranks 2 3 4)
    set(names Halos.Mpi.${ranks})
    sumac_test_on_ranks(Halos.Mpi.${ranks} ${ranks} $<TARGET_FILE:halo_tests> --backend cuda)
    if(TARGET sumac_nccl)
      list(APPEND names Halos.Nccl.${ranks})
      sumac_test_on_ranks(Halos.Nccl.${ranks} ${ranks} ${sumac_one_gpu} $<TARGET_FILE:halo_tests> --backend cuda
                          --transport nccl)
    endif()
    set_tests_properties(${names} PROPERTIES RUN_SERIAL ON
                         SKIP_REGULAR_EXPRESSION "needs a GPU and its driver")
  endforeach()
endif()

function(test_ending suite message)
  sumac_test_on_ranks(Halos.${suite} 2 $<TARGET_FILE:halo_tests> --backend cpu --gtest_also_run_disabled_tests
                      --gtest_filter=${suite}.*)
  set_tests_properties(Halos.${suite} PROPERTIES PASS_REGULAR_EXPRESSION "halo_tests: ${message}" TIMEOUT 60)
endfunction()
test_ending(Deadline "a planted failure")
test_ending(Silence "rank 1 has waited 3 s for another")
