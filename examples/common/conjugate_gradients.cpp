// Queues the solver's iterations in batches, and looks at one batch while the next runs.
#include "common/conjugate_gradients.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <sumac/blas.hpp>

namespace program {

double Progress::relative_residual() const {
    return source_squared == 0 ? 0 : std::sqrt(residual_squared / source_squared);
}

void Progress::require_converged() const {
    if (verdict == Verdict::converged) return;
    std::ostringstream cause;
    if (verdict == Verdict::broke_down) {
        cause << "the solve broke down at iteration " << iterations + 1
              << "; the operator is singular, or its numbers overflow";
    } else {
        cause << "the solve did not converge by iteration " << iterations << "; its relative residual is "
              << relative_residual();
    }
    throw std::runtime_error{cause.str()};
}

template <sumac::Backend B>
ConjugateGradients<B>::ConjugateGradients(sumac::Reducer<B>& reducer, std::int64_t n, Operator apply)
    : reducer_{reducer},
      apply_{std::move(apply)},
      x_{reducer.backend(), n},
      r_{reducer.backend(), n},
      p_{reducer.backend(), n},
      ap_{reducer.backend(), n},
      state_{reducer.backend(), 1},
      batch_{reducer, [this] { return queue_batch(); }} {}

template <sumac::Backend B>
sumac::Future<Progress> ConjugateGradients<B>::queue_batch() {
    // A launch costs a few microseconds, and up to two batches run idle after the verdict.
    const std::int64_t iterations =
        std::same_as<B, sumac::Cuda> ? std::clamp<std::int64_t>((1 << 23) / std::max<std::int64_t>(x_.size(), 1), 4, 32)
                                     : 1;
    SolverState* const state = state_.data();
    const sumac::Resident alpha{&state->alpha};
    const auto beta =
        sumac::Resident{&state->new_residual_squared} / sumac::Resident{&state->progress.residual_squared};
    sumac::Future<Progress> progress;
    for (std::int64_t i = 0; i < iterations; ++i) {
        progress = apply_(p_.data(), ap_.data(), StepLength{state});
        sumac::axpy_norm_squared(reducer_, -alpha, ap_, r_, sumac::Into{&state->new_residual_squared});
        sumac::cg_direction(reducer_, alpha, beta, r_, p_, x_);
    }
    return progress;
}

template <sumac::Backend B>
Progress ConjugateGradients<B>::solve(std::span<const double> b, Goal goal,
                                      const std::function<void(const Progress&)>& observe) {
    const SolverState start{.goal = goal, .progress = {}, .alpha = 0, .new_residual_squared = 0};
    state_.copy_from({&start, 1});
    sumac::fill(reducer_, 0, x_);
    sumac::copy(reducer_, b, p_);
    sumac::subtract_norm_squared(reducer_, b, x_, r_, sumac::Into{&state_.data()->new_residual_squared});
    for (auto next = batch_.launch();;) {
        const Progress progress = std::exchange(next, batch_.launch()).get();
        if (observe) observe(progress);
        if (progress.verdict != Verdict::running) return progress;
    }
}

template class ConjugateGradients<sumac::Cpu>;
template class ConjugateGradients<sumac::Cuda>;

}  // namespace program
