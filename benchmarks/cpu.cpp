// The CPU's cases.
#include <cblas.h>
#include <opencv2/imgproc.hpp>

#include <sumac/sumac.hpp>

#include "benchmarks/data.hpp"
#include "benchmarks/harness.hpp"
#include "benchmarks/nvector.hpp"
#include "benchmarks/openmp.hpp"
#include "common/program.hpp"
#include "label/patterns.hpp"
#include "reference/flood_fill.hpp"

namespace {

using namespace sumac;

constexpr int n = 1 << 26;

/// These two must outlive the run.
struct Dots {
    Reducer<Cpu> reducer;
    Buffer<double> x;
    Buffer<double> y;

    Dots(const std::string& name, Source left, Source right)
        : x{drawn<double>(reducer, n, left)}, y{drawn<double>(reducer, n, right)} {
        const Case dots{name, 9, after_a_rest(once([=] { return serial_dot(n, left, right); })), {}};
        dots.add_each_accuracy([this](Accuracy accuracy) { return dot(reducer, x, y, accuracy).get(); });
        dots.add("openblas", [this] { return cblas_ddot(n, x.data(), 1, y.data(), 1); });
    }
};

struct Labelers {
    static constexpr int side = 8192;

    Reducer<Cpu> reducer;
    Bytes sites = generated(n, 0.6);
    cv::Mat image{side, side, CV_8U, sites.data()};
    cv::Mat labels{cv::Size{side, side}, CV_32S};

    Labelers() {
        const auto flood = [this] {
            return reference::FloodFill{{{side, side}, Join::nonzero, true}, sites.data()}.census.count;
        };
        const Case full{"cpu_label_8192_p60", 3, after_a_rest(once(flood)), {}, 0};
        full.add("sumac_full_canonical", [this] {
            const auto census =
                label(reducer, pitched(sites.data(), side, side, side), pitched(labels.ptr<int>(), side, side, side),
                      {.connectivity = Connectivity::full});
            return census.get().count;
        });
        full.add("opencv", [this] { return cv::connectedComponents(image, labels, 8, CV_32S) - 1; });
    }
};

}  // namespace

int main(int argc, char** argv) {
    return program::run("cpu_benchmarks", [&] {
        Dots narrow{"cpu_dot_2p26", narrow_x, narrow_y};
        Dots wide{"cpu_dot_wide_2p26", wide_x, wide_y};
        Labelers labelers;
        add_openmp_cases();
#ifdef SUMAC_HAS_SUNDIALS
        add_nvector_cases();
#endif
        run_benchmarks(argc, argv);
    });
}
