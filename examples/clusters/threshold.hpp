// Picks the pixels to label, and sums the image in the same pass.
#pragma once

#include <cstdint>

#include <cuda/std/array>

#include <sumac/buffer.hpp>
#include <sumac/reducer.hpp>

namespace clusters {

/// A solid pixel is set if its grey value lies strictly between these.
struct Threshold {
    std::int32_t above = 0;
    std::int32_t below = INT32_MAX;
};

/// The solid pixels, and the sum of their grey values.
using SolidSums = cuda::std::array<std::int64_t, 2>;

template <sumac::Backend B>
sumac::Future<SolidSums> apply_threshold(sumac::Reducer<B>& reducer, const sumac::Buffer<std::int32_t>& greys,
                                         Threshold threshold, sumac::Buffer<bool>& mask);

}  // namespace clusters
