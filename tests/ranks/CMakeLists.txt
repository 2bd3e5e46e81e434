add_executable(rank_tests main.cpp calls_test.cpp order_test.cpp functors_test.cu ../support/vectors.cpp)
target_link_libraries(rank_tests PRIVATE sumac::mpi sumac_test_support)
sumac_own_target(rank_tests)
foreach(ranks 1 2 3 4)
  sumac_test_on_ranks(Ranks.${ranks} ${ranks} $<TARGET_FILE:rank_tests> --gtest_filter=-*Death*)
endforeach()
sumac_test_on_ranks(Ranks.Trap 3 $<TARGET_FILE:rank_tests> --gtest_filter=*Death*)

target_sources(sumac_tests PRIVATE programs_test.cpp)
