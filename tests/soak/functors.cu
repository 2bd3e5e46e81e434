// Trials of a caller's functors and kernels.
#include <sumac/sumac.hpp>

#include "soak/trial.hpp"

namespace soak {
namespace {

using namespace sumac;

/// Calls `body` with the `Sum` of the turn's accuracy.
template <class B, class Body>
void with_sum(const Turn<B>& t, const Body& body) {
    with_accuracy(t.accuracy, [&](auto accuracy) { body(Sum<double, decltype(accuracy)::value>{}); });
}

struct Difference {
    const double* x;
    const double* y;
    double* out;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const { out[i] = x[i] - y[i]; }
};

struct Twice {
    const double* x;

    SUMAC_HOST_DEVICE Tuple<double, double> operator()(std::int64_t i) const { return {x[i], x[i]}; }
};

struct Add {
    SUMAC_HOST_DEVICE double operator()(const Tuple<double, double>& both) const { return get<0>(both) + get<1>(both); }
};

template <class B>
void functor(const Turn<B>& t) {
    const auto difference = [](double x, double y) { return x - y; };
    for_each(t.reducer, t.n, Difference{t.x.data(), t.y.data(), t.p.data()});
    with_sum(t, [&](auto sum) {
        t.expect(reduce(t.reducer, t.n, WithEpilogue{All{sum, Max<double>{}}, Add{}}, Twice{t.p.data()}),
                 t.total(difference) + t.greatest(difference));
    });
}

struct InGrid {
    const double* x;
    std::int64_t width;

    SUMAC_HOST_DEVICE double operator()(std::int64_t row, int column) const { return x[(row * width) + column]; }
};

template <class B>
void run_time_width(const Turn<B>& t) {
    t.expect(reduce(t.reducer, t.height, DynamicArray{Sum<double, Accuracy::double_precision>{}, t.width},
                    InGrid{t.x.data(), t.width}),
             t.totals(t.width, [&](std::int64_t i) { return i % t.width; }));
}

struct Diagonal {
    SUMAC_HOST_DEVICE double operator()(const Window<double, 2, 1>& in, double& out) const {
        out = in.centre() * in(1, -1);
        return out;
    }
};

template <class B>
void window(const Turn<B>& t) {
    double right = 0;
    for (std::int64_t i = 0; i < t.height; ++i) {
        for (std::int64_t j = 0; j < t.width; ++j) right += t.x_at(i, j) * t.x_at(i + 1, j - 1);
    }
    t.expect(stencil<1>(t.reducer, t.grid(t.x.data()), t.grid(t.p.data()), Boundary::periodic,
                        Sum<double, Accuracy::double_precision>{}, Diagonal{}),
             right);
}

#ifdef __CUDACC__
template <class Op>
__global__ void column_sums(ReduceArg<Op> arg, InGrid x, std::int64_t height) {
    auto sum = arg.accumulator();
    for (unsigned row = (blockIdx.x * blockDim.x) + threadIdx.x; row < height; row += gridDim.x * blockDim.x) {
        sum.add(x(row, static_cast<int>(blockIdx.y)));
    }
    arg.reduce(sum, blockIdx.y);
}

void own_kernel(const Turn<Cuda>& t) {
    const dim3 grid{static_cast<unsigned>(1 + (t.first % 7)), static_cast<unsigned>(t.width)};
    const auto threads = static_cast<unsigned>(1 + (t.first % 200));
    const auto start = [&](auto arg) {
        column_sums<<<grid, threads, arg.shared_bytes(), arg.stream()>>>(arg, InGrid{t.x.data(), t.width}, t.height);
    };
    with_sum(t, [&](auto sum) {
        t.expect(t.reducer.launch(sum, {.blocks = grid.x, .count = grid.y}, start),
                 t.totals(t.width, [&](std::int64_t i) { return i % t.width; }));
    });
}
#endif

}  // namespace

template <class B>
Trials<B> functor_trials() {
    Trials<B> trials{{"for_each reduce", functor<B>}, {"reduce", run_time_width<B>, 2}, {"stencil", window<B>, 2}};
#ifdef __CUDACC__
    if constexpr (std::same_as<B, Cuda>) trials.push_back({"launch", own_kernel, 2});
#endif
    return trials;
}

template Trials<Cpu> functor_trials();
#ifdef __CUDACC__
template Trials<Cuda> functor_trials();
#endif

}  // namespace soak
