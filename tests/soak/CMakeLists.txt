add_library(soak_trials STATIC)
sumac_sources(soak_trials functors.cu many_sums.cpp vectors.cpp)
target_include_directories(soak_trials PUBLIC ..)
target_link_libraries(soak_trials PUBLIC sumac::sumac Threads::Threads)

add_executable(soak main.cpp)
target_link_libraries(soak PRIVATE soak_trials sumac_program)
foreach(target soak_trials soak)
  sumac_own_target(${target})
  target_compile_options(${target} PRIVATE $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O1>)
endforeach()

# Alone, since it watches the memory of the whole GPU.
foreach(backend cpu auto)
  add_test(NAME Soak.${backend} COMMAND soak --backend ${backend} --results 30000 --threads 4)
  set_tests_properties(Soak.${backend} PROPERTIES TIMEOUT 300 RUN_SERIAL ON)
endforeach()
