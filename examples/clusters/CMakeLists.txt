add_executable(clusters main.cpp grey_image.cpp threshold.cu)
target_link_libraries(clusters PRIVATE sumac_program)
sumac_own_target(clusters)
