// A dot over MPI ranks on the CPU, beside a rank-local dot and a blocking MPI_Allreduce. Run it under mpirun, on one
// machine. A first argument of `threads` asks MPI for MPI_THREAD_MULTIPLE.
#include <algorithm>
#include <cstdlib>
#include <string_view>
#include <thread>

#include <sumac/blas.hpp>
#include <sumac/mpi.hpp>

#include "benchmarks/data.hpp"
#include "benchmarks/on_ranks.hpp"

namespace {

using namespace sumac;

constexpr int n = 1 << 17;

void compare(RankCases& cases, int argc, char** argv) {
    const int share = std::max(static_cast<int>(std::thread::hardware_concurrency()) / cases.ranks, 1);
    const Cpu cores{std::getenv("OMP_NUM_THREADS") != nullptr ? 0 : share};
    Reducer reducer{cores, {.communicator = mpi::communicator(MPI_COMM_WORLD)}};
    const auto x = drawn<double>(reducer, n, narrow_x.from(std::int64_t{cases.rank} * n));
    const auto y = drawn<double>(reducer, n, narrow_y.from(std::int64_t{cases.rank} * n));
    const auto truth = once([&] { return serial_dot(std::int64_t{cases.ranks} * n, narrow_x, narrow_y); });
    const Case dots{"mpi_dot_2p17", 1001, truth, {}};
    const auto global = [&](Accuracy accuracy) { return [&, accuracy] { return dot(reducer, x, y, accuracy).get(); }; };
    cases.add(dots, "sumac", global(Accuracy::double_precision));
    cases.add(dots, "sumac_double_double", global(Accuracy::double_double));
    cases.add(dots, "sumac_exact", global(Accuracy::exact));
    cases.add(dots, "local_then_allreduce", [&] {
        double total = dot(reducer.local(), x, y).get();
        MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        return total;
    });
    cases.run(argc, argv);
}

}  // namespace

int main(int argc, char** argv) {
    const int skipped = argc > 1 && std::string_view{argv[1]} == "threads" ? 1 : 0;
    return run_with_mpi(skipped != 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED,
                        [&](RankCases& cases) { compare(cases, argc - skipped, argv + skipped); });
}
