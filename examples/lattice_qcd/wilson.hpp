// The Wilson operator M = 1 - κ Σ [(1 - γ_μ) U_μ(x) δ(x+μ) + (1 + γ_μ) U_μ(x-μ)† δ(x-μ)], at one site.
//
// It is periodic in space and antiperiodic in time. The basis is DeGrand and Rossi's, in which γ5 = diag(1, 1, -1, -1).
#pragma once

#include <cmath>
#include <cstdint>

#include <sumac/host_device.hpp>

#include "lattice_qcd/gauge_field.hpp"
#include "lattice_qcd/spinor.hpp"
#include "lattice_qcd/streaming.hpp"

namespace qcd {

struct Wilson {
    Links links;
    double kappa;
    double gamma_sign = 1;

    /// M†, which is M with each γ_μ negated.
    [[nodiscard]] Wilson dagger() const { return {links, kappa, -gamma_sign}; }
};

/// out = M in, for two fields that lie apart.
class WilsonSite {
public:
    WilsonSite(const Wilson& wilson, const double* in, double* out) : wilson_{wilson}, in_{in}, out_{out} {}

    [[nodiscard]] SUMAC_HOST_DEVICE const Lattice& lattice() const { return wilson_.links.lattice; }
    [[nodiscard]] const double* in() const { return in_; }

    /// Writes a site, and returns its |out|². On a rank's part, the site must not be on the boundary.
    SUMAC_HOST_DEVICE double operator()(std::int64_t index) const { return at<false>(static_cast<unsigned>(index)); }

    /// The same for any site of a rank's part, given the ghost zone of `in`.
    SUMAC_HOST_DEVICE double operator()(unsigned site, const double* ghosts) const { return at<true>(site, ghosts); }

private:
    using Spinor = Complex[spins][colours];

    struct Place {
        unsigned site;
        unsigned coordinates;  // those of the axes still to come, as one number
        unsigned stride;
    };

    /// Where a hop comes from.
    struct Neighbour {
        const double* field;
        unsigned site;       // in `field`
        unsigned link_site;  // among the links
        double phase;
    };

    template <bool Ghosts>
    SUMAC_HOST_DEVICE double at(unsigned site, const double* ghosts = nullptr) const {
        Spinor hops = {};
        Place place{site, site, 1};
        add_axis<0, Ghosts>(place, ghosts, hops);
        add_axis<1, Ghosts>(place, ghosts, hops);
        add_axis<2, Ghosts>(place, ghosts, hops);
        add_axis<3, Ghosts>(place, ghosts, hops);
        for (int k = 0; k < spins * colours; ++k) {
            Complex& z = hops[k / colours][k % colours];
            z = scale_add(-wilson_.kappa, z, component(in_, site, k / colours, k % colours));
        }
        double square = 0;
        for (int k = 0; k < spins * colours; ++k) {
            stream_to(component(out_, site, k / colours, k % colours), hops[k / colours][k % colours]);
            square = add_square(hops[k / colours][k % colours], square);
        }
        return square;
    }

    /// z i^`Turns`.
    template <int Turns>
    SUMAC_HOST_DEVICE static Complex turned(Complex z) {
        const Complex quarter = Turns % 2 == 0 ? z : Complex{-z.imag, z.real};
        return Turns % 4 < 2 ? quarter : -quarter;
    }

    /// The neighbour across a face of a rank's part. Only a hop around the whole lattice is antiperiodic.
    template <int Axis>
    SUMAC_HOST_DEVICE Neighbour ghost(const double* ghosts, unsigned site, Side side) const {
        const Links& links = wilson_.links;
        const auto place = static_cast<unsigned>(links.zone.beyond(lattice(), static_cast<int>(site), Axis, side));
        const bool wraps = (side == Side::ahead ? lattice().after[Axis] : lattice().before[Axis]) == 0;
        return {ghosts, place, links.first_ghost + place, phase<Axis>(wraps)};
    }

    template <int Axis>
    SUMAC_HOST_DEVICE static double phase(bool wraps) {
        return Axis == time_axis && wraps ? -1.0 : 1.0;
    }

    template <int Axis, bool Ghosts>
    SUMAC_HOST_DEVICE void add_axis(Place& place, [[maybe_unused]] const double* ghosts, Spinor& hops) const {
        const auto extent = static_cast<unsigned>(lattice().extent[Axis]);
        const unsigned here = Axis == time_axis ? place.coordinates : place.coordinates % extent;
        const unsigned around = (extent - 1) * place.stride;
        const unsigned ahead = here == extent - 1 ? place.site - around : place.site + place.stride;
        const unsigned behind = here == 0 ? place.site + around : place.site - place.stride;
        Neighbour next{in_, ahead, ahead, phase<Axis>(here == extent - 1)};
        Neighbour previous{in_, behind, behind, phase<Axis>(here == 0)};
        if constexpr (Ghosts) {
            if (lattice().is_split(Axis) && here == extent - 1) next = ghost<Axis>(ghosts, place.site, Side::ahead);
            if (lattice().is_split(Axis) && here == 0) previous = ghost<Axis>(ghosts, place.site, Side::behind);
        }
        add_hop<Axis, false>(load_link(wilson_.links.tiles, place.site, Axis), next, hops);
        // The site behind was swept first, so this is the second use of its link, and the last.
        add_hop<Axis, true>(load_link<true>(wilson_.links.tiles, previous.link_site, Axis), previous, hops);
        place = {place.site, place.coordinates / extent, place.stride * extent};
    }

    /// Each upper row of γ_μ has one entry, a power of i, in a lower column.
    template <int Axis, bool Backward>
    SUMAC_HOST_DEVICE void add_hop(const Matrix& link, const Neighbour& from, Spinor& hops) const {
        constexpr int columns[dimensions][2] = {{3, 2}, {3, 2}, {2, 3}, {2, 3}};
        constexpr int turns[dimensions][2] = {{1, 1}, {2, 0}, {1, 3}, {0, 0}};
        add_half<Axis, 0, columns[Axis][0], turns[Axis][0], Backward>(link, from, hops);
        add_half<Axis, 1, columns[Axis][1], turns[Axis][1], Backward>(link, from, hops);
    }

    /// 1 ± γ_μ has rank 2: its row `Lower` is a multiple of its row `Upper`, so one product with the link serves both.
    template <int Axis, int Upper, int Lower, int Turns, bool Backward>
    SUMAC_HOST_DEVICE void add_half(const Matrix& link, const Neighbour& from, Spinor& hops) const {
        const double sign = Backward ? wilson_.gamma_sign : -wilson_.gamma_sign;
        constexpr bool last_use = Backward && Axis == time_axis;
        Complex projected[colours];
        for (int j = 0; j < colours; ++j) {
            projected[j] = scale_add(sign, turned<Turns>(load<last_use>(component(from.field, from.site, Lower, j))),
                                     load<last_use>(component(from.field, from.site, Upper, j)));
        }
        for (int i = 0; i < colours; ++i) {
            const auto entry = [&](int j) { return Backward ? conjugate(link.element[j][i]) : link.element[i][j]; };
            Complex moved = entry(0) * projected[0];
            for (int j = 1; j < colours; ++j) moved = multiply_add(entry(j), projected[j], moved);
            hops[Upper][i] = scale_add(from.phase, moved, hops[Upper][i]);
            hops[Lower][i] = scale_add(from.phase * sign, turned<4 - Turns>(moved), hops[Lower][i]);
        }
    }

    Wilson wilson_;
    const double* in_;
    double* out_;
};

/// The sites of a rank's part that need no ghosts. It passes over the others, so a sweep keeps its order in the cache.
struct WilsonInterior {
    WilsonSite apply;

    [[nodiscard]] SUMAC_HOST_DEVICE const Lattice& lattice() const { return apply.lattice(); }

    SUMAC_HOST_DEVICE double operator()(std::int64_t site) const {
        return lattice().is_boundary(static_cast<int>(site)) ? 0 : apply(site);
    }
};

/// The other sites, from a list. A sweep takes that for a lattice of one row.
struct WilsonBoundary {
    WilsonSite apply;
    const double* ghosts;
    const int* sites;
    Lattice row;

    [[nodiscard]] SUMAC_HOST_DEVICE const Lattice& lattice() const { return row; }

    SUMAC_HOST_DEVICE double operator()(std::int64_t i) const { return apply(sites[i], ghosts); }
};

}  // namespace qcd
