// One rank calls through C, and the others through C++.
#include <array>
#include <vector>

#include <sumac/sumac_mpi.h>
#include <sumac/sumac.hpp>

#include "ranks/world.hpp"

namespace {

using namespace sumac;

using GlobalLanguages = OnRanks<OnCpu>;

constexpr std::array two{2.0};

template <class Result>
Result collect(sumac_status status, sumac_future*& future) {
    Result result{};
    if (status == SUMAC_SUCCESS) status = sumac_future_get(future, &result, sizeof(result));
    EXPECT_EQ(status, SUMAC_SUCCESS) << sumac_last_error();
    sumac_future_free(future);
    return result;
}

TEST_F(GlobalLanguages, AFunctionOfCMatchesItsOverloadInCxx) {
    if (rank != 0) {
        auto reducer = global();
        EXPECT_EQ(weighted_norm_squared(reducer, two, two, two).get(), 16 * ranks);
        EXPECT_EQ(argmax_abs(reducer, two, Offset{rank + 5}).get().index, 5);
        EXPECT_EQ(slice_sums(reducer, cuda::std::mdspan{two.data(), 1, 1}, 0, Slab{0, 1}).get()(0, 0), 2 * ranks);
        return;
    }
    sumac_reducer* reducer = nullptr;
    sumac_future* future = nullptr;
    EXPECT_EQ(sumac_mpi_reducer_create(MPI_COMM_WORLD, nullptr, &reducer), SUMAC_SUCCESS);
    const sumac_vector x = sumac_vector_of(two.data(), 1, SUMAC_DOUBLE);
    sumac_grid field{};
    field.data = x.data;
    field.type = x.type;
    field.axes = 2;
    field.extents[0] = field.extents[1] = 1;
    EXPECT_EQ(collect<double>(sumac_weighted_norm_squared_masked(reducer, x, x, x, nullptr, &future), future),
              16 * ranks);
    EXPECT_EQ(collect<sumac_argmax_abs_result>(sumac_argmax_abs_offset(reducer, x, 5, nullptr, &future), future).index,
              5);
    EXPECT_EQ(collect<double>(sumac_slice_sums_slab(reducer, &field, 0, 0, 1, nullptr, &future), future), 2 * ranks);
    EXPECT_EQ(sumac_reducer_free(reducer), SUMAC_SUCCESS);
}

}  // namespace
