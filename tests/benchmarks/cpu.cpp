// The CPU's cases.
#include <thread>

#include <cblas.h>

#include <sumac/sumac.hpp>

#include "benchmarks/data.hpp"
#include "benchmarks/harness.hpp"
#include "common/program.hpp"

int main(int argc, char** argv) {
    return program::run("cpu_benchmarks", [&] {
        using namespace sumac;
        constexpr int n = 1 << 26;
        Reducer reducer{Cpu{}};
        const auto x = drawn<double>(reducer, n, 1);
        const auto y = drawn<double>(reducer, n, 2);
        const auto truth = once([] { return serial_dot(n, 1, 2); });
        const auto expected = [&] {
            // Lets the other library's threads stop spinning before a repetition begins.
            std::this_thread::sleep_for(std::chrono::milliseconds{200});
            return truth();
        };
        const Case dots{"cpu_dot_2p26", 9, expected, {}};
        dots.add("sumac", [&] { return dot(reducer, x, y).get(); });
        dots.add("sumac_double_double", [&] { return dot(reducer, x, y, Accuracy::double_double).get(); });
        dots.add("openblas", [&] { return cblas_ddot(n, x.data(), 1, y.data(), 1); });
        run_benchmarks(argc, argv);
    });
}
