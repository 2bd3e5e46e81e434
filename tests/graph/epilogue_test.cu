// Epilogues, which leave a coefficient on the back end for the next call.
#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/functors.hpp"

namespace {

using namespace sumac;
using Total = Sum<std::int64_t>;

SUMAC_SUITE(Epilogues, BothBackends);

struct Halve {
    double* half;
    int* calls;

    SUMAC_HOST_DEVICE void operator()(double total) const {
        *half = total / 2;
        ++*calls;
    }
};

struct IsOdd {
    SUMAC_HOST_DEVICE bool operator()(std::int64_t total) const { return total % 2 != 0; }
};

TYPED_TEST(Epilogues, OneRunsOnceAndTheNextCallReadsItsCoefficient) {
    auto& reducer = this->reducer();
    auto half = this->buffer({0});
    auto calls = this->template buffer<int>({0});
    int expected_calls = 0;
    for (const int n : {0, 1, 50'000}) {
        const auto check = [&](auto sum) {
            auto x = this->buffer({1, 4});
            const auto total = reduce(reducer, n, WithEpilogue{sum, Halve{half.data(), calls.data()}}, IndexPlusOne{});
            scale(reducer, Resident{half.data()}, x);
            EXPECT_EQ(total.get(), triangle(n));
            EXPECT_EQ(x.to_vector(), (std::vector{triangle(n) / 2, 2 * triangle(n)}));
            EXPECT_EQ(calls.to_vector()[0], ++expected_calls);
        };
        check(PlainSum<>{});
        check(Sum<double, Accuracy::exact>{});
    }
    EXPECT_TRUE(reduce(reducer, 5, WithEpilogue{Total{}, IsOdd{}}, IndexPlusOne{}).get());
    EXPECT_FALSE(reduce(reducer, 7, WithEpilogue{Total{}, IsOdd{}}, IndexPlusOne{}).get());
}

}  // namespace
