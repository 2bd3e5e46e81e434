add_library(sumac_poisson STATIC problem.cu)
target_link_libraries(sumac_poisson PUBLIC sumac_ranks)
sumac_own_target(sumac_poisson)

add_executable(poisson main.cpp)
target_link_libraries(poisson PRIVATE sumac_poisson)
sumac_own_target(poisson)
