// The sites of a box within a lattice, found by looking at every site of the whole.
#pragma once

#include <array>
#include <vector>

namespace reference {

struct Box {
    std::array<int, 4> whole;
    std::array<int, 4> first;
    std::array<int, 4> count;

    [[nodiscard]] std::array<int, 4> point(int site) const {
        return {site % whole[0], site / whole[0] % whole[1], site / whole[0] / whole[1] % whole[2],
                site / whole[0] / whole[1] / whole[2]};
    }

    [[nodiscard]] int parity(int site) const {
        const auto [x, y, z, t] = point(site);
        return (x + y + z + t) % 2;
    }

    [[nodiscard]] int neighbour(int site, int axis, int step) const {
        std::array<int, 4> at = point(site);
        at[axis] = (at[axis] + step + whole[axis]) % whole[axis];
        return at[0] + (whole[0] * (at[1] + (whole[1] * (at[2] + (whole[2] * at[3])))));
    }

    [[nodiscard]] bool has(int site) const {
        const std::array<int, 4> at = point(site);
        bool inside = true;
        for (int axis = 0; axis < 4; ++axis)
            inside = inside && at[axis] >= first[axis] && at[axis] < first[axis] + count[axis];
        return inside;
    }

    /// Their numbers on the whole lattice, in order: those of parity 0 or 1, or all for any other number.
    [[nodiscard]] std::vector<int> sites(int wanted = 2) const {
        std::vector<int> found;
        for (int site = 0; site < whole[0] * whole[1] * whole[2] * whole[3]; ++site) {
            if (has(site) && parity(site) != 1 - wanted) found.push_back(site);
        }
        return found;
    }
};

/// The box of anything that has the slices `before`, within (`extent`) and `after` it along each axis.
Box box_of(const auto& part) {
    Box box{};
    for (int axis = 0; axis < 4; ++axis) {
        box.whole[axis] = part.before[axis] + part.extent[axis] + part.after[axis];
        box.first[axis] = part.before[axis];
        box.count[axis] = part.extent[axis];
    }
    return box;
}

}  // namespace reference
