// Sums by slice, by segment and by key.
#include <numeric>
#include <random>

#include <sumac/slices.hpp>

#include "support/errors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;
using Z = std::complex<double>;

SUMAC_SUITE(Slices, BothBackends);
SUMAC_SUITE(SliceResults, Everywhere);
SUMAC_SUITE(SlicesLarge, BothBackends);

template <class Results>
void expect_sums(const std::vector<TrueComplexSum>& truths, Accuracy accuracy, const Results& found) {
    ASSERT_EQ(std::ssize(found), std::ssize(truths));
    for (std::size_t k = 0; k < truths.size() && !testing::Test::HasFailure(); ++k) {
        expect_sum(truths[k], accuracy, as_complex(found.data()[k]));
    }
}

template <class T, class B>
void check_slices(Reducer<B>& reducer, std::array<int, 5> extents, int axis) {
    SCOPED_TRACE(testing::Message() << testing::PrintToString(extents) << " across " << axis << ", elements of "
                                    << sizeof(T));
    const auto product = [&](int from) {
        return std::accumulate(extents.begin() + from, extents.end(), 1, std::multiplies{});
    };
    Placed<T> values{reducer.backend(), product(0), 1, axis % 2};
    const int width = extents[4];
    std::vector<TrueComplexSum> truths(static_cast<std::size_t>(extents[axis]) * width);
    for (int i = 0; i < product(0); ++i)
        truths[(i / product(axis + 1) % extents[axis] * width) + (i % width)].add(values[i]);
    const cuda::std::mdspan field{values.span().data(), extents[0], extents[1], extents[2], extents[3], width};
    for (const Accuracy accuracy : accuracies) {
        const auto sums = slice_sums(reducer, field, axis, accuracy).get();
        EXPECT_EQ(sums.rows(), extents[axis]);
        expect_sums(truths, accuracy, sums);
    }
}

TYPED_TEST(Slices, EveryAxisAgreesWithTheSerialSums) {
    for_each_scalar([&]<class T>(T) {
        for (int axis = 0; axis < 4; ++axis) {
            check_slices<T>(this->reducer(), {8, 5, 9, 7, 3}, axis);
            check_slices<T>(this->reducer(), {2, 0, 3, 1, 2}, axis);
        }
        check_slices<T>(this->reducer(), {3, 2, 70, 61, 1}, 1);
        check_slices<T>(this->reducer(), {1, 4, 1, 1, 17}, 1);
        check_slices<T>(this->reducer(), {2, 2, 2, 2, 0}, 0);
    });
}

TYPED_TEST(SliceResults, ASiteMayHave144ComplexNumbers) {
    check_slices<Z>(this->reducer(), {8, 3, 3, 9, 144}, 0);
}

TYPED_TEST(SlicesLarge, ThereMayBe256SlicesOf144) {
    check_slices<Z>(this->reducer(), {2, 256, 1, 3, 144}, 1);
    check_slices<std::complex<float>>(this->reducer(), {2, 1, 2, 256, 144}, 3);
    check_slices<double>(this->reducer(), {8, 32, 32, 32, 1}, 0);
}

TYPED_TEST(Slices, BadFieldsAreRefused) {
    auto& reducer = this->reducer();
    Buffer<double> values{this->backend, 24};
    const cuda::std::mdspan field{values.data(), 2, 3, 4};
    const auto huge = [&](std::int64_t a, std::int64_t b, std::int64_t c) {
        slice_sums(reducer, cuda::std::mdspan{values.data(), a, b, c}, 0);
    };
    EXPECT_TRUE(throws<InvalidArgument>("axis is 2; it must lie from 0 to 1", [&] { slice_sums(reducer, field, 2); }));
    EXPECT_TRUE(throws<InvalidArgument>("axis is -1", [&] { slice_sums(reducer, field, -1); }));
    EXPECT_TRUE(throws<InvalidArgument>("the number of slices is 2147483648", [&] { huge(1LL << 31, 1, 1); }));
    EXPECT_TRUE(throws<InvalidArgument>("the destination overlaps field",
                                        [&] { slice_sums(reducer, field, 0, Into{values.data(), 8}); }));
    Buffer<double> kept{this->backend, 12};
    values.copy_from(counting(24));
    slice_sums(reducer, field, 1, Into{kept}).get();
    EXPECT_EQ(kept.to_vector(), (std::vector<double>{14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36}));
}

/// The segments have the given lengths, with a few values before the first and after the last.
template <class T, class Index, class B>
void check_segments(Reducer<B>& reducer, const std::vector<int>& lengths) {
    SCOPED_TRACE(testing::Message() << lengths.size() << " segments, elements of " << sizeof(T));
    std::vector<Index> offsets{3};
    for (const int length : lengths) offsets.push_back(offsets.back() + length);
    Placed<T> values{reducer.backend(), static_cast<std::int64_t>(offsets.back()) + 2, 2, 1};
    std::vector<TrueComplexSum> truths(lengths.size());
    for (std::size_t s = 0; s < lengths.size(); ++s) {
        for (Index i = offsets[s]; i < offsets[s + 1]; ++i) truths[s].add(values[i]);
    }
    const Buffer placed{reducer.backend(), offsets};
    for (const Accuracy accuracy : accuracies)
        expect_sums(truths, accuracy, segmented_sums(reducer, values.span(), placed, accuracy).get());
}

/// Mostly short or empty, with a few that are far longer.
std::vector<int> uneven_lengths(int count, int longest_power) {
    std::mt19937 engine{static_cast<unsigned>(count)};
    std::vector<int> lengths(count);
    for (int& length : lengths)
        length = static_cast<int>(engine() % (1U << (engine() % 16 == 0 ? engine() % (longest_power + 1) : 3)));
    return lengths;
}

TYPED_TEST(Slices, SegmentsOfAnyLengthsAgreeWithTheSerialSums) {
    for_each_scalar([&]<class T>(T) {
        for (const std::vector<int>& lengths :
             {std::vector<int>{}, {0}, {5}, {9000}, {2045, 0, 1920, 1, 4096, 0, 0}, uneven_lengths(300, 13)}) {
            check_segments<T, std::int32_t>(this->reducer(), lengths);
        }
    });
    check_segments<double, std::uint64_t>(this->reducer(), std::vector(70, 33));
}

TYPED_TEST(SlicesLarge, SegmentsMayBeManyOrVeryUneven) {
    std::vector<int> lopsided(20'000);
    lopsided[777] = 1'500'000;
    check_segments<double, std::int64_t>(this->reducer(), lopsided);
    check_segments<Z, std::uint32_t>(this->reducer(), uneven_lengths(30'000, 12));
}

TYPED_TEST(SliceResults, BadOffsetsAreAnErrorAndLeaveTheReducerRight) {
    auto& reducer = this->reducer();
    const auto values = this->buffer(counting(30'000));
    for (const Accuracy accuracy : accuracies) {
        for (const int count : {3, 300}) {
            std::vector<int> offsets(count + 1);
            for (int s = 0; s <= count; ++s) offsets[s] = s * (30'000 / count);
            const auto sums = [&](int place, int value) {
                auto changed = offsets;
                changed[place] = value;
                return segmented_sums(reducer, values, this->buffer(changed), accuracy).get();
            };
            EXPECT_TRUE(throws<InvalidArgument>("offsets[0] is out of range", [&] { sums(0, -1); }));
            EXPECT_TRUE(throws<InvalidArgument>("offsets[2] is out of range", [&] { sums(2, 1); }));
            EXPECT_TRUE(throws<InvalidArgument>("at most the 30000 values", [&] { sums(count, INT32_MAX); }));
            std::vector<int> zigzag(count + 1);
            for (int s = 1; s <= count; s += 2) zigzag[s] = 30'000;
            EXPECT_TRUE(throws<InvalidArgument>(
                "is out of range", [&] { segmented_sums(reducer, values, this->buffer(zigzag), accuracy).get(); }));
            const auto good = sums(0, 0);
            EXPECT_EQ(std::accumulate(good.begin(), good.end(), 0.0), triangle(30'000));
        }
    }
    EXPECT_TRUE(throws<InvalidArgument>("the number of offsets is 0",
                                        [&] { segmented_sums(reducer, values, std::span<const int>{}); }));
}

/// Half the keys are one and the same, if `skewed`.
template <class T, class Key, class B>
void check_keys(Reducer<B>& reducer, std::int64_t n, int count, bool skewed) {
    SCOPED_TRACE(testing::Message() << n << " elements of " << sizeof(T) << " with " << count << " keys");
    std::mt19937 engine{static_cast<unsigned>(n)};
    Placed<T> values{reducer.backend(), n, 3, 1};
    std::vector<Key> keys(n);
    std::vector<TrueComplexSum> truths(count);
    for (std::int64_t i = 0; i < n; ++i) {
        keys[i] = static_cast<Key>(skewed && engine() % 2 == 0 ? count - 1 : engine() % count);
        truths[keys[i]].add(values[i]);
    }
    const Buffer placed{reducer.backend(), keys};
    // Each call is exact, and so all of them have the same bits.
    for (const Accuracy accuracy : accuracies)
        expect_sums(truths, Accuracy::exact, keyed_sums(reducer, values.span(), placed, count, accuracy).get());
}

TYPED_TEST(Slices, SumsByKeyHaveTheSameBitsOnEveryRun) {
    for_each_scalar([&]<class T>(T) {
        for (const auto& [n, count] :
             {std::pair{0, 0}, {0, 3}, {1, 1}, {9001, 2}, {900, 33}, {5000, 64}, {9002, 300}}) {
            check_keys<T, std::int32_t>(this->reducer(), n, count, n % 2 == 0);
        }
    });
    check_keys<double, std::uint64_t>(this->reducer(), 3000, 4200, false);
}

TYPED_TEST(SlicesLarge, KeysMayBeManyOrMostlyAlike) {
    check_keys<double, std::int64_t>(this->reducer(), 1'200'000, 1000, true);
    check_keys<Z, std::uint32_t>(this->reducer(), 200'000, 40'000, false);
}

TYPED_TEST(SlicesLarge, MillionsOfEqualValuesOverflowNoDigitOfOneKey) {
    constexpr std::int64_t n = 1 << 23;
    // Each adds almost 2^20 to the highest of its three words in a GPU's table, which so carries out of them.
    constexpr Z value{0x1.f555555555555p1, -0x1.eaaaaaaaaaaabp1};
    const auto values = this->buffer(std::vector(n, value));
    const auto keys = this->buffer(std::vector(n, 7));
    for (const int count : {8, 2000, 20'000})
        EXPECT_EQ(keyed_sums(this->reducer(), values, keys, count).get()[7], value * double{n});
}

TYPED_TEST(SliceResults, InfinitiesStayWithTheirOwnKeyOrSegment) {
    auto& reducer = this->reducer();
    const auto values = this->buffer({1e308, 1e308, -1e308, -infinity, 2, infinity, -infinity, -0.0});
    const auto keys = this->template buffer<int>({0, 0, 0, 1, 1, 2, 2, 3});
    Buffer<double> kept{this->backend, 4};
    keyed_sums(reducer, values.data(), keys.data(), 8, 4, Into{kept}).get();
    const auto offsets = this->template buffer<int>({0, 3, 5, 7, 8});
    for (const auto& sums : {kept.to_vector(), keyed_sums(reducer, values, keys, 100).get(),
                             segmented_sums(reducer, values.data(), 8, offsets.data(), 4, Accuracy::exact).get()}) {
        EXPECT_EQ((std::array{bits(sums[0]), bits(sums[1]), bits(sums[2]), bits(sums[3])}),
                  (std::array{bits(1e308), bits(-infinity), bits(not_a_number), bits(0)}));
    }
}

TYPED_TEST(SliceResults, AKeyOutOfRangeIsAnErrorAndLeavesTheReducerRight) {
    auto& reducer = this->reducer();
    const auto values = this->buffer(counting(10'000));
    for (const int count : {5, 32, 33, 65, 5000}) {
        const auto sums = [&](std::int64_t key) {
            std::vector<std::int64_t> keys(10'000, 1);
            keys[9876] = key;
            return keyed_sums(reducer, values, this->buffer(keys), count).get();
        };
        for (const std::int64_t key : {std::int64_t{-1}, std::int64_t{count}, std::int64_t{1} << 32}) {
            EXPECT_TRUE(throws<InvalidArgument>("sumac::keyed_sums: keys[9876] is out of range", [&] { sums(key); }));
        }
        EXPECT_EQ(sums(1)[1], triangle(10'000));
    }
    const Buffer<int> keys{this->backend, 10'000};
    EXPECT_TRUE(throws<InvalidArgument>("keys[0] is out of range", [&] { keyed_sums(reducer, values, keys, 0); }));
    EXPECT_TRUE(throws<InvalidArgument>("count is -1", [&] { keyed_sums(reducer, values, keys, -1); }));
    EXPECT_TRUE(throws<InvalidArgument>("values has 10000 elements and keys has 5",
                                        [&] { keyed_sums(reducer, values, std::span{keys}.first(5), 3); }));
}

}  // namespace
