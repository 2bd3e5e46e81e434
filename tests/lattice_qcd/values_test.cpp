// The values that lattice_qcd prints, on both back ends.
#include "lattice_qcd/generate.hpp"
#include "lattice_qcd/measure.hpp"
#include "lattice_qcd/program.hpp"
#include "lattice_qcd/tiles.hpp"
#include "lattice_qcd/writers.hpp"
#include "support/backends.hpp"
#include "support/data.hpp"

namespace {

SUMAC_SUITE(Gauge, BothBackends);
SUMAC_SUITE(GaugeProgram, BothBackends);

template <class Where>
using PublishedGaugeProgram = WithReferenceData<Where>;
TYPED_TEST_SUITE(PublishedGaugeProgram, BothBackends);

template <class Fixture>
const std::string backend_name = Fixture::on_gpu ? "cuda" : "cpu";

constexpr reference::Values milc_sample{
    0.594850158947151, 0.598225052025391, 0.646758737418963, {0.431230359612835, -0.000817755197328}};

template <class Fixture>
void expect_published(const std::string& name, const std::string& lattice, const reference::Values& values,
                      const std::string& flags = "", const std::string& checksum = "ok") {
    std::ostringstream arguments;
    arguments << reference_data() / "gauge" / name << flags << " --backend " << backend_name<Fixture> << " --accuracy ";
    for (const char* accuracy : {"double", "double-double", "exact"}) {
        SCOPED_TRACE(testing::Message() << name << " in " << accuracy);
        const auto outcome = Workspace{}.run(arguments.str() + accuracy);
        outcome.expect_values(values, 1e-13);
        EXPECT_EQ(outcome.line("backend"), backend_name<Fixture>);
        EXPECT_EQ(outcome.line("lattice"), lattice);
        EXPECT_EQ(outcome.line("checksum"), checksum);
    }
}

TYPED_TEST(PublishedGaugeProgram, NerscFilesGiveTheirKnownValues) {
    expect_published<TestFixture>(
        "qdpxx_4x4x4x4.nersc", "4 4 4 4",
        {0.038242289324032, 0.044165726653977, 0.463032209838086, {0.042281153021674, -0.026516042747815}});
    expect_published<TestFixture>(
        "toolbox_8x8x8x4.nersc", "8 8 8 4",
        {0.503866446949594, 0.502524597593524, 0.005406083857887, {0.116356236076393, -0.010979251291655}});
    expect_published<TestFixture>(
        "latticeqcd_rs_2x2x2x4.nersc", "2 2 2 4",
        {0.999567425124945, 0.999531857688488, 0.998269858651719, {0.954801642398675, -0.001475168299449}});
}

TYPED_TEST(PublishedGaugeProgram, IldgFilesGiveTheirKnownValues) {
    if (!reads_ildg) GTEST_SKIP() << "built without the ILDG reader";
    expect_published<TestFixture>(
        "qdpxx_4x4x4x4.ildg", "4 4 4 4",
        {0.038242289409576, 0.044165726446839, 0.463032210004902, {0.042281153176326, -0.026516043921546}});
    expect_published<TestFixture>("milc_4x4x4x4.ildg", "4 4 4 4", milc_sample);
}

TYPED_TEST(PublishedGaugeProgram, AMilcFileGivesItsKnownValues) {
    expect_published<TestFixture>("milc_4x4x4x4.milc", "4 4 4 4", milc_sample);
}

TYPED_TEST(PublishedGaugeProgram, AScidacFileAndAPayloadRecordGiveTheirKnownValues) {
    if (!reads_ildg) GTEST_SKIP() << "built without the ILDG reader";
    expect_published<TestFixture>("milc_4x4x4x4.scidac", "4 4 4 4", milc_sample);
    expect_published<TestFixture>(
        "latticeqcd_jl_4x4x4x4.lime", "4 4 4 4",
        {0.568215750148694, 0.567651115018142, 0.001833158048546, {0.299502505601972, -0.029842330046857}},
        " --lattice 4x4x4x4", "absent");
}

TYPED_TEST(GaugeProgram, AFileOfSeveralBatchesAgreesWithTheReference) {
    const reference::Field field{{11, 9, 7, 13}, 1};
    Workspace{}
        .run_on(nersc_file(field), "--backend " + backend_name<TestFixture>)
        .expect_values(field.measure(), 1e-14);
}

TYPED_TEST(GaugeProgram, ASiteListOfSeveralBatchesAgreesWithTheReference) {
    const reference::Field field{{11, 9, 7, 7}, 1};
    Workspace{}
        .run_on(milc_file(field, false, node_order(field, 3)), "--backend " + backend_name<TestFixture>)
        .expect_values(field.measure(), 1e-7);
}

TYPED_TEST(Gauge, AnyExtentsAgreeWithTheReference) {
    for (const reference::Point extents :
         {reference::Point{1, 1, 1, 1}, {2, 3, 5, 7}, {1, 7, 1, 2}, {33, 2, 2, 1}, {3, 1, 2, 301}}) {
        const reference::Field field{extents, 2};
        const qcd::GaugeField links = stored(this->backend, field);
        const reference::Values expected = field.measure();
        for (const auto accuracy : accuracies) {
            auto reducer = this->new_reducer(accuracy);
            const qcd::Observables measured = qcd::measure(reducer, links.links());
            EXPECT_NEAR(measured.plaquette, expected.plaquette, 1e-14);
            EXPECT_NEAR(measured.plaquette_spatial, expected.spatial, 1e-14);
            EXPECT_NEAR(measured.link_trace, expected.link_trace, 1e-14);
            EXPECT_NEAR(std::abs(measured.polyakov - expected.polyakov), 0, 1e-14);
        }
    }
}

TYPED_TEST(Gauge, AGeneratedFieldIsInSu3AndDependsOnItsSeedAlone) {
    const qcd::Lattice lattice{{3, 4, 5, 2}};
    sumac::Reducer serial{sumac::Cpu{1}};
    const auto tiles = qcd::generate(this->reducer(), lattice, 7).tiles.to_vector();
    const auto same = qcd::generate(serial, lattice, 7).tiles.to_vector();
    const auto other = qcd::generate(serial, lattice, 8).tiles.to_vector();
    EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span{tiles}), std::as_bytes(std::span{same})));
    EXPECT_FALSE(std::ranges::equal(std::as_bytes(std::span{tiles}), std::as_bytes(std::span{other})));

    for (int i = 0; i < 4 * lattice.sites(); ++i) {
        const qcd::Matrix stored = qcd::load_link(tiles.data(), i / 4, i % 4);
        reference::Link u{};
        for (int k = 0; k < 9; ++k)
            u[k / 3][k % 3] = {stored.element[k / 3][k % 3].real, stored.element[k / 3][k % 3].imag};
        const reference::Link square = reference::times(u, reference::dagger(u));
        for (int k = 0; k < 9; ++k) ASSERT_LT(abs(square[k / 3][k % 3] - reference::unit_link()[k / 3][k % 3]), 2e-15);
        reference::Number determinant = 0;
        for (int k = 0; k < 3; ++k) {
            determinant += u[0][k] * (u[1][(k + 1) % 3] * u[2][(k + 2) % 3] - u[1][(k + 2) % 3] * u[2][(k + 1) % 3]);
        }
        ASSERT_LT(abs(determinant - 1.0L), 2e-15);
    }
}

TYPED_TEST(GaugeProgram, WithNoFileBothBackEndsMeasureTheSameField) {
    const Workspace workspace;
    // Large enough that a block of the plaquette kernel walks several time slices, and the last walk is shorter.
    const auto here = workspace.run("--lattice 20x18x14x15 --backend " + backend_name<TestFixture>);
    const auto serial =
        workspace.run("--lattice 20x18x14x15 --backend cpu --accuracy double-double", "OMP_NUM_THREADS=1");
    EXPECT_EQ(here.line("lattice"), "20 18 14 15");
    EXPECT_EQ(here.line("checksum"), "absent");
    for (const std::string name : {"plaquette", "plaquette_spatial", "plaquette_temporal", "link_trace", "polyakov"}) {
        EXPECT_NEAR(std::stod(here.line(name)), std::stod(serial.line(name)), 1e-14) << name;
    }
    // The links are independent, so the mean plaquette is the fourth power of the mean link.
    EXPECT_NEAR(std::stod(here.line("plaquette")), std::pow(std::stod(here.line("link_trace")), 4), 2e-3);
}

std::string digits(const Workspace& workspace, const std::string& arguments, const std::string& environment) {
    const auto outcome = workspace.run(arguments + " --accuracy exact", environment);
    EXPECT_EQ(outcome.status, 0) << outcome.error;
    return outcome.results();
}

TYPED_TEST(GaugeProgram, ExactPrintsTheDigitsOfOneCpuThread) {
    const Workspace workspace;
    for (const std::string lattice : {"--lattice 1x1x1x1", "--lattice 5x3x7x2", "--lattice 20x18x14x15"}) {
        const std::string arguments = lattice + " --backend ";
        EXPECT_EQ(digits(workspace, arguments + backend_name<TestFixture>, "OMP_NUM_THREADS=3"),
                  digits(workspace, arguments + "cpu", "OMP_NUM_THREADS=1"));
    }
}

TYPED_TEST(PublishedGaugeProgram, ExactPrintsTheDigitsOfOneCpuThread) {
    const Workspace workspace;
    for (const auto& file : std::filesystem::directory_iterator{reference_data() / "gauge"}) {
        const std::string suffix = file.path().extension();
        if (suffix != ".nersc" && suffix != ".milc" && !reads_ildg) continue;
        std::ostringstream path;
        path << file.path() << (suffix == ".lime" ? " --lattice 4x4x4x4" : "") << " --backend ";
        EXPECT_EQ(digits(workspace, path.str() + backend_name<TestFixture>, "OMP_NUM_THREADS=3"),
                  digits(workspace, path.str() + "cpu", "OMP_NUM_THREADS=1"));
    }
}

}  // namespace
