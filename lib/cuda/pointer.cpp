// Asks the driver about an address, since the runtime's query would start CUDA and does not give an allocation's end.
#include "runtime/pointer.hpp"

#include <array>

#include "cuda/driver.hpp"

namespace sumac::detail {

PointerAttributes locate(const void* address) {
    const auto get_attributes = SUMAC_DRIVER(cuPointerGetAttributes);
    const auto pointer = reinterpret_cast<CUdeviceptr>(address);
    unsigned type = 0;
    unsigned managed = 0;
    int device = 0;
    CUdeviceptr start = 0;
    std::size_t size = 0;
    std::array questions{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                         CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                         CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    std::array<void*, questions.size()> answers{&type, &managed, &device, &start, &size};
    if (get_attributes == nullptr ||
        get_attributes(questions.size(), questions.data(), answers.data(), pointer) != CUDA_SUCCESS || type == 0) {
        return {};
    }
    const bool device_only = type == CU_MEMORYTYPE_DEVICE && managed == 0;
    return {device_only ? PointerAttributes::Kind::device : PointerAttributes::Kind::shared, device,
            start + size - pointer};
}

}  // namespace sumac::detail
