// The threshold, as a functor that writes as it reduces.
#include "clusters/threshold.hpp"

#include <sumac/sumac.hpp>

#include "clusters/grey_image.hpp"

namespace clusters {
namespace {

struct Classify {
    const std::int32_t* greys;
    bool* mask;
    Threshold threshold;

    SUMAC_HOST_DEVICE SolidSums operator()(std::int64_t i) const {
        const std::int32_t grey = greys[i];
        const bool solid = grey != transparent;
        mask[i] = solid && grey > threshold.above && grey < threshold.below;
        return solid ? SolidSums{1, grey} : SolidSums{};
    }
};

}  // namespace

template <sumac::Backend B>
sumac::Future<SolidSums> apply_threshold(sumac::Reducer<B>& reducer, const sumac::Buffer<std::int32_t>& greys,
                                         Threshold threshold, sumac::Buffer<bool>& mask) {
    return sumac::reduce(reducer, greys.size(), sumac::Array<sumac::Sum<std::int64_t>, 2>{},
                         Classify{greys.data(), mask.data(), threshold});
}

template sumac::Future<SolidSums> apply_threshold(sumac::Reducer<sumac::Cpu>&, const sumac::Buffer<std::int32_t>&,
                                                  Threshold, sumac::Buffer<bool>&);
#ifdef SUMAC_WITH_CUDA
template sumac::Future<SolidSums> apply_threshold(sumac::Reducer<sumac::Cuda>&, const sumac::Buffer<std::int32_t>&,
                                                  Threshold, sumac::Buffer<bool>&);
#endif

}  // namespace clusters
