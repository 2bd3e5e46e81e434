// Runs an epilogue on the GPU, for results that the ranks have merged on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/mailbox.hpp>

namespace sumac::detail {

template <class Op>
__global__ void epilogue_kernel(const LaunchParams params, const Op op, const StageOf<Op>* stages) {
    const std::uint32_t index = (blockIdx.x * blockDim.x) + threadIdx.x;
    if (index < params.count) publish(params, index, op.apply_epilogue(stages[index], static_cast<int>(index)));
}

template <class Op>
FutureHandle run_epilogue_on_device(CudaContext& context, const char* call, Op op, std::span<const std::byte> stages,
                                    void* destination) {
    constexpr unsigned threads = 32;
    const auto count = static_cast<std::int64_t>(stages.size() / sizeof(StageOf<Op>));
    std::byte* copy = context.workspace(call, stages);
    const LaunchRequest needs{
        .call = call, .count = count, .result_bytes = sizeof(ResultOf<Op>), .destination = destination, .fences = true};
    return context.launch(needs, [&](LaunchParams params) {
        void* arguments[] = {&params, &op, static_cast<void*>(&copy)};
        context.start(call,
                      {.function = reinterpret_cast<const void*>(&epilogue_kernel<Op>),
                       .blocks = ((count - 1) / threads) + 1,
                       .threads = threads},
                      arguments);
    });
}

}  // namespace sumac::detail
