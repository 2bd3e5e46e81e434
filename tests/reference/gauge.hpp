// A serial gauge field in long double, which shares no code with the example.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <random>
#include <vector>

namespace reference {

using Number = std::complex<long double>;
using Link = std::array<std::array<Number, 3>, 3>;
using Point = std::array<int, 4>;

inline Link times(const Link& a, const Link& b) {
    Link c{};
    for (int i = 0; i < 27; ++i) c[i / 9][i % 3] += a[i / 9][i / 3 % 3] * b[i / 3 % 3][i % 3];
    return c;
}

inline Link dagger(const Link& a) {
    Link b{};
    for (int i = 0; i < 9; ++i) b[i / 3][i % 3] = conj(a[i % 3][i / 3]);
    return b;
}

inline Number mean_diagonal(const Link& a) {
    return (a[0][0] + a[1][1] + a[2][2]) / 3.0L;
}

inline Link unit_link() {
    return {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
}

/// A product of one random rotation in each SU(2) subgroup.
inline Link random_link(std::mt19937_64& engine) {
    Link link = unit_link();
    for (int i = 0; i < 3; ++i) {
        const auto angle = [&] { return std::uniform_real_distribution{-0.6L, 0.6L}(engine); };
        const long double mixing = angle();
        const Number a = std::cos(mixing) * std::polar(1.0L, angle());
        const Number b = std::sin(mixing) * std::polar(1.0L, 5 * angle());
        const int j = (i + 1) % 3;
        Link rotation = unit_link();
        rotation[i][i] = a;
        rotation[i][j] = b;
        rotation[j][i] = -conj(b);
        rotation[j][j] = conj(a);
        link = times(link, rotation);
    }
    return link;
}

struct Values {
    double plaquette;
    double spatial;
    double link_trace;
    std::complex<double> polyakov;
};

struct Field {
    Point extents;
    std::vector<Link> links;  // in the order of a file

    Field(Point shape, std::uint64_t seed) : extents{shape}, links(4L * shape[0] * shape[1] * shape[2] * shape[3]) {
        std::mt19937_64 engine{seed};
        for (Link& link : links) link = random_link(engine);
    }

    [[nodiscard]] int sites() const { return static_cast<int>(links.size() / 4); }

    [[nodiscard]] Point point(int site) const {
        return {site % extents[0], site / extents[0] % extents[1], site / extents[0] / extents[1] % extents[2],
                site / extents[0] / extents[1] / extents[2]};
    }

    [[nodiscard]] Point next(Point x, int axis) const {
        x[axis] = (x[axis] + 1) % extents[axis];
        return x;
    }

    [[nodiscard]] const Link& at(Point x, int axis) const {
        return links[(4 * (x[0] + (extents[0] * (x[1] + (extents[1] * (x[2] + (extents[2] * x[3]))))))) + axis];
    }

    /// In the gauge that the first link of each site of `rotations` gives.
    [[nodiscard]] Field transformed(const Field& rotations) const {
        Field turned = *this;
        for (int i = 0; i < 4 * sites(); ++i) {
            const Point x = point(i / 4);
            turned.links[i] = times(times(rotations.at(x, 0), links[i]), dagger(rotations.at(next(x, i % 4), 0)));
        }
        return turned;
    }

    [[nodiscard]] Values measure() const {
        long double plaquette = 0;
        long double spatial = 0;
        long double traces = 0;
        Number loops = 0;
        for (int site = 0; site < sites(); ++site) {
            Point x = point(site);
            for (int nu = 0; nu < 4; ++nu) {
                traces += mean_diagonal(at(x, nu)).real();
                for (int mu = 0; mu < nu; ++mu) {
                    const Link out = times(at(x, mu), at(next(x, mu), nu));
                    const Link back = times(dagger(at(next(x, nu), mu)), dagger(at(x, nu)));
                    const long double value = mean_diagonal(times(out, back)).real();
                    plaquette += value;
                    spatial += nu < 3 ? value : 0;
                }
            }
            if (x[3] != 0) continue;
            Link line = unit_link();
            for (; x[3] < extents[3]; ++x[3]) line = times(line, at(x, 3));
            loops += mean_diagonal(line);
        }
        const long double volume = sites();
        return {static_cast<double>(plaquette / (6 * volume)), static_cast<double>(spatial / (3 * volume)),
                static_cast<double>(traces / (4 * volume)), std::complex<double>{loops * (extents[3] / volume)}};
    }
};

}  // namespace reference
