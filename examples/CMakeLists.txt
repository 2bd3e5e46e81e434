add_library(sumac_program STATIC common/program.cpp)
target_include_directories(sumac_program PUBLIC .)
target_link_libraries(sumac_program PUBLIC sumac::reproducible)
sumac_own_target(sumac_program)

add_subdirectory(lattice_qcd)

add_executable(gram_schmidt gram_schmidt/main.cpp)
target_link_libraries(gram_schmidt PRIVATE sumac_program)
sumac_own_target(gram_schmidt)
