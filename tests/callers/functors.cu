// A caller's functors and lambdas, built once with each set of awkward compiler flags.
#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/functors.hpp"

using namespace sumac;

SUMAC_SUITE(Caller, BothBackends);

/// nvcc allows no extended lambda in a test's body.
template <class B>
DoubleDouble sum_of_squares(Reducer<B>& reducer, const double* x, std::int64_t n) {
    const auto square = [=] SUMAC_HOST_DEVICE(std::int64_t i) { return Product{x[i], x[i]}; };
    return reduce(reducer, n, UnroundedSum<double>{}, square).get();
}

TYPED_TEST(Caller, DoubleDoubleKeepsItsErrorTerms) {
    const auto x = this->buffer(std::vector(4096, 1 + 0x1p-40));
    EXPECT_EQ(sum_of_squares(this->reducer(), x.data(), 4096), (DoubleDouble{0x1p12 + 0x1p-27, 0x1p-68}));
}

template <class B>
double squares_and_values(Reducer<B>& reducer, const double* x, std::int64_t n) {
    const auto square = [=] SUMAC_HOST_DEVICE(std::int64_t i) { return Product{x[i], i % 2 == 0 ? x[i] : 1.0}; };
    return reduce(reducer, n, Sum<double, Accuracy::exact>{}, square).get();
}

TYPED_TEST(Caller, ExactKeepsErrorTermsAndSubnormals) {
    std::vector<double> host;
    for (int i = 0; i < 2048; ++i) host.insert(host.end(), {0x1.0000000001p-480, -0x1.0000000002p-960});
    const auto x = this->buffer(host);
    EXPECT_EQ(squares_and_values(this->reducer(), x.data(), 4096), 0x1p-1029);
}

TYPED_TEST(Caller, SubnormalFloatsCount) {
    std::vector host(3000, 0x1p-149F);
    host[1234] = 0x1p-148F;
    const auto x = this->buffer(host);
    EXPECT_EQ(reduce(this->reducer(), 3000, PlainSum<float>{}, Read{x.data()}).get(), 3001 * 0x1p-149);
    EXPECT_EQ(reduce(this->reducer(), 3000, Max<float>{}, Read{x.data()}).get(), 0x1p-148F);
    EXPECT_EQ(reduce(this->reducer(), 3000, Max<double>{}, Read{x.data()}).get(), 0x1p-148);
}

TYPED_TEST(Caller, ALargeValueArrives) {
    EXPECT_TRUE(reduce(this->reducer(), 700, AddBytes<300>{}, ScrambledBytes<300>{}).get() ==
                scrambled_total<300>(700));
}
