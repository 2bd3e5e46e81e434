// Conjugate gradients whose coefficients, and whose decision to stop, never leave the back end.
#pragma once

#include <cfloat>
#include <cstdint>
#include <functional>
#include <optional>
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
    std::int64_t iterations = 0;
    Verdict verdict = Verdict::running;

    SUMAC_HOST_DEVICE void judge(Goal goal) {
        if (!(residual_squared <= DBL_MAX)) {
            verdict = Verdict::broke_down;
        } else if (residual_squared <= goal.tolerance * goal.tolerance * source_squared) {
            verdict = Verdict::converged;
        } else if (iterations >= goal.most_iterations) {
            verdict = Verdict::out_of_iterations;
        }
    }

    /// |r| / |b|, or 0 if b is.
    [[nodiscard]] double relative_residual() const;

    /// Throws `std::runtime_error` unless the solve has converged.
    void require_converged() const;
};

/// The directions that are kept, so that x takes that many steps in one pass over memory.
inline constexpr int kept_directions = 4;

struct SolverState {
    Goal goal;
    Progress progress;
    double beta = 0;
    double curvature = 0;  // the last ⟨p, A p⟩
    double alphas[kept_directions] = {};
};

/// The epilogue of ⟨p, A p⟩, which finds alpha. Once there is a verdict that is 0, so the iterations that are already
/// queued change neither x nor r.
struct FindAlpha {
    SolverState* state;
    double* alpha;

    SUMAC_HOST_DEVICE void operator()(double curvature) const {
        Progress& progress = state->progress;
        const bool running = progress.verdict == Verdict::running;
        const bool sound = curvature > 0 && curvature <= DBL_MAX;
        *alpha = running && sound ? progress.residual_squared / curvature : 0;
        state->curvature = curvature;
        if (running && !sound) progress.verdict = Verdict::broke_down;
    }
};

/// The epilogue of |r|², which judges the iteration and finds beta.
struct FindBeta {
    SolverState* state;

    SUMAC_HOST_DEVICE Progress operator()(double residual_squared) const {
        Progress progress = state->progress;
        double beta = 0;
        if (progress.verdict == Verdict::running) {
            beta = residual_squared / progress.residual_squared;
            progress.residual_squared = residual_squared;
            ++progress.iterations;
            progress.judge(state->goal);
        }
        state->beta = beta;
        state->progress = progress;
        return progress;
    }
};

/// An iteration's vectors, and its two epilogues.
struct Iteration {
    const double* old_p;
    double* p;
    double* r;
    FindAlpha find_alpha;
    FindBeta find_beta;

    [[nodiscard]] SUMAC_HOST_DEVICE const double* alpha() const { return find_alpha.alpha; }
    [[nodiscard]] SUMAC_HOST_DEVICE const double* beta() const { return &find_beta.state->beta; }
};

/// The operator's part. It queues p = r + beta old_p and ⟨p, A p⟩, and then r -= alpha A p and |r|², each sum with its
/// epilogue, and returns the future of the second. How it fuses those with A is up to it.
using Sweeps = std::function<sumac::Future<Progress>(const Iteration&)>;

/// Solves A x = b for a symmetric, positive definite A on `n` reals. A Hermitian one is that on its parts.
/// On several ranks, `n` is this rank's own. Any halo among them must be zero in b.
template <sumac::Backend B>
class ConjugateGradients {
public:
    /// With `capture`, a batch of iterations is one graph, so `sweeps` must not wait for the back end.
    ConjugateGradients(sumac::Reducer<B>& reducer, std::int64_t n, Sweeps sweeps, bool capture = true);
    ConjugateGradients(const ConjugateGradients&) = delete;
    ConjugateGradients& operator=(const ConjugateGradients&) = delete;
    ~ConjugateGradients() = default;

    /// Iterates from x = 0 until there is a verdict, and shows `observe` the way there.
    Progress solve(std::span<const double> b, Goal goal, const std::function<void(const Progress&)>& observe = {});

    [[nodiscard]] const sumac::Buffer<double>& solution() const { return x_; }

private:
    sumac::Future<Progress> queue_batch();
    std::span<double> direction(int k);

    sumac::Reducer<B>& reducer_;
    Sweeps sweeps_;
    sumac::Buffer<double> x_;
    sumac::Buffer<double> r_;
    sumac::Buffer<double> directions_;
    sumac::Buffer<SolverState> state_;
    std::optional<sumac::Graph<B, sumac::Future<Progress>>> batch_;  // none without `capture`
};

}  // namespace program
