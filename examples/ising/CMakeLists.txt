add_executable(ising)
sumac_sources(ising chain.cu main.cpp)
target_link_libraries(ising PRIVATE sumac_picture sumac::label)
sumac_own_target(ising)
