// The one pass over a caller's sites, which turns each 32 of them into bits, so that no later stage sees their type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <cuda/std/array>

#include <sumac/detail/base/from_bytes.hpp>
#include <sumac/detail/ops/arithmetic.hpp>
#include <sumac/host_device.hpp>

#include "algorithms/label/forest.hpp"
#include "algorithms/label/layout.hpp"

namespace sumac::detail {

/// The sites of a word, and zeros past the end of a row. `T` is unsigned, and stands for any type of its size.
template <class T>
struct Sites {
    cuda::std::array<T, word_sites> values;

    SUMAC_HOST_DEVICE Sites(const T* first, std::uint32_t count) {
#ifdef __CUDA_ARCH__
        if (count == word_sites && reinterpret_cast<std::uintptr_t>(first) % sizeof(uint4) == 0) {
            using Packs = cuda::std::array<uint4, sizeof(values) / sizeof(uint4)>;
            values = detail::bit_cast<decltype(values)>(*reinterpret_cast<const Packs*>(first));
            return;
        }
        for (std::uint32_t i = 0; i < word_sites; ++i) values[i] = i < count ? first[i] : 0;
#else
        if (count == word_sites) {
            std::memcpy(&values, first, sizeof(values));
        } else {
            values = {};
            std::memcpy(&values, first, count * sizeof(T));
        }
#endif
    }

    /// The sites i for which `holds(value, i)`.
    template <class Test>
    [[nodiscard]] SUMAC_HOST_DEVICE Mask where(const Test& holds) const {
        Mask mask = 0;
        for (std::uint32_t i = 0; i < word_sites; ++i) mask |= Mask{holds(values[i], i)} << i;
        return mask;
    }

    [[nodiscard]] SUMAC_HOST_DEVICE Mask nonzero() const {
        if constexpr (sizeof(T) == 1) {
            // Four at a time: a top bit for each byte that is not zero, which one product then gathers.
            const auto quads = detail::bit_cast<cuda::std::array<std::uint32_t, word_sites / 4>>(values);
            Mask mask = 0;
            for (const std::uint32_t quad : quads) {
                const std::uint32_t tops = (((quad & 0x7f7f'7f7fU) + 0x7f7f'7f7fU) | quad) & 0x8080'8080U;
                mask = (mask >> 4U) | ((tops * 0x0020'4081U) & 0xf000'0000U);
            }
            return mask;
        } else {
            return where([](T value, std::uint32_t /*i*/) { return value != 0; });
        }
    }
};

/// Packs a word for `Join::nonzero`.
template <class T>
struct PackNonzero {
    Pitches sites;

    SUMAC_HOST_DEVICE void operator()(const Layout& layout, const Forest& forest, std::uint32_t word) const {
        const Place place = layout.words.place_of(word);
        const Mask set = Sites<T>{sites.row<T>(place) + (place[0] * word_sites), layout.sites_at(place)}.nonzero();
        forest.runs[word] = {set, set & ~(set << 1U)};
    }
};

/// Packs a word and its planes of links for the other joins. It takes every axis as periodic, since `Links` never
/// follows a link through an open face.
template <class T>
struct PackLinks {
    Pitches sites;

    SUMAC_HOST_DEVICE void operator()(const Layout& layout, const Forest& forest, std::uint32_t word) const {
        const Place place = layout.words.place_of(word);
        const std::uint32_t count = layout.sites_at(place);
        const std::uint32_t first = place[0] * word_sites;
        const std::uint32_t left = (first == 0 ? layout.width : first) - 1;
        const std::uint32_t right = first + count == layout.width ? 0 : first + count;
        const T* const row = sites.row<T>(place);
        const Sites<T> mine{row + first, count};
        const bool by_bonds = layout.join == Join::bonds;
        const Mask set = by_bonds ? low_ones(count) : mine.nonzero();
        const auto store = [&](int plane, Mask links) {
            forest.planes[(std::uint64_t{layout.words.size} * plane) + word] = links & set;
        };

        const std::uint32_t bond = 1U << (layout.rank - 1);
        const Mask along = by_bonds ? (bonded(mine, bond) << 1U) | Mask{(read(row, left) & bond) != 0}
                                    : same_as_left(mine, mine, read(row, left));
        store(0, along);
        forest.runs[word] = {set, set & ~(along & ~1U)};

        SUMAC_ROLLED
        for (int s = 0; s < layout.step_count; ++s) {
            const T* const their_row = sites.row<T>(neighbour(layout, place, layout.steps[s].exits));
            const Sites<T> theirs{their_row + first, count};
            store(layout.plane_of(s, 0),
                  by_bonds ? bonded(theirs, layout.steps[s].bond)
                           : mine.where([&](T value, std::uint32_t i) { return value == theirs.values[i]; }));
            if (!layout.full) continue;
            store(layout.plane_of(s, -1), same_as_left(mine, theirs, read(their_row, left)));
            const Mask last = Mask{read(row, first + count - 1) == read(their_row, right)} << (count - 1);
            store(layout.plane_of(s, 1), (same_as_left(theirs, mine, 0) >> 1U) | last);
        }
    }

private:
    SUMAC_HOST_DEVICE static T read(const T* row, std::uint32_t x) {
#ifdef __CUDA_ARCH__
        return row[x];
#else
        return from_bytes<T>(reinterpret_cast<const std::byte*>(row + x));
#endif
    }

    SUMAC_HOST_DEVICE static Mask bonded(const Sites<T>& word, std::uint32_t bond) {
        return word.where([&](T value, std::uint32_t /*i*/) { return (value & bond) != 0; });
    }

    /// The sites of `word` that equal the one before them in `other`, which `ahead` precedes.
    SUMAC_HOST_DEVICE static Mask same_as_left(const Sites<T>& word, const Sites<T>& other, T ahead) {
        return word.where([&](T value, std::uint32_t i) { return value == (i == 0 ? ahead : other.values[i - 1]); });
    }

    SUMAC_HOST_DEVICE static Place neighbour(const Layout& layout, Place place, Faces exits) {
        for (int axis = 1; axis < batch_axis; ++axis) {
            const std::uint32_t extent = layout.words.extents[axis];
            place[axis] += heading(exits, axis);
            if (place[axis] >= extent) place[axis] = place[axis] == extent ? 0 : extent - 1;
        }
        return place;
    }
};

}  // namespace sumac::detail
