// The image sums, written once for both back ends.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include <cuda/std/array>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/ops/elementwise.hpp>
#include <sumac/detail/ops/epilogue.hpp>
#include <sumac/image.hpp>

#include "algorithms/dispatch.hpp"

namespace sumac::detail {

/// The members of `ImageSums`, in order.
using PixelTerms = cuda::std::array<std::uint64_t, 3>;

/// Four neighbouring pixels.
using Quad = cuda::std::array<std::uint32_t, 4>;

struct AddPixels {
    /// Up to 255 pixels. Their count and their grey sum share 32 bits, which saves most of the 64-bit additions.
    template <std::size_t Count>
    SUMAC_HOST_DEVICE PixelTerms operator()(const cuda::std::array<std::uint32_t, Count>& pixels) const {
        std::uint64_t words = 0;
        std::uint32_t solid = 0;
        for (const std::uint32_t word : pixels) {
            words += word;
            if (word >> 24U != 0) solid += (1U << 16U) + (colour_sum(word) * 21'846 >> 16U);  // a third, up to 765
        }
        return {words, solid >> 16U, solid & 0xffffU};
    }

    SUMAC_HOST_DEVICE static std::uint32_t colour_sum(std::uint32_t word) {
#ifdef __CUDA_ARCH__
        return __dp4a(word, 0x01'0101U, 0U);
#else
        return (word & 0xffU) + (word >> 8U & 0xffU) + (word >> 16U & 0xffU);
#endif
    }
};

/// An index takes up to `Count` pixels of one row, `Apart ? across : 1` apart, so that one division serves them all.
template <int Count, bool Apart>
struct PitchedPixels {
    const std::uint32_t* pixels;
    std::int64_t pitch;
    std::uint32_t width;
    std::uint32_t across;  // the indices of a row
    Divisor by_across;

    PitchedPixels(const std::uint32_t* first, Axis rows, Axis columns)
        : pixels{first},
          pitch{rows.stride},
          width{static_cast<std::uint32_t>(columns.extent)},
          across{std::max(((width - 1) / Count) + 1, 2U)},
          by_across{across} {}

    SUMAC_HOST_DEVICE PixelTerms operator()(std::int64_t i) const {
        const std::int64_t row = by_across.into(i);
        const auto place = static_cast<std::uint32_t>(i - (row * across));
        cuda::std::array<std::uint32_t, Count> words;
        for (std::uint32_t k = 0; k < Count; ++k) {
            const std::uint32_t column = Apart ? place + (k * across) : (place * Count) + k;
            // A pixel of zeros adds nothing. The load has no condition, so that all of them go out together.
            words[k] = pixels[(row * pitch) + (column < width ? column : 0)] & (column < width ? ~0U : 0);
        }
        return AddPixels{}(words);
    }
};

struct Member {
    static constexpr bool touches_no_memory = true;

    int index;

    /// A run-time subscript would move the sums out of a GPU's registers.
    SUMAC_HOST_DEVICE std::uint64_t operator()(const PixelTerms& sums) const {
        if (index == 0) return sums[0];
        return index == 1 ? sums[1] : sums[2];
    }
};

template <Backend B, class Op>
FutureHandle sum_pixels(Reducer<B>& reducer, const char* call, const VectorView& origin, Axis rows, Axis columns,
                        const Op& op, const Destination& destination) {
    const VectorView image = spanning_runs(call, origin, "rows", rows, columns);
    require_within(call, "the height", rows.extent, 0, INT32_MAX);
    require_within(call, "the width", columns.extent, 0, INT32_MAX);
    require_within(call, "the number of pixels", rows.extent * columns.extent, 0, std::int64_t{1} << 36);
    reducer.context().require_accessible(call, image);
    if (image.size == rows.extent * columns.extent && image.size % 4 == 0) {
        const auto quads = elementwise(AddPixels{}, static_cast<const Quad*>(image.data));
        return reduce_indices(reducer.context(), call, image.size / 4, op, quads, destination);
    }
    // A warp's loads are contiguous one way, and a CPU's the other.
    const PitchedPixels<8, std::same_as<B, Cuda>> terms{static_cast<const std::uint32_t*>(image.data), rows, columns};
    return reduce_indices(reducer.context(), call, rows.extent * terms.across, op, terms, destination);
}

template <Backend B>
FutureHandle CompiledImageSums<B>::run(Reducer<B>& reducer, const char* call, const VectorView& origin, Axis rows,
                                       Axis columns, std::optional<int> only, const Request& request) {
    const auto run = [&](const auto& op) {
        return over_ranks(reducer, call, op, request.destination, [&](const Destination& to) {
            return sum_pixels(reducer, call, origin, rows, columns, op, to);
        });
    };
    const Array<Sum<std::uint64_t>, 3> all;
    return only ? run(WithEpilogue{all, Member{*only}}) : run(all);
}

}  // namespace sumac::detail
