# The examples link only the components that they call. sumac_own_target gives them the arithmetic of sumac::reproducible.

# Under Make, a static library would otherwise not start to compile until those that it links were finished.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

add_library(sumac_program STATIC common/program.cpp)
target_include_directories(sumac_program PUBLIC .)
target_link_libraries(sumac_program PUBLIC sumac::core)

add_library(sumac_solver STATIC common/conjugate_gradients.cpp)
target_link_libraries(sumac_solver PUBLIC sumac_program PRIVATE sumac::block_axpy sumac::norm_squared sumac::updates)

add_library(sumac_picture STATIC)
target_link_libraries(sumac_picture PUBLIC sumac_program)
sumac_find_optional(PNG "the clusters example and the other examples' pictures")
if(PNG_FOUND)
  target_sources(sumac_picture PRIVATE common/picture.cpp)
  target_link_libraries(sumac_picture PUBLIC PNG::PNG)
  target_compile_definitions(sumac_picture INTERFACE SUMAC_WRITES_PNG)
else()
  target_sources(sumac_picture PRIVATE common/picture_left_out.cpp)
endif()

add_library(sumac_ranks STATIC common/ranks.cpp)
target_link_libraries(sumac_ranks PUBLIC sumac_program)
if(TARGET sumac_mpi_transport)
  target_sources(sumac_ranks PRIVATE common/ranks_mpi.cpp)
  target_link_libraries(sumac_ranks PRIVATE sumac::mpi_transport)
else()
  target_sources(sumac_ranks PRIVATE common/ranks_left_out.cpp)
endif()

add_executable(gram_schmidt gram_schmidt/main.cpp)
target_link_libraries(gram_schmidt PRIVATE sumac_program sumac::block_axpy sumac::block_dot sumac::updates)

foreach(target sumac_program sumac_solver sumac_picture sumac_ranks gram_schmidt)
  sumac_own_target(${target})
endforeach()

add_subdirectory(lattice_qcd)
add_subdirectory(poisson)
add_subdirectory(ising)
add_subdirectory(embed_c)
if(PNG_FOUND)
  add_subdirectory(clusters)
endif()
if(TARGET sumac_sundials)
  add_subdirectory(reaction_diffusion)
endif()
