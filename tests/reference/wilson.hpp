// The Wilson operator as it is written in books, with whole gamma matrices, in long double.
#pragma once

#include <array>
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

}  // namespace reference
