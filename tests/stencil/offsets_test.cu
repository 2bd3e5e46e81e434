// A functor that asks for something outside its window.
#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(WindowOffsets, BothBackends);

struct TwoRowsDown {
    SUMAC_HOST_DEVICE double operator()(const Window<double, 2, 1>& in, double& out) const { return out = in(2, 0); }
};

/// It asks at one site alone.
struct Along {
    int axis;
    int offset;

    SUMAC_HOST_DEVICE void operator()(const Window<double, 2, 1>& in, double& out) const {
        if (in.index(0) == 20 && in.index(1) == 50) out = in.along(axis, offset);
    }
};

TYPED_TEST(WindowOffsets, OnePastTheRadiusIsAnErrorWithOrWithoutAFuture) {
    auto& reducer = this->reducer();
    const auto from = this->buffer(counting(4000));
    Buffer<double> to{this->backend, 4000};
    const auto in = pitched(from.data(), 40, 100, 100);
    const auto out = pitched(to.data(), 40, 100, 100);
    EXPECT_TRUE(throws<InvalidArgument>("at offset 2 along axis 0, and the radius is 1",
                                        [&] { stencil<1>(reducer, in, out, {}, Max<double>{}, TwoRowsDown{}).get(); }));

    const auto sweep = [&](Along functor) {
        stencil<1>(reducer, in, out, Boundary::periodic, functor);
        return sum(reducer, to).get();
    };
    EXPECT_TRUE(throws<InvalidArgument>("at offset -2 along axis 1", [&] { sweep({1, -2}); }));
    EXPECT_TRUE(throws<InvalidArgument>("along axis 0", [&] { sweep({0, INT32_MAX}); }));
    EXPECT_TRUE(throws<InvalidArgument>("for axis 2", [&] { sweep({2, 1}); }));
    EXPECT_EQ(sweep({0, -1}), 1951);
}

}  // namespace
