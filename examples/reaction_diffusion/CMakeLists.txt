add_executable(reaction_diffusion)
sumac_sources(reaction_diffusion brusselator.cu integrator.cpp main.cpp)
target_link_libraries(reaction_diffusion PRIVATE sumac_ranks sumac::sundials SUNDIALS::cvode_${sumac_sundials_kind})
sumac_own_target(reaction_diffusion)
