// Runs the samples of the tutorial, and of the guide for QUDA's users.
#include <docs/start/tutorial_1_top.inc>

#include "support/backends.hpp"
#include "support/data.hpp"

// nvcc refuses a lambda for the GPU in the body of a test.
namespace guides {

#include <docs/start/quda_1_top.inc>
#include <docs/start/quda_2_top.inc>

inline sumac::Reducer<sumac::Cuda> first_reducer(cudaStream_t stream) {
#include <docs/start/tutorial_1.inc>
    return reducer;
}

template <class B>
double first_sum(sumac::Reducer<B>& reducer) {
#include <docs/start/tutorial_2.inc>
    EXPECT_EQ(peak.get(), 1e100);
    return one;
}

template <class B>
std::vector<double> solve(sumac::Reducer<B>& reducer, bool by_graph) {
#include <docs/start/tutorial_3.inc>
    if (by_graph) {
#include <docs/start/tutorial_6.inc>
#include <docs/start/tutorial_7.inc>
    } else {
#include <docs/start/tutorial_4.inc>
    }
#include <docs/start/tutorial_5.inc>
    // The centre and the integral of the torsion function of a unit square, from its Fourier series.
    EXPECT_NEAR(centre, 0.0736714, 2e-5);
    EXPECT_NEAR(mass * spacing * spacing, 0.0351443, 2e-5);
    return x.to_vector();
}

template <class B>
std::vector<double> by_functor(sumac::Reducer<B>& reducer, const double* field, std::int64_t half_volume) {
#include <docs/start/quda_1.inc>
    return {even, odd};
}

inline std::vector<double> by_kernel(sumac::Reducer<sumac::Cuda>& reducer, const double* field, int half_volume) {
#include <docs/start/quda_2.inc>
    return by_parity;
}

}  // namespace guides

namespace {

SUMAC_SUITE(Guides, BothBackends);
SUMAC_SUITE(GuidesLarge, BothBackends);

TYPED_TEST(Guides, TheFirstSumKeepsItsOne) {
    auto reducer = this->new_reducer(sumac::Accuracy::exact);
    if constexpr (TestFixture::on_gpu) reducer = guides::first_reducer(this->backend.stream);
    EXPECT_EQ(guides::first_sum(reducer), 1);
}

TYPED_TEST(GuidesLarge, BothSolversFindTheTorsionFunctionWithTheBitsOfOneCpuThread) {
    auto reducer = this->new_reducer(sumac::Accuracy::exact);
    sumac::Reducer cpu{sumac::Cpu{1}, reducer.options()};
    for (const bool by_graph : {false, true})
        EXPECT_TRUE(guides::solve(reducer, by_graph) == guides::solve(cpu, by_graph));
}

TYPED_TEST(Guides, QudasReductionsGiveTheSumsOfSquares) {
    const auto field = this->buffer(counting(2000));
    const auto squares = [](double n) { return n * (n + 1) * ((2 * n) + 1) / 6; };
    const std::vector right{squares(1000), squares(2000) - squares(1000)};
    EXPECT_EQ(guides::by_functor(this->reducer(), field.data(), 1000), right);
    if constexpr (TestFixture::on_gpu) {
        EXPECT_EQ(guides::by_kernel(this->reducer(), field.data(), 1000), right);
    }
}

}  // namespace
