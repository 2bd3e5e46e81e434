// Runs an epilogue on the GPU, for results that the ranks have merged on the host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/ops/split.hpp>
#include <sumac/detail/runtime/result_writer.hpp>

namespace sumac::detail {

template <class Op>
__global__ void epilogue_kernel(const LaunchParams params, const Op op, const StageOf<Op>* stages) {
    const std::uint32_t index = (blockIdx.x * blockDim.x) + threadIdx.x;
    if (index < params.count)
        ScalarWriter{params}.write(index, op.apply_epilogue(stages[index], static_cast<int>(index)));
}

template <class Op>
FutureHandle run_epilogue_on_device(CudaContext& context, const char* call, const Op& op,
                                    std::span<const std::byte> stages, const Delivery& delivery) {
    constexpr unsigned threads = 32;
    const auto count = static_cast<std::int64_t>(stages.size() / sizeof(StageOf<Op>));
    const auto* const copy = reinterpret_cast<const StageOf<Op>*>(context.workspace(call, stages, 0));
    const LaunchRequest request{
        .call = call, .count = count, .entry_bytes = sizeof(ResultOf<Op>), .delivery = delivery, .fences = true};
    return context.launch(request, [&](const LaunchParams& params) {
        context.start(call, epilogue_kernel<Op>, {pieces_of(count, threads), threads}, params, op, copy);
    });
}

}  // namespace sumac::detail
