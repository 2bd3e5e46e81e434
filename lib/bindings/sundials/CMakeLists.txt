# SUNDIALS 6 refuses a range of versions that spans two series, so the version is checked below.
sumac_find_optional(SUNDIALS "sumac::sundials and the reaction_diffusion example" CONFIG GLOBAL)
if(NOT SUNDIALS_FOUND)
  return()
endif()

# Sumac's own programs take the static libraries if there are any, and then also run on a machine without SUNDIALS.
set(kind shared)
if(TARGET SUNDIALS::nvecserial_static)
  set(kind static)
endif()
set(sumac_sundials_kind ${kind} CACHE INTERNAL "The kind of SUNDIALS's libraries that Sumac's programs link")

sumac_describe_sundials(found)
if(SUNDIALS_VERSION VERSION_LESS 6.4.1 OR SUNDIALS_VERSION VERSION_GREATER_EQUAL 8 OR NOT found_description MATCHES double)
  set(refusal "sumac::sundials needs SUNDIALS 6.4.1 to 7.x in double precision, and found ${SUNDIALS_VERSION} in ${SUNDIALS_DIR}")
  if(SUMAC_STRICT)
    message(FATAL_ERROR "${refusal}")
  endif()
  message(STATUS "${refusal}, so this build leaves it out")
  return()
endif()

sumac_add_library(sumac_sundials kernels.cu call.cpp reductions.cpp updates.cpp vector.cpp versions.cpp)
add_library(sumac::sundials ALIAS sumac_sundials)
set_target_properties(sumac_sundials PROPERTIES EXPORT_NAME sundials)
target_link_libraries(sumac_sundials PUBLIC sumac)

# It needs only SUNDIALS's headers, so a caller can link either kind of its libraries.
target_include_directories(sumac_sundials SYSTEM PUBLIC $<BUILD_INTERFACE:${found_headers}>)

if(SUNDIALS_VERSION VERSION_LESS 7)
  # versions.cpp says why.
  foreach(pair N_VClone=sumac_nvector_clone N_VCloneEmpty=sumac_nvector_clone_empty N_VGetArrayPointer=sumac_nvector_array)
    target_link_options(sumac_sundials INTERFACE $<HOST_LINK:LINKER:--defsym=${pair}>)
  endforeach()
elseif(found_description MATCHES "with MPI")
  # Its headers include <mpi.h>, and its targets link MPI's for C, which FindMPI makes only if that language is enabled.
  enable_language(C)
  find_package(MPI REQUIRED COMPONENTS C CXX GLOBAL)
  target_link_libraries(sumac_sundials PUBLIC MPI::MPI_CXX)
endif()
