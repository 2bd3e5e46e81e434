// Conjugate gradients whose coefficients, and whose decision to stop, never leave the back end.
#pragma once

#include <cfloat>
#include <cstdint>
#include <functional>
#include <span>

#include <sumac/buffer.hpp>
#include <sumac/graph.hpp>
#include <sumac/host_device.hpp>
#include <sumac/reducer.hpp>

namespace program {

struct Goal {
    double tolerance;  // of |r| / |b|
    std::int64_t most_iterations;
};

enum class Verdict : std::uint8_t { running, converged, out_of_iterations, broke_down };

struct Progress {
    double residual_squared;  // |r|² by the recurrence
    double source_squared;    // |b|²
    std::int64_t iterations;
    Verdict verdict;

    /// |r| / |b|, or 0 if b is.
    [[nodiscard]] double relative_residual() const;

    /// Throws `std::runtime_error` unless the solve has converged.
    void require_converged() const;
};

struct SolverState {
    Goal goal;
    Progress progress;
    double alpha;
    double new_residual_squared;
};

/// The epilogue of ⟨p, A p⟩. It judges the last iteration, and finds the next one's step. Once there is a verdict
/// that step is 0, so the iterations that are already queued change neither x nor r.
struct StepLength {
    SolverState* state;

    SUMAC_HOST_DEVICE Progress operator()(double curvature) const {
        Progress progress = state->progress;
        if (progress.verdict == Verdict::running) {
            progress.residual_squared = state->new_residual_squared;
            if (progress.iterations == 0) progress.source_squared = progress.residual_squared;
            progress.verdict = judge(progress, state->goal, curvature);
        }
        const bool goes_on = progress.verdict == Verdict::running;
        if (goes_on) ++progress.iterations;
        state->alpha = goes_on ? progress.residual_squared / curvature : 0;
        state->progress = progress;
        return progress;
    }

private:
    SUMAC_HOST_DEVICE static Verdict judge(const Progress& progress, Goal goal, double curvature) {
        if (!(progress.residual_squared <= DBL_MAX)) return Verdict::broke_down;
        if (progress.residual_squared <= goal.tolerance * goal.tolerance * progress.source_squared) {
            return Verdict::converged;
        }
        if (!(curvature > 0 && curvature <= DBL_MAX)) return Verdict::broke_down;
        return progress.iterations < goal.most_iterations ? Verdict::running : Verdict::out_of_iterations;
    }
};

/// Solves A x = b for a symmetric, positive definite A on `n` reals. A Hermitian one is that on its parts.
template <sumac::Backend B>
class ConjugateGradients {
public:
    /// Queues ap = A p, and reduces ⟨p, A p⟩ with `epilogue`.
    using Operator = std::function<sumac::Future<Progress>(const double* p, double* ap, StepLength epilogue)>;

    ConjugateGradients(sumac::Reducer<B>& reducer, std::int64_t n, Operator apply);
    ConjugateGradients(const ConjugateGradients&) = delete;
    ConjugateGradients& operator=(const ConjugateGradients&) = delete;
    ~ConjugateGradients() = default;

    /// Iterates from x = 0 until there is a verdict, and shows `observe` the way there.
    Progress solve(std::span<const double> b, Goal goal, const std::function<void(const Progress&)>& observe = {});

    [[nodiscard]] const sumac::Buffer<double>& solution() const { return x_; }

private:
    sumac::Future<Progress> queue_batch();

    sumac::Reducer<B>& reducer_;
    Operator apply_;
    sumac::Buffer<double> x_;
    sumac::Buffer<double> r_;
    sumac::Buffer<double> p_;
    sumac::Buffer<double> ap_;
    sumac::Buffer<SolverState> state_;
    sumac::Graph<B, sumac::Future<Progress>> batch_;
};

}  // namespace program
