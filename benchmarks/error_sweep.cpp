// Prints the relative error of a dot in each accuracy, against MPFR, as its condition number grows.
#include <cstdio>

#include <sumac/sumac.hpp>

#include "common/program.hpp"
#include "exact/problems.hpp"
#include "reference/mpfr_sum.hpp"

namespace {

using namespace sumac;

template <Backend B>
void sweep(Reducer<B>& reducer) {
    Problems problems{1};
    std::printf("condition,double_precision,double_double,exact\n");
    for (int lost_bits = 0; lost_bits <= 150; ++lost_bits) {
        const Problem problem = problems.cancelling(true, 10'000, lost_bits);
        MpfrSum truth;
        for (std::size_t i = 0; i < problem.x.size(); ++i) truth.add_product(problem.x[i], problem.y[i]);
        const Buffer x{reducer.backend(), problem.x};
        const Buffer y{reducer.backend(), problem.y};
        const double size = std::abs(truth.rounded());
        std::printf("%.3e", truth.magnitude() / size);
        for (const Accuracy accuracy : {Accuracy::double_precision, Accuracy::double_double, Accuracy::exact}) {
            std::printf(",%.3e", truth.distance_to(dot(reducer, x, y, accuracy).get()) / size);
        }
        std::printf("\n");
    }
}

}  // namespace

int main() {
    return program::run("error_sweep", [] { program::with_reducer({}, [](auto& reducer) { sweep(reducer); }); });
}
