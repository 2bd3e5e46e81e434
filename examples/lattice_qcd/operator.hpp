// The operator A that the solvers invert, on one rank or on several.
//
// Where all extents are even, H joins even sites only to odd ones. M s = e, with e on an even site, is then A s = e on
// the even sites, where A = 1 - κ² H H, and s = κ H s on the odd ones. Otherwise A is M.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>

#include <sumac/reducer.hpp>

#include "common/conjugate_gradients.hpp"
#include "lattice_qcd/rank_grid.hpp"
#include "lattice_qcd/wilson.hpp"

namespace qcd {

/// That of the fields that A acts on. No critical kappa is above 1/4. Far beyond that, the preconditioning would square
/// the condition number.
inline Parity solved_parity(const Lattice& part, double kappa) {
    for (int axis = 0; axis < dimensions; ++axis) {
        if (part.whole_extent(axis) % 2 != 0) return Parity::both;
    }
    return std::abs(kappa) <= 0.25 ? Parity::even : Parity::both;
}

/// A on `fields` fields that lie one after another. All ranks apply it together, and may make it alone.
template <sumac::Backend B, class Real>
class Operator {
    using Z = ComplexOf<Real>;

public:
    Operator(sumac::Reducer<B>& reducer, const Wilson& wilson, const RankGrid& grid, int fields = 1);
    Operator(const Operator&) = delete;
    Operator& operator=(const Operator&) = delete;
    ~Operator();

    [[nodiscard]] const Lattice& lattice() const { return wilson_.links.lattice; }
    [[nodiscard]] Parity parity() const { return solved_parity(lattice(), wilson_.kappa); }

    /// In one field.
    [[nodiscard]] std::int64_t elements() const { return elements_in_field(lattice(), parity()); }

    /// κ H in, from the last application, if A acts on the even sites.
    [[nodiscard]] const Z* odd() const { return odd_.data(); }

    /// Call it before a capture.
    void connect();

    void apply(const Z* in, Z* out) { apply(wilson_, in, out); }
    void apply_dagger(const Z* in, Z* out) { apply(wilson_.dagger(), in, out); }

    /// `apply`, whose last launch also gives |out|² to `find_alpha`.
    void apply(const Z* in, Z* out, const program::FindAlpha& find_alpha)
        requires std::same_as<Real, double>;

private:
    struct Sweeps;

    void apply(const Wilson& wilson, const Z* in, Z* out);

    /// Queues all but the last hop, and returns that.
    WilsonSite<Real> begin(const Wilson& wilson, const Z* in, Z* out);

    Wilson wilson_;
    int fields_;
    sumac::Buffer<TileOf<float>> rounded_;  // none in double
    QuarkField<Real> odd_;
    std::unique_ptr<Sweeps> sweeps_;
};

}  // namespace qcd
