add_executable(ising main.cpp chain.cu)
target_link_libraries(ising PRIVATE sumac_program)
sumac_own_target(ising)
