add_library(sumac_poisson STATIC)
sumac_sources(sumac_poisson problem.cu)
target_link_libraries(sumac_poisson PUBLIC sumac_ranks sumac_solver PRIVATE sumac::norm_squared sumac::fused_updates sumac::nine_point)
sumac_own_target(sumac_poisson)

add_executable(poisson main.cpp)
target_link_libraries(poisson PRIVATE sumac_poisson sumac_picture)
sumac_own_target(poisson)
