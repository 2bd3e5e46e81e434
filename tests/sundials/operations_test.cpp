// The operations on random data, beside SUNDIALS's serial vector and plain loops.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <nvector/nvector_serial.h>

#include <sumac/ops.hpp>

#include "sundials/world.hpp"
#include "support/data.hpp"

namespace {

namespace ours = sumac::sundials;
using Numbers = std::vector<double>;

/// Work on an array of vectors, with its results.
using Work = std::function<Numbers(N_Vector*)>;

template <class Where>
class SundialsVector : public OnRanks<Where> {
public:
    /// Runs `work` on `data` as Sumac's vectors and as serial ones, and compares the results and all the vectors.
    template <sumac::Backend B>
    void expect_as_serial(sumac::Reducer<B>& reducer, std::vector<Numbers> data, const Work& work) {
        std::vector<ours::OwnedVector> owners;
        std::vector<N_Vector> spread_out;
        std::vector<N_Vector> serial;
        for (Numbers& all : data) {
            spread_out.push_back(owners.emplace_back(spread(all, reducer, this->context)).get());
            serial.push_back(owners.emplace_back(N_VMake_Serial(std::ssize(all), all.data(), this->context)).get());
        }
        expect_close(work(spread_out.data()), work(serial.data()), 1e-12);
        for (std::size_t k = 0; k < data.size(); ++k) {
            expect_close(ours::to_vector(spread_out[k]), part_of(data[k], reducer), 1e-14);
        }
    }

    static void expect_close(std::span<const double> found, std::span<const double> expected, double limit) {
        ASSERT_EQ(found.size(), expected.size());
        for (std::size_t i = 0; i < found.size(); ++i) {
            if (found[i] == expected[i]) continue;
            ASSERT_NEAR(found[i], expected[i], limit * (1 + std::abs(expected[i]))) << "at " << i;
        }
    }
};
TYPED_TEST_SUITE(SundialsVector, BothBackends);

std::vector<Numbers> random_vectors(int count, std::int64_t n) {
    std::vector<Numbers> data(count);
    for (int k = 0; k < count; ++k) data[k] = random_vector<double>(n, k + 1);
    return data;
}

TYPED_TEST(SundialsVector, AWeightedNormIsRightAtAnyScale) {
    const auto weights = spread({2, 2, 2, 2}, this->reducer(), this->context);
    const auto mask = spread({1, 0, 0, 0}, this->reducer(), this->context);
    for (const double unit : {0.0, 0x1p-1000, 0x1p-530, 1.0, 0x1p530, 0x1p1000}) {
        const auto x = spread({3 * unit, 0, 0, -4 * unit}, this->reducer(), this->context);
        EXPECT_EQ(N_VWL2Norm(x.get(), weights.get()), 10 * unit);
        EXPECT_EQ(N_VWrmsNorm(x.get(), weights.get()), 5 * unit);
        EXPECT_EQ(N_VWrmsNormMask(x.get(), weights.get(), mask.get()), 3 * unit);
        N_Vector xs[] = {weights.get(), x.get()};
        N_Vector ws[] = {weights.get(), weights.get()};
        Numbers norms(2);
        EXPECT_EQ(N_VWrmsNormVectorArray(2, xs, ws, norms.data()), 0);
        EXPECT_EQ(norms, (Numbers{4, 5 * unit}));
    }
}

TYPED_TEST(SundialsVector, StandardUpdatesTakeAnyAliasing) {
    using Update = void (*)(N_Vector, N_Vector, N_Vector);
    const Update updates[] = {
        [](N_Vector x, N_Vector y, N_Vector z) { N_VLinearSum(0.3, x, -1.7, y, z); },
        [](N_Vector x, N_Vector y, N_Vector z) { N_VLinearSum(0.3, x, 0.3, y, z); },
        [](N_Vector x, N_Vector y, N_Vector z) { N_VLinearSum(-0.3, x, 0.3, y, z); },
        N_VProd,
        N_VDiv,
        [](N_Vector x, N_Vector /*y*/, N_Vector z) { N_VScale(-0.7, x, z); },
        [](N_Vector x, N_Vector /*y*/, N_Vector z) { N_VAbs(x, z); },
        [](N_Vector x, N_Vector /*y*/, N_Vector z) { N_VInv(x, z); },
        [](N_Vector x, N_Vector /*y*/, N_Vector z) { N_VAddConst(x, 0.1, z); },
        [](N_Vector x, N_Vector /*y*/, N_Vector z) { N_VCompare(0.05, x, z); },
    };
    auto& reducer = this->global_reducer();
    const auto data = random_vectors(3, 9001);
    for (const Update& update : updates) {
        for (const auto& [y, z] : {std::pair{1, 2}, {1, 0}, {1, 1}, {0, 2}, {0, 0}}) {
            SCOPED_TRACE(testing::Message{} << "update " << &update - updates << ", y " << y << ", z " << z);
            this->expect_as_serial(reducer, data, [&](N_Vector* v) {
                update(v[0], v[y], v[z]);
                return Numbers{};
            });
        }
    }
}

TYPED_TEST(SundialsVector, FusedAndArrayUpdatesWorkInPlaceAndApart) {
    auto& reducer = this->global_reducer();
    // The longest lists do not fit a launch's arguments.
    for (const auto& sizes : {std::pair{1, 7}, {3, 9001}, {40, 300}}) {
        const int m = sizes.first;
        Numbers c = random_vector<double>(2 * std::int64_t{m}, 99, 2);
        const auto data = random_vectors(5 * m, sizes.second);
        for (const bool in_place : {false, true}) {
            SCOPED_TRACE(testing::Message{} << m << " vectors, in place: " << in_place);
            this->expect_as_serial(reducer, data, [&](N_Vector* v) {
                const auto block = [&](std::ptrdiff_t k) { return v + (k * m); };
                N_Vector* sources[] = {block(1), block(2)};
                N_Vector* targets[] = {block(in_place ? 1 : 3), block(in_place ? 2 : 4)};
                Numbers statuses;
                statuses.push_back(N_VScaleAddMultiVectorArray(m, 2, c.data(), v, sources, targets));
                statuses.push_back(N_VLinearCombinationVectorArray(m, 2, c.data(), targets, in_place ? block(1) : v));
                statuses.push_back(N_VScaleAddMulti(m, c.data(), v[0], block(1), targets[0]));
                statuses.push_back(N_VLinearSumVectorArray(m, 0.3, block(2), -0.9, block(3), targets[1]));
                statuses.push_back(N_VLinearSumVectorArray(m, 0.7, v, -0.7, block(1), targets[0]));
                statuses.push_back(N_VScaleVectorArray(m, c.data(), block(4), in_place ? block(4) : block(2)));
                statuses.push_back(N_VLinearCombination(2 * m, c.data(), block(3), in_place ? *block(3) : v[0]));
                return statuses;
            });
        }
        this->expect_as_serial(reducer, data,
                               [&](N_Vector* v) { return Numbers(1, N_VConstVectorArray(2 * m, 0.1, v + 1)); });
    }
}

TYPED_TEST(SundialsVector, ReductionsAgreeWithTheSerialVector) {
    for (const sumac::Accuracy accuracy : accuracies) {
        auto& reducer = this->global_reducer(accuracy);
        this->expect_as_serial(reducer, random_vectors(3, 20'011), [](N_Vector* v) {
            return Numbers{N_VDotProd(v[0], v[1]),
                           N_VMaxNorm(v[0]),
                           N_VMin(v[1]),
                           N_VL1Norm(v[2]),
                           N_VWrmsNorm(v[0], v[1]),
                           N_VWL2Norm(v[1], v[1]),
                           N_VWrmsNormMask(v[0], v[1], v[2]),
                           N_VMinQuotient(v[0], v[1]),
                           static_cast<double>(N_VGetLength(v[0]))};
        });
        for (const auto& sizes : {std::pair{1, 2}, {5, 9001}, {80, 300}}) {
            const std::ptrdiff_t m = sizes.first;
            this->expect_as_serial(reducer, random_vectors(sizes.first + 1, sizes.second), [&](N_Vector* v) {
                Numbers results(4 * m);
                EXPECT_EQ(N_VDotProdMulti(m, v[0], v, results.data()), 0);
                EXPECT_EQ(N_VWrmsNormVectorArray(m, v, v + 1, &results[m]), 0);
                EXPECT_EQ(N_VWrmsNormMaskVectorArray(m, v, v + 1, v[0], &results[2 * m]), 0);
                EXPECT_EQ(N_VDotProdMultiLocal(m, v[m], v, &results[3 * m]), 0);
                if (v[0]->ops->nvdotprodmultiallreduce != nullptr) {
                    EXPECT_EQ(N_VDotProdMultiAllReduce(m, v[0], &results[3 * m]), 0);
                }
                return results;
            });
        }
    }
}

TYPED_TEST(SundialsVector, OneElementOnAnyRankDecidesATest) {
    auto& reducer = this->global_reducer();
    constexpr int n = 3000;
    for (const int place : {0, n - 1}) {
        for (const double constraint : {-2.0, -1.0, 0.0, 1.0, 2.0}) {
            for (const double value : {-0.5, 0.0, 0.5}) {
                std::vector<Numbers> data{Numbers(n, 2), Numbers(n, 0.25), Numbers(n, 7), Numbers(n, 7)};
                data[0][place] = constraint;
                data[1][place] = value;
                this->expect_as_serial(reducer, data, [](N_Vector* v) {
                    return Numbers{1.0 * N_VConstrMask(v[0], v[1], v[2]), 1.0 * N_VInvTest(v[1], v[3]),
                                   N_VMinQuotient(v[0], v[1]), 1.0 * N_VInvTest(v[0], v[0])};
                });
            }
        }
    }
}

TYPED_TEST(SundialsVector, UpdatesAndExactSumsHaveTheBitsOfAPlainLoop) {
    auto& reducer = this->global_reducer(sumac::Accuracy::exact);
    constexpr int n = 20'011;
    const auto data = random_vectors(3, n);
    Numbers c{0.3, -1.7, 0.9};
    std::vector<Numbers> expected(3, Numbers(n));
    sumac::ExactSum dot;
    sumac::ExactSum squares;
    for (int i = 0; i < n; ++i) {
        const double x = data[0][i];
        const double y = data[1][i];
        expected[0][i] = std::fma(c[0], x, c[1] * y);
        expected[1][i] = c[0] * (x - y);
        expected[2][i] = std::fma(c[2], data[2][i], std::fma(c[1], y, c[0] * x));
        dot.add(sumac::Product{x, y});
        squares.add(sumac::Product{x * y, x * y});
    }
    const ours::OwnedVector owners[] = {
        spread(data[0], reducer, this->context), spread(data[1], reducer, this->context),
        spread(data[2], reducer, this->context), spread(data[2], reducer, this->context)};
    N_Vector v[] = {owners[0].get(), owners[1].get(), owners[2].get(), owners[3].get()};
    const auto holds = [&](const Numbers& all) {
        return std::ranges::equal(ours::to_vector(v[3]), part_of(all, reducer));
    };

    for (const int k : {0, 1}) {
        const double b = k == 0 ? c[1] : -c[0];
        N_VLinearSum(c[0], v[0], b, v[1], v[3]);
        EXPECT_TRUE(holds(expected[k]));
        N_VConst(0, v[3]);
        N_VLinearSumVectorArray(1, c[0], v, b, v + 1, v + 3);
        EXPECT_TRUE(holds(expected[k]));
    }
    N_VLinearCombination(3, c.data(), v, v[3]);
    EXPECT_TRUE(holds(expected[2]));

    double results[2] = {};
    N_VDotProdMulti(1, v[0], v + 1, results);
    N_VWrmsNormVectorArray(1, v, v + 1, results + 1);
    EXPECT_EQ(N_VDotProd(v[0], v[1]), dot.rounded());
    EXPECT_EQ(results[0], dot.rounded());
    EXPECT_EQ(N_VWrmsNorm(v[0], v[1]), std::sqrt(squares.rounded() / n));
    EXPECT_EQ(results[1], std::sqrt(squares.rounded() / n));
}

TYPED_TEST(SundialsVector, NoElementsGiveWhatSundialsExpects) {
    const auto x = ours::make_vector(this->global_reducer(), 0, this->context);
    N_Vector v = x.get();
    double number = 1;
    EXPECT_EQ(N_VLinearCombination(1, &number, &v, v), 0);
    EXPECT_EQ(N_VWrmsNormVectorArray(1, &v, &v, &number), 0);
    EXPECT_EQ(number, 0);
    EXPECT_EQ(N_VDotProd(v, v), 0);
    EXPECT_EQ(N_VMin(v), DBL_MAX);
    EXPECT_EQ(N_VMinQuotientLocal(v, v), DBL_MAX);
    EXPECT_TRUE(N_VInvTest(v, v));
}

TYPED_TEST(SundialsVector, ANanElementIsNeverHidden) {
    auto& reducer = this->global_reducer();
    const auto x = spread({1, 2, not_a_number, 4}, reducer, this->context);
    const auto ones = spread({1, 1, 1, 1}, reducer, this->context);
    EXPECT_TRUE(std::isnan(N_VMaxNorm(x.get())));
    EXPECT_TRUE(std::isnan(N_VMin(x.get())));
    EXPECT_TRUE(std::isnan(N_VMinQuotient(x.get(), ones.get())));
    EXPECT_FALSE(N_VConstrMask(ones.get(), x.get(), ones.get()));
    EXPECT_EQ(N_VL1Norm(ones.get()), 1);
    EXPECT_FALSE(ours::failure(x.get()));
}

TYPED_TEST(SundialsVector, PrintsEveryDigit) {
    const auto x = spread({0.1, -2}, this->reducer(), this->context);
    testing::internal::CaptureStdout();
    N_VPrint(x.get());
    EXPECT_EQ(testing::internal::GetCapturedStdout(), "0.10000000000000001\n-2\n");
}

TYPED_TEST(SundialsVector, WorksInTheCallersMemory) {
    auto memory = this->buffer({1.0, 2.0, 3.0});
    auto other = this->buffer({4.0, 5.0, 6.0});
    auto x = ours::wrap(this->reducer(), memory, this->context);
    EXPECT_EQ(ours::elements(x.get()).data(), memory.data());
    EXPECT_EQ(N_VGetArrayPointer(x.get()), this->on_gpu ? nullptr : memory.data());
    EXPECT_EQ(N_VGetDeviceArrayPointer(x.get()), this->on_gpu ? memory.data() : nullptr);
    N_VScale(2, x.get(), x.get());
    N_VSetArrayPointer(other.data(), x.get());
    N_VAddConst(x.get(), 0.5, x.get());

    const ours::OwnedVector clone{N_VClone(x.get())};
    x.reset();
    EXPECT_EQ(memory.to_vector(), (Numbers{2, 4, 6}));
    EXPECT_EQ(other.to_vector(), (Numbers{4.5, 5.5, 6.5}));
    EXPECT_EQ(ours::to_vector(clone.get()), Numbers(3));
}

}  // namespace
