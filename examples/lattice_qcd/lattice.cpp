// Checks a lattice's extents against the limits, and cuts slabs from it.
#include "lattice_qcd/lattice.hpp"

#include <stdexcept>

namespace qcd {
namespace {

std::string joined(const auto& extents) {
    std::string text;
    for (const auto extent : extents) text.append(text.empty() ? "" : "x").append(std::to_string(extent));
    return text;
}

}  // namespace

std::string Lattice::name() const {
    return joined(extent);
}

Lattice Lattice::checked(const std::array<std::int64_t, dimensions>& extents) {
    const std::string name = "the lattice " + joined(extents);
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

Lattice Lattice::slab(int first, int count) const {
    Lattice part = *this;
    part.earlier_slices = first;
    part.later_slices = extent[time_axis] - first - count;
    if (part.is_split()) part.extent[time_axis] = count + 2;
    return part;
}

}  // namespace qcd
