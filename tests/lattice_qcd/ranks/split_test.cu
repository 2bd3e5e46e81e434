// The generator, the measurements and the Wilson operator on every grid, against the bits of one rank on the CPU.
#include "lattice_qcd/gauge_halo.hpp"
#include "lattice_qcd/generate.hpp"
#include "lattice_qcd/measure.hpp"
#include "lattice_qcd/ranks/job.hpp"
#include "lattice_qcd/split_sweep.cuh"
#include "reference/box.hpp"
#include "support/data.hpp"

namespace {

constexpr double kappa = 0.13;

/// The first has an interior on most grids, and the second on none.
std::vector<qcd::Lattice> lattices() {
    if (is_on_gpu()) return {{{7, 4, 6, 13}}};
    return {{{7, 4, 6, 13}}, {{2, 3, 2, 4}}, {{1, 6, 1, 1}}};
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

std::vector<double> spinors_of(const qcd::Lattice& part, const std::vector<double>& whole) {
    const std::vector<int> sites = reference::box_of(part).sites();
    std::vector<double> own(qcd::reals_in_field(part));
    for (int i = 0; i < 12 * std::ssize(sites); ++i) {
        qcd::component(own.data(), i / 12, i / 3 % 4, i % 3) =
            qcd::component(whole.data(), sites[i / 12], i / 3 % 4, i % 3);
    }
    return own;
}

/// M† M in, and |M in|².
template <class Sweep>
sumac::Future<double> apply_twice(Sweep& sweep, const qcd::GaugeField& field, const double* in, double* between,
                                  double* out) {
    const qcd::Wilson wilson{field.links(), kappa};
    auto norm = sweep.with_norm({wilson, in, between});
    sweep({wilson.dagger(), between, out});
    return norm;
}

TEST(SplitLattice, TheWilsonOperatorAndItsNormHaveTheBitsOfOneRank) {
    sumac::Reducer alone{sumac::Cpu{1}};
    for (const qcd::Lattice& whole : lattices()) {
        const std::vector<double> source = random_vector<double>(qcd::reals_in_field(whole), 1, 40);
        sumac::Buffer<double> work{alone.backend(), std::ssize(source)};
        sumac::Buffer<double> result{alone.backend(), std::ssize(source)};
        qcd::WilsonSweep plain{alone};
        const double norm =
            apply_twice(plain, qcd::generate(alone, whole, 5), source.data(), work.data(), result.data()).get();

        on_each_grid(whole, [&](auto& reducer, const qcd::RankGrid& grid, const qcd::Lattice& part) {
            const qcd::GaugeField field = field_on(reducer, grid, part);
            const sumac::Buffer<double> in{reducer.backend(), spinors_of(part, source)};
            sumac::Buffer<double> between{reducer.backend(), in.size()};
            sumac::Buffer<double> out{reducer.backend(), in.size()};
            qcd::SplitSweep sweep{reducer, grid, part};
            const auto queue = [&] { return apply_twice(sweep, field, in.data(), between.data(), out.data()); };
            if (grid.ranks().can_capture()) {
                sumac::Graph graph{reducer, queue};
                for (int replay = 0; replay < 2; ++replay) EXPECT_EQ(graph.launch().get(), norm);
            } else {
                EXPECT_EQ(queue().get(), norm);
            }
            EXPECT_TRUE(out.to_vector() == spinors_of(part, result.to_vector()));
        });
    }
}

}  // namespace
