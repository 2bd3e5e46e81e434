# SUNDIALS 7 changed the types of a vector's operations.
sumac_find_optional(SUNDIALS "sumac::sundials and the reaction_diffusion example" 6.4.1...<7 CONFIG GLOBAL)
if(NOT SUNDIALS_FOUND)
  return()
endif()

# Sumac's own programs take the static libraries if there are any, and then also run on a machine without SUNDIALS.
set(kind shared)
if(TARGET SUNDIALS::generic_static)
  set(kind static)
endif()
set(sumac_sundials_kind ${kind} CACHE INTERNAL "The kind of SUNDIALS's libraries that Sumac's programs link")

get_target_property(headers SUNDIALS::generic_${kind} INTERFACE_INCLUDE_DIRECTORIES)
list(GET headers 0 headers)
file(STRINGS ${headers}/sundials/sundials_config.h is_double REGEX "^#define SUNDIALS_DOUBLE_PRECISION")
if(NOT is_double)
  message(STATUS "sumac: SUNDIALS is not built for double precision, so this build leaves out sumac::sundials")
  return()
endif()

add_library(sumac_sundials STATIC kernels_cuda.cu kernels_cpu.cpp call.cpp reductions.cpp updates.cpp vector.cpp)
add_library(sumac::sundials ALIAS sumac_sundials)
set_target_properties(sumac_sundials PROPERTIES EXPORT_NAME sundials POSITION_INDEPENDENT_CODE ON)
target_link_libraries(sumac_sundials PUBLIC sumac)
target_include_directories(sumac_sundials PRIVATE ..)
sumac_own_target(sumac_sundials)

# It needs only SUNDIALS's headers, so a caller can link either kind of its libraries.
target_include_directories(sumac_sundials SYSTEM PUBLIC $<BUILD_INTERFACE:${headers}>)
