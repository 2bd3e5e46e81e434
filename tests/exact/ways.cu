// The functors and kernels behind each way in.
#include "exact/ways.hpp"

#include <sumac/sumac.hpp>

#ifdef SUMAC_WITH_CUDA
#include "cuda/kernels.cuh"
#endif
#include "support/functors.hpp"

namespace {

using namespace sumac;
using Exact = Sum<double, Accuracy::exact>;

struct Terms {
    const double* x;
    const double* y;
    std::int64_t n;
    bool is_dot;

    SUMAC_HOST_DEVICE Product<double, double> operator()(std::int64_t i) const { return {x[i], y[i]}; }

    template <class Total>
    SUMAC_HOST_DEVICE void add_to(Total& total, std::int64_t first, std::int64_t stride) const {
        for (std::int64_t i = first; i < n; i += stride) {
            if (is_dot) {
                total.add((*this)(i));
            } else {
                total.add(x[i]);
            }
        }
    }
};

#ifdef SUMAC_WITH_CUDA
__global__ void __launch_bounds__(1024) strided(ReduceArg<Exact> arg, Terms terms) {
    auto sum = arg.accumulator();
    terms.add_to(sum, thread_in_grid(), std::int64_t{gridDim.x} * block_threads());
    arg.reduce(sum);
}
#endif

/// Adds every `parts`-th term to a sum of its own, and merges those.
struct InParts {
    Terms terms;
    std::int64_t parts;
    double* result;

    SUMAC_HOST_DEVICE void operator()(std::int64_t /*only*/) const {
        ExactSum total;
        for (std::int64_t first = 0; first < parts && first < terms.n; ++first) {
            ExactSum part;
            terms.add_to(part, first, parts);
            total.merge(part);
        }
        *result = total.rounded();
    }
};

}  // namespace

template <Backend B>
double exactly(Reducer<B>& reducer, const Problem& problem, Way way, Launch launch) {
    const Buffer x{reducer.backend(), problem.x};
    const Buffer y{reducer.backend(), problem.y};
    const Terms terms{x.data(), y.data(), x.size(), problem.is_dot};
    if (way == Way::compiled) {
        return (problem.is_dot ? dot(reducer, x, y, Accuracy::exact) : sum(reducer, x, Accuracy::exact)).get();
    }
    if (way == Way::functor) {
        return (problem.is_dot ? reduce(reducer, terms.n, Exact{}, terms)
                               : reduce(reducer, terms.n, Exact{}, Read{x.data()}))
            .get();
    }
#ifdef SUMAC_WITH_CUDA
    if constexpr (std::same_as<B, Cuda>) {
        if (way == Way::own_kernel) {
            const auto start = starter(strided, launch.blocks, {launch.threads_x, launch.threads_y}, terms);
            return reducer
                .launch(Exact{}, {.blocks = launch.blocks, .shared_limit = SharedBytes{launch.shared_limit}}, start)
                .get();
        }
    }
#endif
    Buffer<double> result{reducer.backend(), 1};
    for_each(reducer, 1, InParts{terms, way == Way::own_kernel ? launch.threads_x : 2, result.data()});
    return result.to_vector().front();
}

template double exactly(Reducer<Cpu>&, const Problem&, Way, Launch);
#ifdef SUMAC_WITH_CUDA
template double exactly(Reducer<Cuda>&, const Problem&, Way, Launch);
#endif
