// What becomes of a vector when the caller frees the communicator of its reducer.
#include <sumac/mpi.hpp>

#include "sundials/world.hpp"
#include "support/errors.hpp"

namespace {

namespace ours = sumac::sundials;

TEST(SundialsCommunicator, IsNotHandedOutOnceItIsFreed) {
    if (!world()) return;  // MPI runs only under mpirun
    const sundials::Context context;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    const sumac::ReducerOptions options{.communicator = sumac::mpi::communicator(comm)};
    sumac::Reducer reducer{sumac::Cpu{}, options};
    sumac::Reducer alone{sumac::Cpu{}};
    const auto x = ours::make_vector(reducer, 1, context);
    MPI_Comm_free(&comm);

    N_VConst(1, x.get());
    EXPECT_EQ(N_VL1Norm(x.get()), reducer.ranks());
    EXPECT_EQ(N_VGetCommunicator(x.get()), N_VGetCommunicator(ours::make_vector(alone, 1, context).get()));
    EXPECT_TRUE(throws<sumac::InvalidArgument>("has been freed", [&] { ours::rethrow_failure(x.get()); }));
    EXPECT_TRUE(
        throws<sumac::InvalidArgument>("has been freed", [&] { return sumac::Reducer{sumac::Cpu{}, options}; }));
}

}  // namespace
