sumac_add_library(sumac_nccl_transport calls.cpp channel.cpp communicator.cpp)
add_library(sumac::nccl_transport ALIAS sumac_nccl_transport)
target_link_libraries(sumac_nccl_transport PUBLIC sumac_core NCCL::NCCL)

sumac_add_library(sumac_nccl ../../bindings/c/nccl.cpp $<TARGET_OBJECTS:sumac_nccl_transport>)
add_dependencies(sumac_nccl sumac_nccl_transport)
add_library(sumac::nccl ALIAS sumac_nccl)
set_target_properties(sumac_nccl PROPERTIES EXPORT_NAME nccl)
target_link_libraries(sumac_nccl PUBLIC sumac NCCL::NCCL)
