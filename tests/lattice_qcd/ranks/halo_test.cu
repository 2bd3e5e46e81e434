// The ghosts of every kind of field, against the numbers of their sites on the whole lattice.
#include <cstdint>
#include <cstring>

#include "common/random.hpp"
#include "lattice_qcd/halo.hpp"
#include "lattice_qcd/ranks/job.hpp"
#include "reference/box.hpp"

namespace {

using qcd::Parity;
using qcd::Side;

template <class Part>
struct alignas(2 * sizeof(Part)) Pair {
    Part parts[2];
};

/// Bits that tell one element of one site from all others, and one exchange from the next. Some are NaNs.
template <class T>
T marked(int site, int element, int turn) {
    const std::uint64_t hash = program::splitmix64((((std::uint64_t{1000} * site) + element) * 2) + turn);
    const std::uint64_t words[] = {hash, ~hash};
    T value;
    std::memcpy(&value, words, sizeof(T));
    return value;
}

std::size_t place(std::size_t site, int element, int elements) {
    return (site / 32 * 32 * elements) + (std::size_t{32} * element) + (site % 32);
}

template <class T>
std::vector<T> marked_fields(const reference::Box& box, qcd::FieldShape shape, int turn) {
    const std::vector<int> sites = box.sites(static_cast<int>(shape.parity));
    const std::size_t length = (sites.size() + 31) / 32 * 32 * shape.elements;
    std::vector<T> fields(shape.fields * length);
    for (std::size_t i = 0; i < sites.size(); ++i) {
        for (int k = 0; k < shape.fields * shape.elements; ++k) {
            fields[(k / shape.elements * length) + place(i, k % shape.elements, shape.elements)] =
                marked<T>(sites[i], k, turn);
        }
    }
    return fields;
}

/// Takes every step that leaves the part, and counts the elements that it finds wrong.
template <class T>
int wrong_ghosts(const std::vector<T>& ghosts, const qcd::GhostZone& zone, const qcd::Lattice& part,
                 qcd::FieldShape shape, int turn) {
    const reference::Box box = reference::box_of(part);
    const std::vector<int> sites = box.sites();
    const int elements = shape.fields * shape.elements;
    int wrong = 0;
    for (int i = 0; i < 8 * std::ssize(sites); ++i) {
        const int axis = i / 2 % 4;
        const int there = box.neighbour(sites[i / 8], axis, i % 2 == 0 ? -1 : 1);
        if (box.has(there) || box.parity(there) == 1 - static_cast<int>(shape.parity)) continue;
        const int ghost = zone.beyond(part, i / 8, axis, i % 2 == 0 ? Side::behind : Side::ahead);
        for (int k = 0; k < elements; ++k) {
            const T expected = marked<T>(there, k, turn);
            // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are what must arrive
            wrong += std::memcmp(&ghosts.at(place(ghost, k, elements)), &expected, sizeof(T)) != 0 ? 1 : 0;
        }
    }
    return wrong;
}

/// The second exchange is a graph's, where the transport allows one.
template <class T, class B>
void expect_ghosts(sumac::Reducer<B>& reducer, const qcd::RankGrid& grid, const qcd::Lattice& part,
                   qcd::FieldShape shape) {
    SCOPED_TRACE(testing::Message{} << shape.fields << " fields of " << shape.elements << " elements, of parity "
                                    << static_cast<int>(shape.parity));
    sumac::Buffer<T> fields{reducer.backend(), marked_fields<T>(reference::box_of(part), shape, 0)};
    qcd::Halo<B, T> halo{reducer, grid, part, shape};
    const auto exchange = [&] {
        halo.start(fields.data());
        halo.finish();
    };
    halo.connect();
    exchange();
    EXPECT_EQ(wrong_ghosts(halo.ghosts().to_vector(), halo.zone(), part, shape, 0), 0);
    fields.copy_from(marked_fields<T>(reference::box_of(part), shape, 1));
    if (grid.ranks().can_capture()) {
        sumac::Graph{reducer, exchange}.launch();
    } else {
        exchange();
    }
    EXPECT_EQ(wrong_ghosts(halo.ghosts().to_vector(), halo.zone(), part, shape, 1), 0);
}

template <class T>
class Halos : public testing::Test {};

// Complex numbers in double, float and 16 bits, and a real one in 16 bits.
using Storage = testing::Types<Pair<double>, Pair<float>, Pair<std::uint16_t>, std::uint16_t>;
TYPED_TEST_SUITE(Halos, Storage);

TYPED_TEST(Halos, EveryGhostIsItsSiteOnAnyGrid) {
    // Even extents, odd ones with faces of several tiles, and parts of one site, which lack one parity.
    const qcd::Lattice lattices[] = {{{4, 6, 4, 6}}, {{7, 5, 3, 9}}, {{1, 2, 1, 2}}, {{6, 1, 1, 1}}, {{1, 1, 3, 1}}};
    // A number, a spinor, the links, and twelve sources, interleaved or one after another.
    constexpr std::pair<int, int> sizes[] = {{1, 1}, {12, 1}, {36, 1}, {144, 1}, {12, 12}};
    // The step is prime to the 15 shapes, so the cases that a GPU takes go through them all.
    const int step = is_on_gpu() ? 22 : 1;
    int cases = sizeof(TypeParam);
    for (const qcd::Lattice& whole : lattices) {
        on_each_grid(whole, [&](auto& reducer, const qcd::RankGrid& grid, const qcd::Lattice& part) {
            for (const auto& [elements, fields] : sizes) {
                for (const Parity parity : {Parity::even, Parity::odd, Parity::both}) {
                    if (++cases % step == 0) expect_ghosts<TypeParam>(reducer, grid, part, {elements, parity, fields});
                }
            }
        });
    }
}

}  // namespace
