// The Wilson operator as it is written in books, with whole gamma matrices, in long double.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <vector>

#include "reference/gauge.hpp"

namespace reference {

using Spinor = std::array<std::array<Number, 3>, 4>;  // [spin][colour]
using Quarks = std::vector<Spinor>;

/// DeGrand and Rossi's.
inline Number gamma(int mu, int row, int column) {
    constexpr Number i{0, 1};
    constexpr Number j{0, -1};
    constexpr Number matrices[4][4][4] = {{{0, 0, 0, i}, {0, 0, i, 0}, {0, j, 0, 0}, {j, 0, 0, 0}},
                                          {{0, 0, 0, -1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {-1, 0, 0, 0}},
                                          {{0, 0, i, 0}, {0, 0, 0, j}, {j, 0, 0, 0}, {0, i, 0, 0}},
                                          {{0, 0, 1, 0}, {0, 0, 0, 1}, {1, 0, 0, 0}, {0, 1, 0, 0}}};
    return matrices[mu][row][column];
}

inline int site_at(const Field& field, Point x) {
    return x[0] + (field.extents[0] * (x[1] + (field.extents[1] * (x[2] + (field.extents[2] * x[3])))));
}

/// out += weight (1 + sign γ_μ) link in.
inline void add_hop(Spinor& out, long double weight, long double sign, int mu, const Link& link, const Spinor& in) {
    for (int k = 0; k < 144; ++k) {
        const int row = k / 36;
        const int column = k / 9 % 4;
        const Number spin = (row == column ? 1.0L : 0.0L) + (sign * gamma(mu, row, column));
        out[row][k / 3 % 3] += weight * spin * link[k / 3 % 3][k % 3] * in[column][k % 3];
    }
}

inline Quarks wilson(const Field& field, long double kappa, const Quarks& in) {
    Quarks out = in;
    for (int site = 0; site < field.sites(); ++site) {
        for (int mu = 0; mu < 4; ++mu) {
            // Each link joins two sites, in both directions.
            const Point x = field.point(site);
            const int ahead = site_at(field, field.next(x, mu));
            const long double weight = mu == 3 && x[3] == field.extents[3] - 1 ? kappa : -kappa;
            add_hop(out[site], weight, -1, mu, field.at(x, mu), in[ahead]);
            add_hop(out[ahead], weight, 1, mu, dagger(field.at(x, mu)), in[site]);
        }
    }
    return out;
}

/// C(t) on unit links. At momentum p, M is a + i Σ b_μ γ_μ, with a = 1 - 2κ Σ cos p_μ and b_μ = 2κ sin p_μ. The sum
/// over the time component has a closed form, so that no slice loses digits by cancellation.
inline std::vector<double> free_correlator(Point extents, long double kappa) {
    const int slices = extents[3];
    const int momenta = extents[0] * extents[1] * extents[2];
    std::vector<double> correlator(slices);
    for (int p = 0; p < momenta; ++p) {
        long double a = 1;  // these two without the time component
        long double b_squared = 0;
        for (int mu = 0, rest = p; mu < 3; rest /= extents[mu++]) {
            const long double angle = 2 * std::numbers::pi_v<long double> * (rest % extents[mu]) / extents[mu];
            a -= 2 * kappa * std::cos(angle);
            b_squared += std::pow(2 * kappa * std::sin(angle), 2);
        }
        // g is the antiperiodic inverse of a² + b², which is c - d cos p_t. It falls by z a slice.
        const long double c = (a * a) + b_squared + (4 * kappa * kappa);
        const long double d = 4 * kappa * a;
        const long double root = std::sqrt((c * c) - (d * d));
        const long double z = d / (c + root);
        const auto g = [&](int t) {
            const int within = (t + slices) % slices;
            const long double value = (std::pow(z, within) - std::pow(z, slices - within)) / (1 + std::pow(z, slices));
            return (within == t ? value : -value) / root;
        };
        for (int t = 0; t < slices; ++t) {
            const long double unit = (a * g(t)) - (kappa * (g(t + 1) + g(t - 1)));
            const long double time = kappa * (g(t + 1) - g(t - 1));
            correlator[t] +=
                static_cast<double>(12 * ((unit * unit) + (time * time) + (b_squared * g(t) * g(t))) / momenta);
        }
    }
    return correlator;
}

}  // namespace reference
