// The Wilson operator M = 1 - κ H, where H = Σ [(1 - γ_μ) U_μ(x) δ(x+μ) + (1 + γ_μ) U_μ(x-μ)† δ(x-μ)], at one site.
//
// It is periodic in space and antiperiodic in time. The basis is DeGrand and Rossi's, in which γ5 = diag(1, 1, -1, -1).
#pragma once

#include <concepts>
#include <cstdint>
#include <tuple>

#include <sumac/host_device.hpp>

#include "lattice_qcd/gauge_field.hpp"
#include "lattice_qcd/spinor.hpp"
#include "lattice_qcd/streaming.hpp"

namespace qcd {

struct Wilson {
    Links links;
    double kappa;
    double gamma_sign = 1;
    const TileOf<float>* rounded = nullptr;  // the links again, for single precision

    /// M†, which is M with each γ_μ negated.
    [[nodiscard]] Wilson dagger() const { return {links, kappa, -gamma_sign, rounded}; }

    template <class Real>
    [[nodiscard]] const TileOf<Real>* tiles() const {
        return std::get<const TileOf<Real>*>(std::tuple{links.tiles, rounded});
    }
};

/// out = self - κ H in, or with no `self`, out = κ H in. `out` and `self` have `parity`, and `out` lies apart from
/// `in`.
template <class Real>
struct Hop {
    const ComplexOf<Real>* in;
    ComplexOf<Real>* out;
    const ComplexOf<Real>* self = in;
    Parity parity = Parity::both;
    int fields = 1;  // which is 1 in double
};

/// The sites of a sweep, as equal slices that follow each other in time.
struct SweepShape {
    int sites;
    int slices;
    int fields;
};

/// The fields that a thread takes.
struct FieldShare {
    int first = 0;
    int step = 1;
};

/// The sites of `in` beyond a rank's part.
template <class Real>
struct Ghosts {
    const ComplexOf<Real>* field;
    GhostZone zone;
};

/// A `Hop` at one site. In single precision a thread keeps the site's eight links, and takes the fields in turn.
template <class Real>
class WilsonSite {
    using Z = ComplexOf<Real>;

public:
    WilsonSite(const Wilson& wilson, const Hop<Real>& hop)
        : links_{wilson.links},
          tiles_{wilson.tiles<Real>()},
          hop_{hop},
          factor_{static_cast<Real>(hop.self == nullptr ? wilson.kappa : -wilson.kappa)},
          gamma_sign_{static_cast<Real>(wilson.gamma_sign)},
          in_step_{elements_in_field(links_.lattice, opposite(hop.parity))},
          out_step_{elements_in_field(links_.lattice, hop.parity)} {}

    [[nodiscard]] const Z* in() const { return hop_.in; }

    [[nodiscard]] SweepShape shape() const {
        return {lattice().sites(hop_.parity), lattice().extent[time_axis], hop_.fields};
    }

    [[nodiscard]] SUMAC_HOST_DEVICE bool is_boundary(std::int64_t index) const {
        return lattice().is_boundary(lattice().site_at(static_cast<int>(index), hop_.parity));
    }

    /// Writes the site that `out` keeps at `index`, and returns its |out|². On a rank's part, a site on the boundary
    /// needs the `Ghosts`.
    template <class... Beyond>
    SUMAC_HOST_DEVICE double operator()(std::int64_t index, FieldShare share = {}, const Beyond&... ghosts) const {
        const auto site = static_cast<unsigned>(lattice().site_at(static_cast<int>(index), hop_.parity));
        Neighbour from[directions];
        unsigned rest = site;
        find_neighbours<0>(site, rest, from, ghosts...);
        find_neighbours<1>(site, rest, from, ghosts...);
        find_neighbours<2>(site, rest, from, ghosts...);
        find_neighbours<3>(site, rest, from, ghosts...);
        // The site behind was swept first, so that is the second use of its link, and the last.
        const auto load = [&](int way) {
            return way % 2 == 0 ? load_link(tiles_, site, way / 2)
                                : load_link<true>(tiles_, from[way].link_site, way / 2);
        };
        if constexpr (std::same_as<Real, double>) {
            return write(static_cast<unsigned>(index), 0, from, load);
        } else {
            const MatrixOf<Real> kept[] = {load(0), load(1), load(2), load(3), load(4), load(5), load(6), load(7)};
            double square = 0;
            SUMAC_ROLLED
            for (int field = share.first; field < hop_.fields; field += share.step)
                square += write(static_cast<unsigned>(index), field, from, [&](int way) { return kept[way]; });
            return square;
        }
    }

private:
    /// Forward along axis k is number 2k, and backward is the next.
    static constexpr int directions = 2 * dimensions;

    using Spinor = Z[spins][colours];

    /// Where a hop comes from.
    struct Neighbour {
        const Z* spinor;     // in the first field
        std::int64_t step;   // to the next
        unsigned link_site;  // among the links
        Real phase;
    };

    [[nodiscard]] SUMAC_HOST_DEVICE const Lattice& lattice() const { return links_.lattice; }

    /// `rest` holds the coordinates from `Axis` on, as one number.
    template <int Axis, class... Beyond>
    SUMAC_HOST_DEVICE void find_neighbours(unsigned site, unsigned& rest, Neighbour* from,
                                           const Beyond&... ghosts) const {
        const auto extent = static_cast<unsigned>(lattice().extent[Axis]);
        const auto stride = static_cast<unsigned>(lattice().stride(Axis));
        const unsigned here = Axis == time_axis ? rest : rest % extent;
        const unsigned around = (extent - 1) * stride;
        rest /= extent;
        Neighbour* const pair = from + (2 * Axis);
        pair[0] = own<Axis>(here == extent - 1 ? site - around : site + stride, here == extent - 1);
        pair[1] = own<Axis>(here == 0 ? site + around : site - stride, here == 0);
        if constexpr (sizeof...(ghosts) != 0) {
            if (lattice().is_split(Axis) && here == extent - 1) pair[0] = ghost<Axis>(ghosts..., site, Side::ahead);
            if (lattice().is_split(Axis) && here == 0) pair[1] = ghost<Axis>(ghosts..., site, Side::behind);
        }
    }

    template <int Axis>
    [[nodiscard]] SUMAC_HOST_DEVICE Neighbour own(unsigned site, bool wraps) const {
        const unsigned index = site >> (hop_.parity == Parity::both ? 0U : 1U);
        return {&component(hop_.in, index, 0), in_step_, site, phase<Axis>(wraps)};
    }

    /// The neighbour across a face of a rank's part. Only a hop around the whole lattice is antiperiodic.
    template <int Axis>
    [[nodiscard]] SUMAC_HOST_DEVICE Neighbour ghost(const Ghosts<Real>& ghosts, unsigned site, Side side) const {
        const auto beyond = [&](const GhostZone& zone) {
            return static_cast<unsigned>(zone.beyond(lattice(), static_cast<int>(site), Axis, side));
        };
        const bool wraps = (side == Side::ahead ? lattice().after[Axis] : lattice().before[Axis]) == 0;
        return {ghosts.field + tiled_index(beyond(ghosts.zone), 0, hop_.fields * components),
                std::int64_t{components} * tile_sites, links_.first_ghost + beyond(links_.zone), phase<Axis>(wraps)};
    }

    template <int Axis>
    SUMAC_HOST_DEVICE static Real phase(bool wraps) {
        return Axis == time_axis && wraps ? -1 : 1;
    }

    template <class Link>
    SUMAC_HOST_DEVICE Real write(unsigned index, int field, const Neighbour* from, const Link& link) const {
        Spinor hops = {};
        add_axis<0>(field, from, link, hops);
        add_axis<1>(field, from, link, hops);
        add_axis<2>(field, from, link, hops);
        add_axis<3>(field, from, link, hops);
        for (int k = 0; k < components; ++k) {
            Z& z = hops[k / colours][k % colours];
            z = scale_add(factor_, z,
                          hop_.self == nullptr ? Z{} : component(hop_.self + (field * out_step_), index, k));
        }
        Real square = 0;
        for (int k = 0; k < components; ++k) {
            stream_to(component(hop_.out + (field * out_step_), index, k), hops[k / colours][k % colours]);
            square = add_square(hops[k / colours][k % colours], square);
        }
        return square;
    }

    /// z i^`Turns`.
    template <int Turns>
    SUMAC_HOST_DEVICE static Z turned(Z z) {
        const Z quarter = Turns % 2 == 0 ? z : Z{-z.imag, z.real};
        return Turns % 4 < 2 ? quarter : -quarter;
    }

    template <int Axis, class Link>
    SUMAC_HOST_DEVICE void add_axis(int field, const Neighbour* from, const Link& link, Spinor& hops) const {
        constexpr int forward = 2 * Axis;
        add_hop<Axis, false>(link(forward), from[forward], field, hops);
        add_hop<Axis, true>(link(forward + 1), from[forward + 1], field, hops);
    }

    /// Each upper row of γ_μ has one entry, a power of i, in a lower column.
    template <int Axis, bool Backward>
    SUMAC_HOST_DEVICE void add_hop(const MatrixOf<Real>& link, const Neighbour& from, int field, Spinor& hops) const {
        constexpr int columns[dimensions][2] = {{3, 2}, {3, 2}, {2, 3}, {2, 3}};
        constexpr int turns[dimensions][2] = {{1, 1}, {2, 0}, {1, 3}, {0, 0}};
        const Z* const spinor = from.spinor + (field * from.step);
        add_half<Axis, 0, columns[Axis][0], turns[Axis][0], Backward>(link, spinor, from.phase, hops);
        add_half<Axis, 1, columns[Axis][1], turns[Axis][1], Backward>(link, spinor, from.phase, hops);
    }

    /// 1 ± γ_μ has rank 2: its row `Lower` is a multiple of its row `Upper`, so one product with the link serves both.
    template <int Axis, int Upper, int Lower, int Turns, bool Backward>
    SUMAC_HOST_DEVICE void add_half(const MatrixOf<Real>& link, const Z* spinor, Real phase, Spinor& hops) const {
        const Real sign = Backward ? gamma_sign_ : -gamma_sign_;
        constexpr bool last_use = Backward && Axis == time_axis;
        Z projected[colours];
        for (int j = 0; j < colours; ++j) {
            projected[j] = scale_add(sign, turned<Turns>(load<last_use>(component(spinor, 0, (Lower * colours) + j))),
                                     load<last_use>(component(spinor, 0, (Upper * colours) + j)));
        }
        for (int i = 0; i < colours; ++i) {
            const auto entry = [&](int j) { return Backward ? conjugate(link.element[j][i]) : link.element[i][j]; };
            Z moved = entry(0) * projected[0];
            for (int j = 1; j < colours; ++j) moved = multiply_add(entry(j), projected[j], moved);
            hops[Upper][i] = scale_add(phase, moved, hops[Upper][i]);
            hops[Lower][i] = scale_add(phase * sign, turned<4 - Turns>(moved), hops[Lower][i]);
        }
    }

    Links links_;
    const TileOf<Real>* tiles_;
    Hop<Real> hop_;
    Real factor_;
    Real gamma_sign_;
    std::int64_t in_step_;  // from one field to the next
    std::int64_t out_step_;
};

/// The sites of a rank's part that need no ghosts. It passes over the others, so a sweep keeps its order in the cache.
template <class Real>
struct WilsonInterior {
    WilsonSite<Real> apply;

    [[nodiscard]] SweepShape shape() const { return apply.shape(); }

    SUMAC_HOST_DEVICE double operator()(std::int64_t index, FieldShare share = {}) const {
        return apply.is_boundary(index) ? 0 : apply(index, share);
    }
};

/// The other sites, from a list.
template <class Real>
struct WilsonBoundary {
    WilsonSite<Real> apply;
    Ghosts<Real> ghosts;
    const int* indices;
    int count;

    [[nodiscard]] SweepShape shape() const { return {count, 1, apply.shape().fields}; }

    SUMAC_HOST_DEVICE double operator()(std::int64_t i, FieldShare share = {}) const {
        return apply(indices[i], share, ghosts);
    }
};

}  // namespace qcd
