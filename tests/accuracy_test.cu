// Sums that name no accuracy take their reducer's.
#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/errors.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(UnnamedAccuracy, BothBackends);

/// They add up to 1. In index order doubles lose that, and so do pairs of them if `wide`.
std::vector<double> cancelling(bool wide) {
    return wide ? std::vector{1e60, 1e30, 1.0, -1e30, -1e60} : std::vector{1e30, 1.0, -1e30};
}

struct Twice {
    const double* x;

    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        return Tuple{cuda::std::array<double, 2>{x[i], x[i]}, x[i], x[i]};
    }

    SUMAC_HOST_DEVICE double operator()(std::int64_t i, int /*k*/) const { return x[i]; }
};

struct Pass {
    template <class Result>
    SUMAC_HOST_DEVICE void operator()(const Result& /*result*/) const {}
};

struct Centre {
    SUMAC_HOST_DEVICE double operator()(const Window<double, 2, 1>& in, double& /*out*/) const { return in.centre(); }
};

TYPED_TEST(UnnamedAccuracy, ItIsTheReducersWithinAnyCombinationOfOperations) {
    for (const Accuracy accuracy : {Accuracy::double_double, Accuracy::exact}) {
        auto reducer = this->new_reducer(accuracy);
        const auto x = this->buffer(cancelling(accuracy == Accuracy::exact));
        const Sum<double> sum;
        const WithEpilogue op{All{Array<Sum<double>, 2>{}, WithInitial{sum, 2.0}, Max<double>{}}, Pass{}};
        const auto [pair, started, greatest] = reduce(reducer, x.size(), op, Twice{x.data()}).get();
        EXPECT_EQ(pair[0], 1);
        EXPECT_EQ(pair[1], 1);
        EXPECT_EQ(started, 3);
        EXPECT_GE(greatest, 1e30);
        EXPECT_EQ(reduce(reducer, x.size(), DynamicArray{sum, 2}, Twice{x.data()}).get(), (std::vector{1.0, 1.0}));

        Buffer<double> out{this->backend, x.size()};
        const auto row = [&](auto* data) { return pitched(data, 1, x.size(), x.size()); };
        EXPECT_EQ(stencil<1>(reducer, row(x.data()), row(out.data()), Boundary::zero, sum, Centre{}).get(), 1);
    }
}

TYPED_TEST(UnnamedAccuracy, ASumThatNamesOneKeepsIt) {
    auto reducer = this->new_reducer(Accuracy::exact);
    const auto x = this->buffer({0x1p80, 1, 0, 0, 0, 0, 0, 0});
    EXPECT_EQ(reduce(reducer, 2, WithInitial{PlainSum<>{}, -0x1p80}, Read{x.data()}).get(), 0);
}

struct Halved : Sum<double> {
    SUMAC_HOST_DEVICE static double finish(const Value& sum) { return Sum<double>::finish(sum) / 2; }
};

TYPED_TEST(UnnamedAccuracy, WithinACallersOperationItIsRefusedUnlessTheReducersIsDoublePrecision) {
    const auto x = this->buffer({1, 2, 3});
    auto exact = this->new_reducer(Accuracy::exact);
    EXPECT_EQ(reduce(this->reducer(), 3, Halved{}, Read{x.data()}).get(), 3);
    EXPECT_TRUE(throws<InvalidArgument>("names no accuracy", [&] { reduce(exact, 3, Halved{}, Read{x.data()}); }));
}

TEST(UnnamedAccuracyWithNoReducer, ItIsDoublePrecision) {
    Subtotal<Sum<double>> total;
    for (const double x : cancelling(false)) total.add(x);
    EXPECT_EQ(total.result(), 0);
}

struct Spread {
    const double* x;

    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        cuda::std::array<double, 33> terms{};
        terms[32] = x[i];
        return terms;
    }
};

struct Last {
    SUMAC_HOST_DEVICE double operator()(const cuda::std::array<double, 33>& sums) const { return sums[32]; }
};

TYPED_TEST(UnnamedAccuracy, AnEpilogueTakesExactSumsOfAnyWidth) {
    const auto x = this->buffer(cancelling(true));
    const WithEpilogue op{Array<Sum<double, Accuracy::exact>, 33>{}, Last{}};
    EXPECT_EQ(reduce(this->reducer(), x.size(), op, Spread{x.data()}).get(), 1);
}

#ifdef SUMAC_WITH_CUDA
SUMAC_SUITE(UnnamedAccuracyInKernels, OnGpu);

__global__ void count_threads(ReduceArg<Array<Sum<double>, 1>> arg) {
    arg.reduce(cuda::std::array<double, 1>{1.0});
}

TYPED_TEST(UnnamedAccuracyInKernels, LaunchRefusesItUnlessTheReducersIsDoublePrecision) {
    const auto count = [](Reducer<Cuda>& reducer) {
        const auto start = [](auto arg) { count_threads<<<2, 32, 0, arg.stream()>>>(arg); };
        return reducer.launch(Array<Sum<double>, 1>{}, {.blocks = 2}, start).get()[0];
    };
    EXPECT_EQ(count(this->reducer()), 64);
    for (const Accuracy accuracy : {Accuracy::double_double, Accuracy::exact}) {
        auto reducer = this->new_reducer(accuracy);
        EXPECT_TRUE(throws<InvalidArgument>("names no accuracy", [&] { count(reducer); }));
    }
}
#endif

}  // namespace
