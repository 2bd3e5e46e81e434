// A dot over MPI ranks on the CPU, beside a rank-local dot and a blocking MPI_Allreduce. Run it under mpirun.

#include <sumac/blas.hpp>
#include <sumac/mpi.hpp>

#include "benchmarks/data.hpp"
#include "benchmarks/harness.hpp"
#include "common/ranks.hpp"

namespace {

using namespace sumac;

constexpr int n = 1 << 17;
constexpr int stop = -1;

/// The first rank runs the harness, and ahead of each call tells the others which one to join.
void compare(program::Ranks& ranks, int argc, char** argv) {
    Reducer reducer{Cpu{ranks.threads()}, {.communicator = mpi::communicator(MPI_COMM_WORLD)}};
    const auto x = drawn<double>(reducer, n, narrow_x.from(std::int64_t{ranks.rank()} * n));
    const auto y = drawn<double>(reducer, n, narrow_y.from(std::int64_t{ranks.rank()} * n));
    const auto global = [&](Accuracy accuracy) { return [&, accuracy] { return dot(reducer, x, y, accuracy).get(); }; };
    const auto by_hand = [&] {
        double total = dot(reducer.local(), x, y).get();
        MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        return total;
    };
    const std::pair<const char*, std::function<double()>> contenders[] = {
        {"sumac", global(Accuracy::double_precision)},
        {"sumac_double_double", global(Accuracy::double_double)},
        {"sumac_exact", global(Accuracy::exact)},
        {"local_then_allreduce", by_hand}};
    const auto agree = [](int choice) {
        MPI_Bcast(&choice, 1, MPI_INT, 0, MPI_COMM_WORLD);
        MPI_Barrier(MPI_COMM_WORLD);
        return choice;
    };
    if (!ranks.is_first()) {
        for (int choice = 0; (choice = agree(stop)) != stop;) contenders[choice].second();
        return;
    }

    const auto truth = once([&] { return serial_dot(std::int64_t{ranks.count()} * n, narrow_x, narrow_y); });
    const Case dots{"mpi_dot_2p17", 1001, truth, {}};
    for (int choice = 0; choice < std::ssize(contenders); ++choice) {
        const auto timed = [agree, choice, clocked = Case::by_the_clock(contenders[choice].second)] {
            agree(choice);
            return clocked();
        };
        dots.add_timed(
            contenders[choice].first, timed, [&, choice] { return contenders[agree(choice)].second(); }, truth);
    }
    benchmark::AddCustomContext("ranks", std::to_string(ranks.count()));
    run_benchmarks(argc, argv);
    agree(stop);
}

}  // namespace

int main(int argc, char** argv) {
    return program::run_on_ranks("mpi_benchmarks", [&](program::Ranks& ranks) { compare(ranks, argc, argv); });
}
