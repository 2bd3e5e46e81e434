// Makes every compiled call, and checks its result.
#include <cstdio>

#ifdef SUMAC_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

#include <sumac/sumac.hpp>

#include "soak/trial.hpp"

namespace {

using namespace sumac;

template <class B>
bool are_right(B backend, const soak::Trials<B>& trials) {
    soak::Random random;
    soak::Stock stock{backend, random};
    Reducer reducer{backend};
    soak::Outcomes outcomes;
    for (const auto& trial : trials) trial.run(reducer, stock, outcomes, random, 20'000, Accuracy::exact);
    bool right = !outcomes.empty();
    for (const auto& outcome : outcomes) {
        if (outcome->is_right()) continue;
        std::fprintf(stderr, "wrong: %s\n", outcome->calls);
        right = false;
    }
    return right;
}

/// The calls that no trial makes, on images of two equal sites.
template <class B>
bool the_rest_are_right(B backend) {
    Reducer reducer{backend};
    const Buffer<std::int32_t> ones{backend, {1, 1}};
    const cuda::std::mdspan image{ones.data(), 1, 1, 2};
    const std::vector<std::int64_t> counts{1};
    const Buffer<std::uint32_t> white{backend, {~0U, ~0U}};
    const cuda::std::mdspan pixels{white.data(), 1, 2};
    return word_sum(reducer, pixels).get() == 2ULL * ~0U && solid_grey_sum(reducer, pixels).get() == 510 &&
           cluster_shapes_batch(reducer, image, counts).get().size() == 1 &&
           cluster_sums_batch(reducer, image, counts, image).get().front() == 2;
}

template <class B>
bool compiled_calls_are_right(B backend) {
    return are_right(backend, soak::vector_trials<B>()) && are_right(backend, soak::many_sum_trials<B>()) &&
           the_rest_are_right(backend);
}

}  // namespace

int main() {  // NOLINT(bugprone-exception-escape)
    if (!compiled_calls_are_right(Cpu{}) || !are_right(Cpu{}, soak::functor_trials<Cpu>())) return 1;
#ifdef SUMAC_WITH_CUDA
    // A trial captures a graph, which the legacy default stream does not allow.
    if (cuda_available() && !compiled_calls_are_right(Cuda{cudaStreamPerThread})) return 1;
#endif
}
