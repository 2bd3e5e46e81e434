add_executable(clusters)
sumac_sources(clusters threshold.cu main.cpp grey_image.cpp)
target_link_libraries(clusters PRIVATE sumac_picture sumac::label)
sumac_own_target(clusters)
