// The image sums.
#include <algorithm>
#include <cstdint>
#include <optional>

#include <cuda/cmath>
#include <cuda/std/array>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/ops/elementwise.hpp>
#include <sumac/detail/ops/epilogue.hpp>
#include <sumac/image.hpp>

#include "algorithms/vectors.hpp"
#include "base/grid.hpp"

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
          across{std::max(cuda::ceil_div(width, unsigned{Count}), 2U)},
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

template <class Op>
FutureHandle sum_pixels(const Call& call, const ArrayView& image, const Op& op) {
    return run_reduction(call, op, [&](const Delivery& delivery) {
        const Axis rows = image.axis(call.name, 0);
        const Axis columns = image.axis(call.name, 1);
        const VectorView pixels = spanning_rows(call.name, image);
        require_within(call.name, "the height", rows.extent, 0, INT32_MAX);
        require_within(call.name, "the width", columns.extent, 0, INT32_MAX);
        require_within(call.name, "the number of pixels", rows.extent * columns.extent, 0, std::int64_t{1} << 36);
        call.context.require_readable(call.name, pixels);
        return with_backend(call, [&]<class Context>(Context& context) {
            if (pixels.size == rows.extent * columns.extent && pixels.size % 4 == 0) {
                const auto quads = elementwise(AddPixels{}, static_cast<const Quad*>(pixels.data));
                return reduce_indices(context, call.name, pixels.size / 4, op, quads, delivery);
            }
            // A warp's loads are contiguous one way, and a CPU's the other.
            const PitchedPixels<8, std::same_as<Context, CudaContext>> terms{
                static_cast<const std::uint32_t*>(pixels.data), rows, columns};
            return reduce_indices(context, call.name, rows.extent * terms.across, op, terms, delivery);
        });
    });
}

FutureHandle entry::image_sums(const Call& call, const ArrayView& image, std::optional<int> only) {
    require_rank(call.name, image, 2, 2);
    require_type(call.name, image.origin, word_types);
    const Array<Sum<std::uint64_t>, 3> all;
    return only ? sum_pixels(call, image, WithEpilogue{all, Member{*only}}) : sum_pixels(call, image, all);
}

}  // namespace sumac::detail
