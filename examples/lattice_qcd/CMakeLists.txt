# nvcc takes longer over the headers than over the kernels of these, so they are compiled as one.
set(small gauge_halo.cu generate.cu measure.cu plaquette.cu normal_equations.cu
  slice_test.cu)
list(TRANSFORM small REPLACE ".+" "#include \"lattice_qcd/\\0\"\n")
string(CONCAT small ${small})
file(CONFIGURE OUTPUT small_kernels.cu CONTENT "${small}")

add_library(sumac_qcd STATIC)
sumac_sources(sumac_qcd operator.cu ${CMAKE_CURRENT_BINARY_DIR}/small_kernels.cu
  bicgstab.cpp lattice.cpp mixed_solver.cpp pion.cpp rank_grid.cpp
  files/checksum.cpp files/gauge_file.cpp files/header.cpp files/input.cpp files/lime.cpp files/milc.cpp files/nersc.cpp
  files/payload.cpp files/site_reader.cpp)
target_link_libraries(sumac_qcd PUBLIC sumac_ranks sumac_solver PRIVATE sumac::axes sumac::fuse sumac::updates)
sumac_own_target(sumac_qcd)

sumac_find_optional(ZLIB "the ILDG and SciDAC reader")
sumac_find_optional(LibXml2 "the ILDG and SciDAC reader")
if(ZLIB_FOUND AND LibXml2_FOUND)
  target_sources(sumac_qcd PRIVATE files/lime_header.cpp files/scidac.cpp files/volumes.cpp files/xml.cpp)
  target_link_libraries(sumac_qcd PRIVATE ZLIB::ZLIB LibXml2::LibXml2)
  target_compile_definitions(sumac_qcd INTERFACE SUMAC_READS_ILDG)
else()
  target_sources(sumac_qcd PRIVATE files/lime_header_left_out.cpp)
endif()

add_executable(lattice_qcd main.cpp)
target_link_libraries(lattice_qcd PRIVATE sumac_qcd)
sumac_own_target(lattice_qcd)

if(PROJECT_IS_TOP_LEVEL)
  add_custom_target(demo COMMAND lattice_qcd --lattice 8x8x8x8 --kappa 0.12 USES_TERMINAL)
endif()
