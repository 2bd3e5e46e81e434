// Queues the solver's iterations in batches, and looks at one batch while the next runs.
#include "common/conjugate_gradients.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>
#include <utility>

#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>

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
ConjugateGradients<B>::ConjugateGradients(sumac::Reducer<B>& reducer, std::int64_t n, Sweeps sweeps, bool capture)
    : reducer_{reducer},
      sweeps_{std::move(sweeps)},
      x_{reducer.backend(), n},
      r_{reducer.backend(), n},
      directions_{reducer.backend(), kept_directions * n},
      state_{reducer.backend(), 1} {
    if (capture) batch_.emplace(reducer, [this] { return queue_batch(); });
}

template <sumac::Backend B>
std::span<double> ConjugateGradients<B>::direction(int k) {
    return std::span{directions_}.subspan((k + kept_directions) % kept_directions * x_.size(), x_.size());
}

template <sumac::Backend B>
sumac::Future<Progress> ConjugateGradients<B>::queue_batch() {
    // A launch costs a few microseconds, and up to two batches run idle after the verdict. Ranks differ in n, and
    // must all queue the same batch. One round of their global sums is long enough to hide the next launch.
    const std::int64_t n = x_.size();
    const bool on_one_gpu = std::same_as<B, sumac::Cuda> && reducer_.ranks() == 1;
    const std::int64_t rounds = on_one_gpu ? std::clamp<std::int64_t>((1 << 21) / n, 1, 8) : 1;
    SolverState* const state = state_.data();
    sumac::Future<Progress> progress;
    for (std::int64_t round = 0; round < rounds; ++round) {
        for (int k = 0; k < kept_directions; ++k) {
            progress = sweeps_({.old_p = direction(k - 1).data(),
                                .p = direction(k).data(),
                                .r = r_.data(),
                                .find_alpha = {state, &state->alphas[k]},
                                .find_beta = {state}});
        }
        sumac::block_axpy(reducer_, sumac::Resident{state->alphas},
                          sumac::columns_of(directions_.data(), n, kept_directions, n), sumac::list_of(x_));
    }
    return progress;
}

template <sumac::Backend B>
Progress ConjugateGradients<B>::solve(std::span<const double> b, Goal goal,
                                      const std::function<void(const Progress&)>& observe) {
    const double source_squared = sumac::norm_squared(reducer_, b).get();
    SolverState start{.goal = goal, .progress = {source_squared, source_squared}};
    start.progress.judge(goal);
    state_.copy_from({&start, 1});
    sumac::fill(reducer_, 0, x_);
    sumac::fill(reducer_, 0, direction(-1));
    sumac::copy(reducer_, b, r_);
    sumac::Future<Progress> next;
    if (batch_) next = batch_->launch();
    for (;;) {
        const Progress progress = (batch_ ? std::exchange(next, batch_->launch()) : queue_batch()).get();
        if (observe) observe(progress);
        if (progress.verdict != Verdict::running) return progress;
    }
}

template class ConjugateGradients<sumac::Cpu>;
#ifdef SUMAC_WITH_CUDA
template class ConjugateGradients<sumac::Cuda>;
#endif

}  // namespace program
