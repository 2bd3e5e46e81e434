// Reductions over cooperative groups, alone and on the way to a `ReduceArg`.
#include <sumac/buffer.hpp>
#include <sumac/group.cuh>
#include <sumac/reduce.cuh>

#include "support/functors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;
namespace groups = cooperative_groups;

SUMAC_SUITE(Groups, OnGpu);

/// A tile of `Size` threads, or the block for a size of 0.
template <unsigned Size>
__device__ auto this_group() {
    if constexpr (Size == 0) {
        return groups::this_thread_block();
    } else {
        return groups::tiled_partition<Size>(groups::this_thread_block());
    }
}

/// Every thread stores its group's result, and each leader passes the group's terms on. Every third tile sits out, so
/// the tiles of a warp go different ways.
template <unsigned Size, class Op, class Functor>
__global__ void through_groups(ReduceArg<Op> arg, Op op, Functor functor, ResultOf<Op>* seen) {
    const auto i = static_cast<std::int64_t>(groups::grid_group::thread_rank());
    const auto group = this_group<Size>();
    auto total = arg.accumulator();
    if (i / group.num_threads() % 3 != 2) {
        const Subtotal<Op> terms = group_reduce(group, op, functor(i));
        seen[i] = terms.result();
        if (group.thread_rank() == 0) total.add(terms);
    }
    arg.reduce(total);
}

/// Calls `check(result, indices)` for every thread's result, and for the total.
template <unsigned Size, class Op, class Functor, class Check>
void check_groups(Reducer<Cuda>& reducer, dim3 block, const Op& op, const Functor& functor, const Check& check) {
    constexpr unsigned blocks = 4;
    const std::int64_t threads = std::int64_t{block.x} * block.y * block.z;
    const std::int64_t size = Size == 0 ? threads : Size;
    Buffer<ResultOf<Op>> seen{reducer.backend(), blocks * threads};
    const auto total = reducer.launch(op, {.blocks = blocks}, [&](auto arg) {
        through_groups<Size><<<blocks, block, arg.shared_bytes(), arg.stream()>>>(arg, op, functor, seen.data());
    });
    const auto results = seen.to_vector();
    std::vector<std::int64_t> all;
    for (std::int64_t first = 0; first < blocks * threads; first += size) {
        if (first / size % 3 == 2) continue;
        std::vector<std::int64_t> members(size);
        std::iota(members.begin(), members.end(), first);
        all.insert(all.end(), members.begin(), members.end());
        check(results[first], members);
        for (const std::int64_t i : members) EXPECT_TRUE(results[i] == results[first]) << i;
    }
    check(total.get(), all);
}

template <unsigned Size, Accuracy A>
void check_sums(Reducer<Cuda>& reducer, dim3 block) {
    Placed<double> x{reducer.backend(), 4096, 1};
    check_groups<Size>(reducer, block, Sum<double, A>{}, Read<double>{x.span().data()},
                       [&](double found, const auto& indices) {
                           TrueSum truth;
                           for (const std::int64_t i : indices) truth.add(x[i].real());
                           expect_sum(truth, A, found);
                       });
}

TYPED_TEST(Groups, TilesOfEverySizeSumInEveryAccuracy) {
    check_sums<1, Accuracy::double_double>(this->reducer(), 64);
    check_sums<2, Accuracy::double_precision>(this->reducer(), 64);
    check_sums<4, Accuracy::exact>(this->reducer(), 64);
    check_sums<8, Accuracy::double_precision>(this->reducer(), {16, 6});
    check_sums<16, Accuracy::double_double>(this->reducer(), 96);
    check_sums<32, Accuracy::double_double>(this->reducer(), 96);
}

TYPED_TEST(Groups, BlocksOfAnyShapeSumInEveryAccuracy) {
    for (const dim3 block : {dim3{1}, dim3{33}, dim3{5, 7, 3}, dim3{256}}) {
        check_sums<0, Accuracy::double_precision>(this->reducer(), block);
        check_sums<0, Accuracy::double_double>(this->reducer(), block);
        check_sums<0, Accuracy::exact>(this->reducer(), block);
    }
    check_sums<0, Accuracy::double_precision>(this->reducer(), 1024);
}

/// Its terms and its values have one type, so taking a subtotal for a term would square it again.
struct SumOfSquares {
    SUMAC_HOST_DEVICE static std::int64_t identity() { return 0; }
    SUMAC_HOST_DEVICE static std::int64_t join(std::int64_t a, std::int64_t b) { return a + b; }
    SUMAC_HOST_DEVICE static void add(std::int64_t& sum, std::int64_t x) { sum += x * x; }
};

struct Three {
    SUMAC_HOST_DEVICE auto operator()(std::int64_t i) const {
        return Tuple<std::int64_t, Indexed<std::int64_t>, cuda::std::array<std::int64_t, 1>>{i, {i % 7, i}, {i}};
    }
};

TYPED_TEST(Groups, AnyOperationIsJoinedAndItsInitialTermCountsOnce) {
    const All op{SumOfSquares{}, ArgMax<std::int64_t>{},
                 Array<WithInitial<Sum<double, Accuracy::exact>, double>, 1>{{{}, 0.5}}};
    check_groups<8>(this->reducer(), 64, op, Three{}, [](const auto& found, const auto& indices) {
        ResultOf<decltype(op)> expected{0, {-1, 0}, {0.5}};
        for (const std::int64_t i : indices) {
            get<0>(expected) += i * i;
            if (i % 7 > get<1>(expected).value) get<1>(expected) = {i % 7, i};
            get<2>(expected)[0] += static_cast<double>(i);
        }
        EXPECT_TRUE(found == expected) << indices[0];
    });
}

}  // namespace
