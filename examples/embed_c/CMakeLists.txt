enable_language(C)
add_executable(embed_c main.c)
target_link_libraries(embed_c PRIVATE sumac::c)
sumac_own_c_target(embed_c)
