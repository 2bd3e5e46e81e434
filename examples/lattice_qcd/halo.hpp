// Fills a ghost zone from the neighbouring ranks, for fields of any site size, storage type and parity.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <sumac/sumac.hpp>

#include "common/exchange.hpp"
#include "lattice_qcd/ghost_zone.hpp"
#include "lattice_qcd/rank_grid.hpp"
#include "lattice_qcd/tile.hpp"

namespace qcd {

/// Tiled fields that share their messages. They lie one after another, each in whole tiles.
struct FieldShape {
    int elements;  // of a site of one field
    Parity parity = Parity::both;
    int fields = 1;

    /// A ghost site has the elements of the first field, then those of the second, and so on.
    [[nodiscard]] SUMAC_HOST_DEVICE int ghost_elements() const { return fields * elements; }
};

/// Copies the listed sites into faces, which are tiled as the ghost zones that they go to.
template <class T>
struct PackFaces {
    const T* fields;
    FieldShape shape;
    std::int64_t field_sites;
    const int* sites;
    T* faces;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const {
        const std::int64_t row = i / tile_sites;
        const auto element = static_cast<int>(row % shape.ghost_elements());
        const int site = sites[(row / shape.ghost_elements() * tile_sites) + (i % tile_sites)];
        const int field = element / shape.elements;
        faces[i] = fields[tiled_index((field * field_sites) + site, element % shape.elements, shape.elements)];
    }
};

/// `T` is an element as it is stored, and is only ever copied. All ranks call its members in the same order.
template <sumac::Backend B, class T>
class Halo {
public:
    Halo(sumac::Reducer<B>& reducer, const RankGrid& grid, const Lattice& part, FieldShape shape)
        : reducer_{&reducer},
          shape_{shape},
          field_sites_{in_whole_tiles(part.sites(shape.parity))},
          zone_{part, shape.parity},
          ghosts_{reducer.backend(), elements_of(zone_.sites())},
          exchange_{program::make_exchange(reducer.backend(), grid.ranks())} {
        plan(grid, part);
    }

    /// Sends the first message, which a capture cannot.
    void connect() { exchange_->connect(shifts_); }

    /// Packs the faces of `fields`, and sends them off. Until `finish`, the reducer's stream may work on the fields,
    /// but must not read the ghosts or make a global call.
    void start(const T* fields) {
        sumac::for_each(*reducer_, faces_.size(),
                        PackFaces<T>{fields, shape_, field_sites_, face_sites_.data(), faces_.data()});
        exchange_->start(shifts_);
    }

    /// Later work on the reducer's stream sees the ghosts.
    void finish() { exchange_->finish(); }

    [[nodiscard]] const GhostZone& zone() const { return zone_; }

    /// A tiled field on the sites of the zone.
    [[nodiscard]] const sumac::Buffer<T>& ghosts() const { return ghosts_; }

private:
    [[nodiscard]] std::int64_t elements_of(std::int64_t sites) const { return sites * shape_.ghost_elements(); }

    /// Every rank lists its shifts in one order, which tells the two apart where both neighbours are the same rank.
    void plan(const RankGrid& grid, const Lattice& part) {
        struct Face {
            int axis;
            Side side;
            std::int64_t first;
            std::int64_t end;
        };
        std::vector<Face> faces;
        std::vector<int> sites;
        for (int axis = 0; axis < dimensions; ++axis) {
            if (!part.is_split(axis)) continue;
            for (const Side side : {Side::behind, Side::ahead}) {
                const std::int64_t first = std::ssize(sites);
                const std::vector<int> more = part.face_indices(axis, side, shape_.parity);
                sites.insert(sites.end(), more.begin(), more.end());
                // The padding repeats site 0, which a field has if its face has any.
                sites.resize(first + in_whole_tiles(static_cast<int>(more.size())));
                faces.push_back({axis, side, first, std::ssize(sites)});
            }
        }
        face_sites_ = sumac::Buffer<int>{reducer_->backend(), sites};
        faces_ = sumac::Buffer<T>{reducer_->backend(), elements_of(std::ssize(sites))};
        for (const auto [axis, side, first, end] : faces) {
            const Side other = side == Side::ahead ? Side::behind : Side::ahead;
            const auto out = std::span{faces_}.subspan(elements_of(first), elements_of(end - first));
            const auto in = std::span{ghosts_}.subspan(elements_of(zone_.first(axis, other)),
                                                       elements_of(zone_.sites(axis, other)));
            shifts_.push_back(program::shift(out, grid.neighbour(axis, side), in, grid.neighbour(axis, other)));
        }
    }

    sumac::Reducer<B>* reducer_;
    FieldShape shape_;
    std::int64_t field_sites_;
    GhostZone zone_;
    sumac::Buffer<int> face_sites_;  // where a field keeps each site of `faces_`
    sumac::Buffer<T> faces_;
    sumac::Buffer<T> ghosts_;
    std::vector<program::Shift> shifts_;
    std::unique_ptr<program::Exchange> exchange_;
};

}  // namespace qcd
