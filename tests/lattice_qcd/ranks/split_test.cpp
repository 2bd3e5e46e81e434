// The generator, the measurements and the Wilson operator on every grid, against the bits of one rank on the CPU.
#include <sumac/graph.hpp>

#include "lattice_qcd/gauge_halo.hpp"
#include "lattice_qcd/generate.hpp"
#include "lattice_qcd/measure.hpp"
#include "lattice_qcd/operator.hpp"
#include "lattice_qcd/ranks/job.hpp"
#include "lattice_qcd/tiles.hpp"
#include "reference/box.hpp"
#include "support/data.hpp"

namespace {

constexpr double kappa = 0.13;

/// The large ones have an interior on most grids. Those with even extents are preconditioned, and have odd parts too.
std::vector<qcd::Lattice> lattices() {
    if (is_on_gpu()) return {{{7, 4, 6, 13}}, {{6, 2, 2, 10}}};
    return {{{7, 4, 6, 13}}, {{2, 3, 2, 4}}, {{1, 6, 1, 1}}, {{6, 4, 6, 10}}, {{2, 2, 2, 2}}};
}

template <class B>
qcd::GaugeField field_on(sumac::Reducer<B>& reducer, const qcd::RankGrid& grid, const qcd::Lattice& part) {
    qcd::GaugeField field = qcd::generate(reducer, part, 5);
    qcd::fill_ghosts(reducer, grid, field);
    return field;
}

auto numbers_of(const qcd::Observables& measured) {
    return std::tuple{measured.plaquette_spatial, measured.plaquette_temporal, measured.link_trace, measured.polyakov};
}

TEST(SplitLattice, TheMeasurementsHaveTheBitsOfOneRank) {
    sumac::Reducer alone{sumac::Cpu{1}, {.accuracy = sumac::Accuracy::exact}};
    std::vector<qcd::Lattice> wholes = lattices();
    // Large enough that a block of the plaquette kernel walks several time slices of a part.
    if (is_on_gpu()) wholes = {{{21, 18, 14, 49}}};
    for (const qcd::Lattice& whole : wholes) {
        const auto expected = numbers_of(qcd::measure(alone, qcd::generate(alone, whole, 5).links()));
        on_each_grid(whole, [&](auto& reducer, const qcd::RankGrid& grid, const qcd::Lattice& part) {
            EXPECT_EQ(numbers_of(qcd::measure(reducer, field_on(reducer, grid, part).links(), grid)), expected);
        });
    }
}

/// A rank's part of `fields` fields on the whole lattice.
template <class Real, class B>
qcd::QuarkField<Real> part_of(B backend, const qcd::Lattice& part, const qcd::QuarkField<Real>& whole, int fields) {
    const qcd::Parity parity = qcd::solved_parity(part, kappa);
    const std::vector<int> sites = reference::box_of(part).sites();
    const std::int64_t each = qcd::elements_in_field(part, parity);
    std::vector<qcd::ComplexOf<Real>> own(fields * each);
    for (int k = 0; k < fields; ++k) {
        for (int i = 0; i < 12 * part.sites(parity); ++i) {
            const int index = qcd::index_in_field(sites[part.site_at(i / 12, parity)], parity);
            qcd::component(&own[k * each], i / 12, i % 12) =
                qcd::component(whole.data() + (k * whole.size() / fields), index, i % 12);
        }
    }
    return {backend, own};
}

/// A† A in, and in double also |A in|².
template <class Real, class B>
auto applied_twice(sumac::Reducer<B>& reducer, const qcd::RankGrid& grid, const qcd::Lattice& part,
                   const qcd::QuarkField<Real>& in, int fields) {
    const qcd::GaugeField field = field_on(reducer, grid, part);
    qcd::Operator<B, Real> a{reducer, {field.links(), kappa}, grid, fields};
    qcd::QuarkField<Real> between{reducer.backend(), in.size()};
    qcd::QuarkField<Real> out{reducer.backend(), in.size()};
    sumac::Buffer<program::SolverState> state{reducer.backend(), 1};
    const auto queue = [&] {
        if constexpr (std::same_as<Real, double>) {
            a.apply(in.data(), between.data(), {state.data(), state.data()->alphas});
        } else {
            a.apply(in.data(), between.data());
        }
        a.apply_dagger(between.data(), out.data());
    };
    if (grid.ranks().can_capture()) {
        a.connect();
        sumac::Graph graph{reducer, queue};
        for (int replay = 0; replay < 2; ++replay) graph.launch();
    } else {
        queue();
    }
    reducer.synchronize();
    return std::pair{std::move(out), state.to_vector()[0].curvature};
}

template <class Real>
void expect_the_bits_of_one_rank(int fields) {
    sumac::Reducer alone{sumac::Cpu{1}};
    for (const qcd::Lattice& whole : lattices()) {
        const auto in = random_field<Real>(alone.backend(),
                                           fields * qcd::elements_in_field(whole, qcd::solved_parity(whole, kappa)));
        const auto right = applied_twice(alone, {}, whole, in, fields);
        EXPECT_EQ(right.second > 0, (std::same_as<Real, double>));
        on_each_grid(whole, [&](auto& reducer, const qcd::RankGrid& grid, const qcd::Lattice& part) {
            const auto [out, norm] =
                applied_twice(reducer, grid, part, part_of(reducer.backend(), part, in, fields), fields);
            EXPECT_EQ(norm, right.second);
            EXPECT_TRUE(reals_of(out) == reals_of(part_of(alone.backend(), part, right.first, fields)));
        });
    }
}

TEST(SplitLattice, TheOperatorAndItsNormHaveTheBitsOfOneRank) {
    expect_the_bits_of_one_rank<double>(1);
}

TEST(SplitLattice, SeveralFieldsInSinglePrecisionHaveTheBitsOfOneRank) {
    expect_the_bits_of_one_rank<float>(2);
}

}  // namespace
