// The engines that interpret a plan.
#pragma once

#include <sumac/accuracy.hpp>
#include <sumac/detail/cpu/context.hpp>
#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/ops/sum.hpp>

#include "algorithms/fuse/plan.hpp"

namespace sumac::detail {

/// What a fusion with sums does with them.
struct Summing {
    Accuracy accuracy = Accuracy::double_precision;
    bool unrounded = false;
    FusionLayout layout{};
    Delivery delivery{};
};

/// Returns `body` of the operation that finishes the sums.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <Accuracy A, class Body>
SUMAC_HOST_DEVICE auto with_rounding([[maybe_unused]] bool unrounded, const Body& body) {
    if constexpr (A != Accuracy::double_precision) {
        if (unrounded) return body(UnroundedSum<double, A>{});
    }
    return body(Sum<double, A>{});
}

/// The plan has at least one member. The handle is empty if it has no sums.
FutureHandle run_plan(CpuContext& context, const char* call, const Plan& plan, const Summing& summing);
FutureHandle run_plan(CudaContext& context, const char* call, const Plan& plan, const Summing& summing);

}  // namespace sumac::detail
