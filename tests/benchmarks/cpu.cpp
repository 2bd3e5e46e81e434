// The CPU's cases.
#include <thread>

#include <cblas.h>

#include <sumac/sumac.hpp>

#include "benchmarks/data.hpp"
#include "benchmarks/harness.hpp"
#include "common/program.hpp"

namespace {

using namespace sumac;

constexpr int n = 1 << 26;

/// It must outlive the run.
struct Dots {
    Reducer<Cpu> reducer;
    Buffer<double> x;
    Buffer<double> y;

    Dots(const std::string& name, Source left, Source right)
        : x{drawn<double>(reducer, n, left)}, y{drawn<double>(reducer, n, right)} {
        const auto expected = [truth = once([=] { return serial_dot(n, left, right); })] {
            // Lets the other library's threads stop spinning before a repetition begins.
            std::this_thread::sleep_for(std::chrono::milliseconds{200});
            return truth();
        };
        const Case dots{name, 9, expected, {}};
        dots.add_each_accuracy([this](Accuracy accuracy) { return dot(reducer, x, y, accuracy).get(); });
        dots.add("openblas", [this] { return cblas_ddot(n, x.data(), 1, y.data(), 1); });
    }
};

}  // namespace

int main(int argc, char** argv) {
    return program::run("cpu_benchmarks", [&] {
        Dots narrow{"cpu_dot_2p26", narrow_x, narrow_y};
        Dots wide{"cpu_dot_wide_2p26", wide_x, wide_y};
        run_benchmarks(argc, argv);
    });
}
