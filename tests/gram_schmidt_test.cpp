// The Gram-Schmidt example, as a function and as a program.
#include "gram_schmidt/orthonormalise.hpp"
#include "lattice_qcd/program.hpp"
#include "support/errors.hpp"
#include "support/lists.hpp"

namespace {

using namespace sumac;
using Z = std::complex<double>;

SUMAC_SUITE(GramSchmidt, BothBackends);
SUMAC_SUITE(GramSchmidtProgram, BothBackends);

TYPED_TEST(GramSchmidt, NearlyParallelVectorsComeOutOrthonormalToRoundoff) {
    constexpr int count = 12;
    constexpr std::int64_t n = 1500;
    for (const Accuracy accuracy : accuracies) {
        auto reducer = this->new_reducer(accuracy);
        // They differ by one part in 10^9, so a single pass would lose all orthogonality.
        const std::vector<Z> common = random_vector<Z>(n, 100);
        std::vector<std::vector<Z>> given;
        std::vector<Buffer<Z>> basis;
        for (int k = 0; k < count; ++k) {
            std::vector<Z>& vector = given.emplace_back(random_vector<Z>(n, k));
            for (std::int64_t i = 0; i < n; ++i) vector[i] = common[i] + (1e-9 * vector[i]);
            basis.emplace_back(this->backend, vector);
        }
        gram_schmidt::orthonormalise(reducer, std::span{basis});

        const auto dot = [](const std::vector<Z>& x, const std::vector<Z>& y) {
            TrueComplexSum truth;
            for (std::int64_t i = 0; i < n; ++i) truth.add_product(std::conj(x[i]), y[i]);
            return Z{truth.real.nearest(), truth.imag.nearest()};
        };
        for (int j = 0; j < count; ++j) {
            const std::vector<Z> q = basis[j].to_vector();
            for (int i = 0; i <= j; ++i)
                EXPECT_LT(std::abs(dot(basis[i].to_vector(), q) - (i == j ? 1.0 : 0.0)), 1.5e-15);
            // The first j of them span what the first j that were given do.
            for (int i = 0; i < j; ++i) EXPECT_LT(std::abs(dot(given[i], q)), 1e-14);
        }
    }
}

TYPED_TEST(GramSchmidt, ADependentVectorIsAnError) {
    for (int seed = 0; seed < 10; ++seed) {
        std::vector<Buffer<double>> basis;
        for (const int each : {seed, seed + 100, seed})
            basis.push_back(this->buffer(random_vector<double>(1000, each)));
        axpy(this->reducer(), seed, basis[1], basis[2]);
        EXPECT_TRUE(throws<std::runtime_error>("vector 2 depends on those before it", [&] {
            gram_schmidt::orthonormalise(this->reducer(), std::span{basis});
        }));
    }
}

TYPED_TEST(GramSchmidtProgram, ItPrintsASmallLossAndUnderExactTheSameOneEverywhere) {
    const Workspace workspace{SUMAC_GRAM_SCHMIDT};
    const std::string where = this->on_gpu ? "--backend cuda" : "--backend cpu";
    const Outcome plain = workspace.run(where + " --size 5000");
    ASSERT_EQ(plain.status, 0) << plain.error;
    EXPECT_LT(std::stod(plain.line("loss_of_orthogonality")), 1.5e-15);
    const std::string exact = " --accuracy exact --size 3000 --vectors 9";
    const std::string loss = workspace.run(where + exact).line("loss_of_orthogonality");
    EXPECT_LT(std::stod(loss), 1.5e-15);
    EXPECT_EQ(loss, workspace.run("--backend cpu" + exact, "OMP_NUM_THREADS=3").line("loss_of_orthogonality"));
    EXPECT_TRUE(workspace.run("--vectors 9 --size 8").refused("--size", 2));
    EXPECT_TRUE(workspace.run("--vectors many").refused("--vectors", 2));
}

}  // namespace
