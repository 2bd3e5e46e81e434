// Checks a lattice's extents against the limits, and cuts boxes and faces from it.
#include "lattice_qcd/lattice.hpp"

#include <stdexcept>

namespace qcd {

std::string name_of(const Extents& extents) {
    std::string text;
    for (const auto extent : extents) text.append(text.empty() ? "" : "x").append(std::to_string(extent));
    return text;
}

Lattice Lattice::checked(const Extents& extents) {
    const std::string name = "the lattice " + name_of(extents);
    Lattice lattice{};
    std::int64_t sites = 1;
    for (int axis = 0; axis < dimensions; ++axis) {
        if (extents[axis] < 1) throw std::runtime_error{name + " has an extent below 1"};
        if (extents[axis] > most_sites / sites)
            throw std::runtime_error{name + " has more than the limit of 2^30 sites"};
        sites *= extents[axis];
        lattice.extent[axis] = static_cast<int>(extents[axis]);
    }
    return lattice;
}

int Lattice::sites(Parity parity) const {
    if (parity == Parity::both) return sites();
    return (sites() + (parity_of(0) == parity ? 1 : 0)) / 2;
}

Lattice Lattice::whole() const {
    return {{whole_extent(0), whole_extent(1), whole_extent(2), whole_extent(3)}};
}

Lattice Lattice::cut(int axis, int first, int count) const {
    Lattice box = *this;
    box.before[axis] = first;
    box.extent[axis] = count;
    box.after[axis] = whole_extent(axis) - first - count;
    return box;
}

std::optional<int> Lattice::own_site(int number) const {
    int site = 0;
    for (int axis = 0; axis < dimensions; ++axis) {
        const int here = (number % whole_extent(axis)) - before[axis];
        if (here < 0 || here >= extent[axis]) return std::nullopt;
        site += here * stride(axis);
        number /= whole_extent(axis);
    }
    return site;
}

std::vector<int> Lattice::boundary_indices(Parity parity) const {
    std::vector<int> found;
    for (int index = 0, count = sites(parity); index < count; ++index) {
        if (is_boundary(site_at(index, parity))) found.push_back(index);
    }
    return found;
}

Lattice Lattice::face(int axis, Side side) const {
    return cut(axis, before[axis] + (side == Side::ahead ? extent[axis] - 1 : 0), 1);
}

Lattice Lattice::ghost_face(int axis, Side side) const {
    const int around = whole_extent(axis);
    return cut(axis, (before[axis] + (side == Side::ahead ? extent[axis] : around - 1)) % around, 1);
}

std::vector<int> Lattice::face_indices(int axis, Side side, Parity parity) const {
    const Lattice slice = face(axis, side);
    const int step = stride(axis);
    const int here = slice.before[axis] - before[axis];
    std::vector<int> indices(slice.sites(parity));
    for (int i = 0; i < std::ssize(indices); ++i) {
        const int site = slice.site_at(i, parity);
        indices[i] = index_in_field((site % step) + (((site / step * extent[axis]) + here) * step), parity);
    }
    return indices;
}

}  // namespace qcd
