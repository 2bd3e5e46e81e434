// BiCGStab in single precision on a batch of right-hand sides, with reliable updates in double.
#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <vector>

#include <sumac/reducer.hpp>

#include "lattice_qcd/operator.hpp"

namespace qcd {

/// Each member has a solution and a residual in double, and a correction that the iterations build in single. No number
/// of one member depends on another. Those that give an |r|² give it for the residual of norm 1 that they began with.
template <sumac::Backend B>
class BiCgStab {
public:
    /// `precise` is A in double. Each member starts idle, with a solution of zero.
    BiCgStab(sumac::Reducer<B>& reducer, const Wilson& wilson, const RankGrid& grid, Operator<B, double>& precise,
             int members);

    [[nodiscard]] std::span<Complex> solution(int member) { return part(solutions_, member); }
    [[nodiscard]] std::span<Complex> residual(int member) { return part(residuals_, member); }

    /// Begins to iterate on a member's residual.
    void start(int member);

    /// One iteration of every member. Returns each |r|² by the recurrence.
    std::vector<double> iterate();

    /// Adds `scale` times a member's correction to its solution, takes A times it from its residual, all in double, and
    /// goes on from that residual. Returns its |r|².
    double update(int member, double scale);

    /// Has a member take its residual as its next direction.
    void restart(int member);

    /// Makes a member idle, with a solution of zero.
    void clear(int member);

private:
    using Sums = sumac::Buffer<std::complex<double>>;

    template <class T>
    [[nodiscard]] std::span<T> part(sumac::Buffer<T>& all, int member) const {
        const std::int64_t each = all.size() / members_;
        return std::span{all}.subspan(member * each, each);
    }

    template <class Real>
    [[nodiscard]] QuarkField<Real> fields(int count) const {
        return {reducer_.backend(), count * precise_.elements()};
    }

    sumac::Reducer<B>& reducer_;
    Operator<B, double>& precise_;
    int members_;
    Operator<B, float> sloppy_;
    QuarkField<double> solutions_ = fields<double>(members_);
    QuarkField<double> residuals_ = fields<double>(members_);
    QuarkField<double> correction_ = fields<double>(1);  // of the member that is being updated
    QuarkField<double> image_ = fields<double>(1);       // A times that
    QuarkField<float> x_ = fields<float>(members_);
    QuarkField<float> r_ = fields<float>(members_);
    QuarkField<float> p_ = fields<float>(members_);
    QuarkField<float> v_ = fields<float>(members_);
    QuarkField<float> t_ = fields<float>(members_);
    QuarkField<float> shadow_;
    Sums of_r_{reducer_.backend(), std::int64_t{2} * members_};  // ⟨shadow, r⟩ and |r|²
    Sums of_v_{reducer_.backend(), members_};                    // ⟨shadow, v⟩, or 0 to restart
    Sums of_t_{reducer_.backend(), std::int64_t{2} * members_};  // ⟨t, r⟩ and |t|²
};

}  // namespace qcd
