// Chooses the rows and tiles of a lattice, and lists the ways to a site's neighbours.
#include "algorithms/label/layout.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cmath>

#include <cuda/cmath>

#include <sumac/error.hpp>

#include "base/text.hpp"

namespace sumac::detail {
namespace {

constexpr int cells = 81;  // of a box of side 3 round a site, in four axes
constexpr int centre = cells / 2;

std::uint32_t bits_to_count(std::uint32_t things) {
    return things <= 1 ? 0 : std::bit_width(things - 1);
}

/// The least extent that covers `words` in as few tiles as `most` does.
std::uint32_t evened(std::uint32_t words, std::uint32_t most) {
    return words <= most ? std::max(words, 1U) : cuda::ceil_div(words, cuda::ceil_div(words, most));
}

template <class Enum>
void require_named(const char* call, Enum value, Enum last, const char* type) {
    if (value > last) throw InvalidArgument{call, text(static_cast<int>(value), " is not a ", type)};
}

}  // namespace

/// The cells round a site that are its neighbours. Those before the centre come earlier in the lattice.
class Layout::Neighbours {
public:
    /// It leaves out the moves along any of the `flat` faces' axes.
    Neighbours(const char* call, const Labeling& labeling, Faces flat) {
        const auto* const given = static_cast<const unsigned char*>(labeling.structure);
        const int size = std::array{1, 3, 9, 27, 81}[labeling.rank()];
        for (int k = 0; k < size; ++k) {
            if (given != nullptr && (given[k] != 0) != (given[size - 1 - k] != 0)) {
                throw InvalidArgument{
                    call, text("the structure is not symmetric: its cells ", k, " and ", size - 1 - k, " differ")};
            }
            const int cell = centre - (size / 2) + k;
            if (cell == centre || (faces_of(cell) & flat) != 0) continue;
            all_.set(cell);
            straight_[cell] = moves(cell) == 1;
            chosen_[cell] =
                given != nullptr ? given[k] != 0 : straight_[cell] || labeling.how.connectivity == Connectivity::full;
        }
    }

    [[nodiscard]] bool has(int cell) const { return chosen_[cell]; }
    [[nodiscard]] bool are_faces() const { return chosen_ == straight_; }
    [[nodiscard]] bool are_all() const { return chosen_ == all_; }

    [[nodiscard]] bool are_linked(int a, int b) const {
        const Faces both = faces_of(a) | faces_of(b);
        const bool are_opposite = (both & (both >> 1U) & 0x55U) != 0;
        return !are_opposite && has(a - b + centre);
    }

    static constexpr Way way_of(int cell) {
        return {(cell % 3) - 1, (cell / 3 % 3) - 1, (cell / 9 % 3) - 1, (cell / 27) - 1};
    }
    static int moves(int cell) { return std::popcount(faces_of(cell)); }

    static Faces faces_of(int cell) {
        static constexpr auto table = [] {
            std::array<Faces, cells> faces{};
            for (int k = 0; k < cells * batch_axis; ++k) {
                const int move = way_of(k % cells)[k / cells];
                if (move != 0) faces[k % cells] |= move < 0 ? low_face(k / cells) : high_face(k / cells);
            }
            return faces;
        }();
        return table[cell];
    }

private:
    std::bitset<cells> chosen_;
    std::bitset<cells> straight_;
    std::bitset<cells> all_;
};

Layout::Layout(const char* call, const Labeling& labeling, const Lattices& sites, const Lattices& labels, TileSize size)
    : words{sites.extents},
      tile{words},
      tiles{words},
      width{sites.extents[0]},
      rank{static_cast<int>(labeling.rank())},
      join{labeling.how.join},
      reverses_bonds{labeling.reverses_bonds} {
    const LabelOptions<4>& how = labeling.how;
    require_named(call, join, Join::bonds, "Join");
    require_named(call, how.connectivity, Connectivity::full, "Connectivity");
    require_named(call, how.numbering, Numbering::sparse, "Numbering");
    if (join == Join::bonds && how.connectivity == Connectivity::full)
        throw InvalidArgument{call, "bonds run along the axes, so their connectivity is faces, not full"};
    if (labeling.structure != nullptr && join == Join::bonds)
        throw InvalidArgument{call, "bonds run along the axes, so they take no structure"};
    if (labeling.structure != nullptr && how.connectivity == Connectivity::full)
        throw InvalidArgument{call, "there is both a structure and full connectivity; give one of them"};

    Faces flat = 0;
    for (int axis = 0; axis < batch_axis; ++axis) {
        if (axis < rank && how.periodic.along[rank - 1 - axis]) continue;
        open |= both_faces(axis);
        if (sites.extents[axis] == 1) flat |= both_faces(axis);
    }
    const Neighbours neighbours{call, labeling, flat};
    full = !neighbours.are_faces();
    stores_links = join != Join::nonzero || (full && !neighbours.are_all());
    shape_rows(sites, labels);
    shape_tiles(size);
    stores_links ? list_directions(neighbours, sites.pitches) : list_steps(neighbours);

    // Runs of non-zero sites have a gap between them. Four slots are the least that the GPU moves at once.
    const std::uint32_t in_word = std::min(width, word_sites);
    slot_bits = std::max(bits_to_count(stores_links ? in_word : cuda::ceil_div(in_word, 2U)), 2U);
}

void Layout::shape_rows(const Lattices& sites, const Lattices& labels) {
    Place extents = sites.extents;
    const auto add_axis = [&](int axis, std::uint32_t stride) {
        row_faces |= both_faces(axis);
        row_axes[axis] = {stride, width, Divisor{std::max(width, 2U)}, 0};
        for (std::uint32_t first = 0; first < word_sites && words.size != 0; first += width)
            row_axes[axis].on_low_face |= low_ones(std::min(stride, word_sites)) << first;
    };
    add_axis(0, 1);
    for (int axis = 1; axis < rank && words.size != 0; ++axis) {
        const double filled = static_cast<double>(width) / word_sites / cuda::ceil_div(width, word_sites);
        const auto continues_in = [&](const Pitches& grid) { return grid.strides[axis] == width * grid.strides[0]; };
        const bool continues = extents[axis] == 1 || (continues_in(sites.pitches) && continues_in(labels.pitches));
        // Storing links has a cost of its own.
        if (filled >= (stores_links ? 0.8 : 0.5) || !continues) break;
        stores_links = true;
        const std::uint32_t stride = width;
        width *= std::exchange(extents[axis], 1);
        add_axis(axis, stride);
    }
    extents[0] = cuda::ceil_div(width, word_sites);
    words = Box{extents};
}

/// Its outer extents are alike, which keeps the surface small. Small lattices share a tile.
void Layout::shape_tiles(TileSize size) {
    size.words = std::clamp(std::bit_floor(words.size / size.wanted_tiles), size.least_words, size.words);
    std::array outer{1, 2, 3};
    std::ranges::sort(outer, {}, [&](int axis) { return words.extents[axis]; });
    const bool is_flat = words.extents[outer[1]] <= 1;
    // A row's outermost axis needs several of its strides in a tile.
    const std::uint32_t stride = row_axes[(std::bit_width(row_faces) / 2) - 1].stride;
    const std::uint32_t row_words =
        std::max(is_flat ? size.flat_row_words : size.row_words, std::min(stride / (is_flat ? 2 : 5), size.words));

    Place shape{evened(words.extents[0], row_words), 1, 1, 1, 1};
    std::uint32_t room = size.words / shape[0];
    for (int k = 0; k < 3; ++k) {
        const std::uint32_t extent = words.extents[outer[k]];
        const auto fair = static_cast<std::uint32_t>(std::pow(room + 0.5, 1.0 / (3 - k)));
        const std::uint32_t most = extent <= 2 * fair ? extent : std::bit_floor(fair);
        room /= shape[outer[k]] = evened(extent, std::min(most, room));
    }
    const std::uint32_t rows = shape[1] * shape[2] * shape[3];
    shape[0] = evened(words.extents[0], size.words / rows);
    shape[batch_axis] = evened(lattices(), size.words / rows / shape[0]);
    tile = Box{shape};
    for (int axis = 0; axis < box_axes; ++axis) shape[axis] = cuda::ceil_div(words.extents[axis], shape[axis]);
    tiles = Box{shape};
}

/// The moves along the row's own axes are no part of it.
RowStep Layout::step_along(const Way& way) const {
    RowStep step{};
    for (int axis = 1; axis < batch_axis; ++axis) {
        if (way[axis] == 0 || (row_faces & low_face(axis)) != 0) continue;
        step.exits |= way[axis] < 0 ? low_face(axis) : high_face(axis);
        step.between[0] = step.words;
        step.between[1] = way[axis] * words.strides[axis];
        step.words += step.between[1];
        step.tile_words += way[axis] * tile.strides[axis];
    }
    if (std::popcount(step.exits) == 1) step.between[1] = 0;
    return step;
}

void Layout::list_steps(const Neighbours& neighbours) {
    for (int cell = 1; cell < centre; cell += 3) {
        if (neighbours.has(cell)) steps[step_count++] = step_along(Neighbours::way_of(cell));
    }
}

/// The straight ones come first. Then a move along the outermost axis, which leads next to the most of the others,
/// counts as half of one.
void Layout::list_directions(const Neighbours& neighbours, const Pitches& sites) {
    std::array<int, most_directions> listed{};
    Faces moving = 0;
    for (int cell = centre - 1; cell >= 0; --cell) {
        if (!neighbours.has(cell)) continue;
        listed[direction_count++] = cell;
        moving |= Neighbours::faces_of(cell);
    }
    std::ranges::sort(listed.begin(), listed.begin() + direction_count, {}, [&](int cell) {
        const int moves = Neighbours::moves(cell);
        const bool is_outermost = (Neighbours::faces_of(cell) & std::bit_floor(moving)) != 0;
        return (((2 * moves) - int{is_outermost && moves > 1}) * cells) - cell;
    });
    for (int d = 0; d < direction_count; ++d) {
        Direction& direction = directions[d];
        const Way way = Neighbours::way_of(listed[d]);
        direction.faces = Neighbours::faces_of(listed[d]);
        direction.step = step_along(way);
        for (int axis = 0; axis < batch_axis; ++axis) {
            direction.shift += way[axis] * static_cast<std::int32_t>(row_axes[axis].stride);
            if ((row_faces & low_face(axis)) == 0) direction.rows_on += way[axis] * sites.strides[axis];
        }
        // Straight links are all kept, for they hold a solid tile together.
        if (Neighbours::moves(listed[d]) == 1) continue;
        for (int earlier = 0; earlier < std::min(d, covering_directions); ++earlier)
            direction.covered_by |= std::uint32_t{neighbours.are_linked(listed[earlier], listed[d])} << earlier;
        covering |= direction.covered_by;
    }
}

}  // namespace sumac::detail
