// Holds sums against the true ones.
#include "support/vectors.hpp"

void expect_sum(const TrueSum& truth, sumac::Accuracy accuracy, double found, std::source_location caller) {
    constexpr double roundoff = 0x1p-53;
    const double gamma = static_cast<double>(truth.terms() + 1) * roundoff;
    bool good = false;
    if (accuracy == sumac::Accuracy::exact) {
        good = bits(found) == bits(truth.nearest());
    } else if (accuracy == sumac::Accuracy::double_double) {
        good = truth.distance_to(found) <= (roundoff * std::abs(found)) + (gamma * gamma * truth.magnitude());
    } else {
        good = truth.distance_to(found) <= gamma * truth.magnitude();
    }
    if (good) return;
    ADD_FAILURE_AT(caller.file_name(), static_cast<int>(caller.line()))
        << std::setprecision(17) << found << " is not " << truth.nearest() << ", the sum of " << truth.terms()
        << " terms, in accuracy " << static_cast<int>(accuracy);
}

void expect_sum(const TrueComplexSum& truth, sumac::Accuracy accuracy, std::complex<double> found,
                std::source_location caller) {
    expect_sum(truth.real, accuracy, found.real(), caller);
    expect_sum(truth.imag, accuracy, found.imag(), caller);
}
