// A thread's walk over labeled sites, and what the stages of a call on clusters share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <sumac/detail/ops/double_double.hpp>
#include <sumac/detail/ops/limbs.hpp>
#include <sumac/detail/runtime/atomics.hpp>
#include <sumac/host_device.hpp>

#include "algorithms/label/box.hpp"

namespace sumac::detail {

inline constexpr std::uint32_t no_index = UINT32_MAX;

/// The sites that a thread of a GPU takes at a time.
inline constexpr std::uint32_t stretch_sites = 8;

/// Relaxed atomics of other widths than those of atomics.hpp. This one returns the word as it was.
template <class T>
SUMAC_HOST_DEVICE T add_atomically(T& word, T amount) {
#ifdef __CUDA_ARCH__
    using Native = std::conditional_t<std::is_same_v<T, std::uint64_t>, unsigned long long, T>;
    __builtin_assume(__isGlobal(&word));
    return atomicAdd(reinterpret_cast<Native*>(&word), amount);
#else
    return DeviceAtomic<T>{word}.fetch_add(amount, cuda::memory_order_relaxed);
#endif
}

SUMAC_HOST_DEVICE inline void raise_atomically(std::uint32_t& word, std::uint32_t least) {
#ifdef __CUDA_ARCH__
    __builtin_assume(__isGlobal(&word));
    atomicMax(&word, least);
#else
    DeviceAtomic<std::uint32_t>{word}.fetch_max(least, cuda::memory_order_relaxed);
#endif
}

/// For a word that many threads offer the same values.
SUMAC_HOST_DEVICE inline void raise_if_below(std::uint32_t& word, std::uint32_t least) {
    if (DeviceAtomic<std::uint32_t>{word}.load(cuda::memory_order_relaxed) < least) raise_atomically(word, least);
}

/// It starts as zeros.
struct ClusterStatus {
    std::uint32_t bad_site_inverted;  // the first whose label is out of range
    std::uint32_t overflowed;         // whether a signed total does not fit
    std::uint32_t undecided;          // whether a bracket has left a sum so
    std::uint32_t slots_taken;
    std::uint32_t buckets_taken[batch_axis];

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t bad_site() const { return ~bad_site_inverted; }
};

struct ClearWords {
    std::uint64_t* words;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const { words[i] = 0; }
};

/// Reads a field of any type.
struct FieldReader {
    Pitches pitches;
    std::uint32_t real_bytes;
    std::uint32_t parts;
    bool is_integer;
    bool is_signed;

    [[nodiscard]] SUMAC_HOST_DEVICE double real(std::int64_t element, std::uint32_t part) const {
        const std::int64_t i = (element * parts) + part;
        return real_bytes == sizeof(float) ? widen(at<float>(i)) : at<double>(i);
    }

    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t integer(std::int64_t element) const {
        if (real_bytes == 1) return widened<std::uint8_t>(element);
        if (real_bytes == 2) return widened<std::uint16_t>(element);
        return real_bytes == 4 ? widened<std::uint32_t>(element) : widened<std::uint64_t>(element);
    }

    /// An element that is not complex, times `factor`. It is exact unless it overflows.
    [[nodiscard]] SUMAC_HOST_DEVICE DoubleDouble times(std::int64_t element, std::uint32_t factor) const {
        if (!is_integer) {
            const double x = real(element, 0);
            const double product = fused(x, factor, 0.0);
            return {product, is_finite(product) ? fused(x, factor, -product) : 0};
        }
        const std::uint64_t bits = integer(element);
        const Int128 product = (is_signed ? Int128{static_cast<std::int64_t>(bits)} : Int128{bits}) * factor;
        const auto high = static_cast<std::int64_t>(product >> 48);
        const auto low = static_cast<std::int64_t>(product - (Int128{high} << 48));
        return two_sum(static_cast<double>(high) * 0x1p48, static_cast<double>(low));
    }

private:
    template <class T>
    [[nodiscard]] SUMAC_HOST_DEVICE T at(std::int64_t i) const {
        return static_cast<const T*>(pitches.data)[i];
    }

    template <class T>
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint64_t widened(std::int64_t i) const {
        const T stored = at<T>(i);
        return is_signed ? static_cast<std::uint64_t>(static_cast<std::make_signed_t<T>>(stored)) : stored;
    }
};

/// The clusters of a whole batch are numbered from 0.
struct LabeledSites {
    Box box;
    Pitches labels;
    FieldReader field;  // all zero if there is none
    std::uint32_t count;
    const std::uint32_t* firsts;  // the first cluster of each lattice, and then `count`; null for a lone lattice
    ClusterStatus* status;
};

/// A site that exists, or the end of them all.
class SiteCursor {
public:
    std::uint32_t index;
    Place place;
    std::int64_t element;  // of the field

    SUMAC_HOST_DEVICE SiteCursor(const LabeledSites& sites, std::uint32_t first)
        : index{first},
          place{sites.box.place_of(first)},
          element{sites.field.pitches.before(place, place[0])},
          sites_{sites},
          label_{sites.labels.before(place, place[0])} {
        enter_lattice();
    }

    /// It is `no_index` for the background, and for a bad label, which it reports.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t cluster() const {
        const std::uint32_t label = static_cast<const std::uint32_t*>(sites_.labels.data)[label_];
        if (label > most_) [[unlikely]]
            raise_if_below(sites_.status->bad_site_inverted, ~index);
        return label - 1 < most_ ? first_ + label - 1 : no_index;
    }

    /// A subscript that is no constant would move the cursor out of the GPU's registers.
    [[nodiscard]] SUMAC_HOST_DEVICE std::uint32_t along(int axis) const {
        std::uint32_t x = 0;
        for (int k = 0; k < batch_axis; ++k) x |= k == axis ? place[k] : 0;
        return x;
    }

    SUMAC_HOST_DEVICE void advance() {
        ++index;
        element += sites_.field.pitches.strides[0];
        label_ += sites_.labels.strides[0];
        ++place[0];
        carry<0>();
    }

private:
    template <int Axis>
    SUMAC_HOST_DEVICE void carry() {
        if (place[Axis] != sites_.box.extents[Axis]) return;
        const auto padding = [&](const Pitches& of) {
            return of.strides[Axis + 1] - (sites_.box.extents[Axis] * of.strides[Axis]);
        };
        element += padding(sites_.field.pitches);
        label_ += padding(sites_.labels);
        place[Axis] = 0;
        ++place[Axis + 1];
        if constexpr (Axis + 1 < batch_axis) {
            carry<Axis + 1>();
        } else {
            enter_lattice();
        }
    }

    SUMAC_HOST_DEVICE void enter_lattice() {
        if (sites_.firsts == nullptr || index == sites_.box.size) return;
        first_ = sites_.firsts[place[batch_axis]];
        most_ = sites_.firsts[place[batch_axis] + 1] - first_;
    }

    const LabeledSites& sites_;
    std::int64_t label_;
    std::uint32_t first_ = 0;
    std::uint32_t most_ = sites_.count;
};

/// Calls `visit(cluster, cursor)` for the sites from `begin` up to `end` that are not background.
template <class Visit>
SUMAC_HOST_DEVICE void walk(const LabeledSites& sites, std::uint32_t begin, std::uint32_t end, const Visit& visit) {
    SUMAC_ROLLED
    for (SiteCursor at{sites, begin}; end > at.index && at.index != sites.box.size; at.advance()) {
        if (const std::uint32_t cluster = at.cluster(); cluster != no_index) visit(cluster, at);
    }
}

/// The same for the sites of one stretch.
template <class Visit>
SUMAC_HOST_DEVICE void walk_stretch(const LabeledSites& sites, std::int64_t stretch, const Visit& visit) {
    const auto begin = static_cast<std::uint32_t>(stretch * stretch_sites);
    walk(sites, begin, begin + stretch_sites, visit);
}

/// One of a cluster's totals. A back end's `gather` finds them all for a measure, which has:
///   `Total`                    which starts as `Total{}`
///   `term(key, cursor)`        a site's term
///   `add(key, total, term)` and `merge(key, total, other)`
///   `flush(key, total)`        adds a total to the one that all threads share
/// For the GPU's sake it may also have `join_warp(total)`, and `flush_field(key, total, k)` for k below `fields`.
/// It may hide these members.
struct Measure {
    struct Key {
        std::uint32_t cluster;
        std::uint32_t part;
    };

    static constexpr int fields = 1;

    SUMAC_HOST_DEVICE static bool has_work() { return true; }
    SUMAC_HOST_DEVICE static bool takes(std::uint32_t /*cluster*/) { return true; }
};

}  // namespace sumac::detail
