// Fusions and batches over ranks, against serial sums of the whole data.
#include <sumac/sumac.hpp>

#include "ranks/world.hpp"
#include "support/errors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;
using Z = std::complex<double>;

SUMAC_RANK_SUITE(GlobalFusions, BothBackends);

TYPED_TEST(GlobalFusions, EachMemberGetsTheSumsOfAllRanksOnTheHostAndOnTheBackEnd) {
    using Single = std::complex<float>;
    auto reducer = this->global();
    constexpr std::int64_t n = 301;
    for (const auto& [members, accuracy] : {std::pair{1, Accuracy::exact},
                                            {3, Accuracy::double_precision},
                                            {3, Accuracy::double_double},
                                            {40, Accuracy::exact}}) {
        const auto x = random_vector<double>(n, 1);
        const auto y = random_vector<Single>(n * members, 2);
        const auto a = random_vector<Z>(members, 3);
        const auto my_x = this->mine(x);
        auto my_y = this->mine(y, members);
        const Symbol u{my_x};
        const Symbol v{interleaved(my_y, members)};
        Buffer<Z> kept{this->backend, std::int64_t{2} * members};
        const auto found = fuse(reducer, {assign(v, v + per_member(a) * u)}, {norm_squared_of(v), dot_of(u, v)},
                                accuracy, Into{kept}.and_host())
                               .get();
        EXPECT_EQ(kept.to_vector(), found);
        for (std::size_t m = 0; m < a.size(); ++m) {
            TrueComplexSum square;
            TrueComplexSum overlap;
            for (std::int64_t i = 0; i < n; ++i) {
                const Z stored{static_cast<Single>(serial_axpy(a[m], Z{x[i]}, Z{y[(i * members) + m]}))};
                square.add_product(std::conj(stored), stored);
                overlap.add_product(x[i], stored);
            }
            expect_sum(square, accuracy, found[2 * m]);
            expect_sum(overlap, accuracy, found[(2 * m) + 1]);
        }
    }
    const Buffer<Half> h{this->backend, {Half{this->rank + 1}}};
    EXPECT_EQ(sum(reducer, h, unrounded<Accuracy::exact>).get().rounded(), this->triangle());
    EXPECT_EQ(sum(reducer, h, unrounded<Accuracy::double_double>).get().high, this->triangle());
}

TYPED_TEST(GlobalFusions, TheNormsAndExtremesOfEachMemberSpanTheRanks) {
    auto reducer = this->global();
    const double last = this->ranks;
    const Buffer<Half> values{this->backend, {Half{this->rank + 1}, Half{-2}}};
    const auto x = interleaved(values, 2);
    EXPECT_EQ(norm1(reducer, x).get(), (std::vector<double>{1.0 * this->triangle(), 2 * last}));
    EXPECT_EQ(norm(reducer, x, Accuracy::exact).get()[1], std::sqrt(4 * last));
    EXPECT_EQ(max(reducer, x).get(), (std::vector{last, -2.0}));
    EXPECT_EQ(argmax_abs(reducer, x, Offset{this->rank}).get(),
              (std::vector<Indexed<double>>{{last, this->ranks - 1}, {2, 0}}));
    EXPECT_EQ(heavy_quark_residual(reducer, x, x, 1).get(), (std::vector{1.0, 1.0}));
}

TYPED_TEST(GlobalFusions, AGraphFeedsOneCallsSumsToTheNext) {
    if (this->on_gpu && chosen_transport == Transport::mpi) return;  // which cannot be captured
    auto reducer = this->global(Accuracy::exact);
    auto values = this->buffer({1, 2});
    Buffer<double> totals{this->backend, 2};
    const Symbol x{interleaved(values, 2)};
    Graph graph{reducer, [&] {
                    fuse(reducer, {}, {sum_of(x)}, Into{totals});
                    return fuse(reducer, {assign(x, Resident{totals} / this->ranks * x)}, {sum_of(x)});
                }};
    for (const double second : {4, 16, 256})
        EXPECT_EQ(graph.launch().get(), (std::vector{1.0 * this->ranks, second * this->ranks}));
}

TYPED_TEST(GlobalFusions, ARefusalOnOneRankOrOtherSumsThereReachAll) {
    if (this->ranks == 1) return;
    auto reducer = this->global();
    auto values = this->buffer({1, 2, 3});
    const Symbol x{std::span{values}.first(2)};
    const Symbol y{std::span{values}.subspan(this->is_last() ? 1 : 0, 2)};
    EXPECT_TRUE(throws<Error>(this->is_last() ? "partly overlaps" : "failed on rank",
                              [&] { fuse(reducer, {assign(x, y)}, {sum_of(x)}).get(); }));
    EXPECT_EQ(fuse(reducer, {}, {sum_of(x)}).get()[0], 3 * this->ranks);
    EXPECT_TRUE(throws<RankError>(
        "the ranks disagree", [&] { fuse(reducer, {}, {this->is_last() ? sum_of(x) : norm_squared_of(x)}).get(); }));
}

}  // namespace
