// Finds the processor's widest vector instructions.
#include <sumac/detail/cpu/instructions.hpp>

namespace sumac::detail {

Instructions widest_instructions() noexcept {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return Instructions::baseline;
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw");
    return avx512 ? Instructions::avx512 : Instructions::avx2;
#else
    return Instructions::baseline;
#endif
}

}  // namespace sumac::detail
