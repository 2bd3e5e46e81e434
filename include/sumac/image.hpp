// Sums over an RGBA image, in 64 bits.
#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <sumac/call_options.hpp>
#include <sumac/grid.hpp>

namespace sumac {

/// An `mdspan` of rows by columns, whose rows are contiguous. A pixel has red in its low byte, and alpha in its high
/// one.
template <class G>
concept Image = Grid<G> && G::rank() == 2 && std::same_as<typename G::value_type, std::uint32_t>;

struct ImageSums {
    std::uint64_t word_sum;        ///< Of the pixels as numbers, modulo 2^64.
    std::uint64_t solid_pixels;    ///< Those whose alpha is above 0.
    std::uint64_t solid_grey_sum;  ///< Of (r + g + b) / 3 in integers, over the solid pixels.

    friend bool operator==(const ImageSums&, const ImageSums&) = default;
};

namespace detail::entry {

/// All of `ImageSums`, or `only` that member of it.
FutureHandle image_sums(const Call& call, const ArrayView& image, std::optional<int> only);

}  // namespace detail::entry

/// All three sums from one pass, as a `Future<ImageSums>`. Each extent is below 2^31, and there are at most 2^36
/// pixels.
template <Backend B, Image G, CallOption... Options>
auto image_sums(Reducer<B>& reducer, const G& image, Options... options) {
    static_assert(!(detail::is_accuracy<Options> || ...), "sumac: an integer sum takes no floating-point accuracy");
    return detail::call_for<ImageSums>(reducer, "image_sums", options...)(
        detail::entry::image_sums, detail::view_of("the image", image), std::nullopt);
}

/// Each of these gives the member of its name, as a `Future<std::uint64_t>`.
template <Backend B, Image G, CallOption... Options>
auto word_sum(Reducer<B>& reducer, const G& image, Options... options) {
    return detail::call_for<std::uint64_t>(reducer, "word_sum", options...)(detail::entry::image_sums,
                                                                            detail::view_of("the image", image), 0);
}

template <Backend B, Image G, CallOption... Options>
auto solid_pixels(Reducer<B>& reducer, const G& image, Options... options) {
    return detail::call_for<std::uint64_t>(reducer, "solid_pixels", options...)(detail::entry::image_sums,
                                                                                detail::view_of("the image", image), 1);
}

template <Backend B, Image G, CallOption... Options>
auto solid_grey_sum(Reducer<B>& reducer, const G& image, Options... options) {
    return detail::call_for<std::uint64_t>(reducer, "solid_grey_sum", options...)(
        detail::entry::image_sums, detail::view_of("the image", image), 2);
}

}  // namespace sumac
