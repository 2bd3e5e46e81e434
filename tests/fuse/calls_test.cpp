// What `fuse` refuses, and the named calls on mixed storage and on batches.
#include <sumac/sumac.hpp>

#include "reference/narrow.hpp"
#include "support/errors.hpp"
#include "support/lists.hpp"

// NOLINTBEGIN(readability-isolate-declaration): the vectors of a fusion are declared together.
namespace {

using namespace sumac;
using Number = std::complex<double>;
using Doubles = std::vector<double>;

SUMAC_SUITE(Fuse, Everywhere);
SUMAC_SUITE(Batches, BothBackends);
SUMAC_SUITE(MixedStorage, BothBackends);

template <class T>
void expect_conversions(reference::Narrow format) {
    for (int k = 0; k <= UINT16_MAX; ++k) {
        const auto pattern = static_cast<std::uint16_t>(k);
        const double value = format.value(pattern);
        const double found = static_cast<float>(std::bit_cast<T>(pattern));
        ASSERT_TRUE(std::isnan(value) ? std::isnan(found) && std::isnan(T{value}) : bits(found) == bits(value)) << k;
        if (!std::isfinite(value)) continue;
        // The tie with the next number, and the doubles and floats on either side of it.
        const double next = format.value(pattern + 1);
        const double tie = std::isinf(next) ? (1.5 * value) - (format.value(pattern - 1) / 2) : (value + next) / 2;
        for (const double x :
             {value, tie, std::nextafter(tie, 0), std::nextafter(tie, 2 * tie), tie * 0x1p-140, tie * 0x1p140})
            ASSERT_EQ(T{x}.bits, format.bits(x)) << x;
        const auto single = static_cast<float>(tie);
        for (const float x : {single, std::nextafter(single, 0.0F), std::nextafter(single, 2 * single)})
            ASSERT_EQ(T{x}.bits, format.bits(x)) << x;
    }
}

TEST(Float16Large, EveryNumberWidensExactlyAndEveryTieRoundsToEven) {
    expect_conversions<Half>(reference::half);
    expect_conversions<BFloat16>(reference::bfloat16);
    // From IEEE 754's definition of binary16.
    EXPECT_EQ(Half{65504}.bits, 0x7bff);
    EXPECT_EQ(Half{0x1p-24}.bits, 1);
    EXPECT_EQ(BFloat16{-2}.bits, 0xc000);
}

TYPED_TEST(Fuse, LaterUpdatesAndSumsSeeWhatWasStored) {
    auto wide = this->buffer({2049, 1 + 0x1p-11 + 0x1p-40});
    Buffer<Half> narrow{this->backend, 2};
    const Symbol x{wide}, h{narrow};
    // Rounded to float first, the second would be a tie, and go down.
    const auto sums = fuse(this->reducer(), {assign(h, x), assign(x, x - h)}, {sum_of(h), dot_of(x, h)}).get();
    EXPECT_EQ(wide.to_vector(), (Doubles{1, 0x1p-40 - 0x1p-11}));
    EXPECT_EQ(sums[0], 2049 + 0x1p-10);
    EXPECT_DOUBLE_EQ(sums[1], 2048 + ((0x1p-40 - 0x1p-11) * (1 + 0x1p-10)));
}

TYPED_TEST(Fuse, BracketsAreMultipliedOut) {
    auto& reducer = this->reducer();
    auto xs = this->buffer({1}), ys = this->buffer({10}), zs = this->buffer({100}), out = this->buffer({0});
    const auto four = this->buffer({4});
    const Symbol x{xs}, y{ys}, z{zs}, w{out};
    const auto value_of = [&](const auto& value) { return fuse(reducer, {assign(w, value)}, {sum_of(w)}).get()[0]; };
    EXPECT_EQ(value_of(x + (3 * (y - (Resident{four} * z)))), -1169);
    EXPECT_EQ(value_of(z / Resident{four}), 25);
    EXPECT_EQ(value_of((x + y) - ((z - y) / 2)), -34);
    EXPECT_EQ(value_of(-(x + y) + ((2 * z) * 3)), 589);
}

TYPED_TEST(Fuse, RealSumsInAComplexListAreComplex) {
    const auto reals = this->buffer({1, 2, 3, 4});
    const Symbol x{reals};
    const std::vector<Summation<Number>> sums{sum_of(x), norm_squared_of(x), dot_of(x, x)};
    EXPECT_EQ(fuse(this->reducer(), {}, sums).get(), (std::vector<Number>{10, 30, 30}));
}

TYPED_TEST(MixedStorage, ARealFactorLeavesAnInfinityInItsOwnPart) {
    auto& reducer = this->reducer();
    const auto x = this->buffer({2});
    const auto z = this->template buffer<Number>({Number{1, infinity}});
    EXPECT_EQ(dot(reducer, x, z).get(), Number(2, infinity));
    EXPECT_EQ(dot(reducer, z, x).get(), Number(2, -infinity));
    EXPECT_EQ(unconjugated_dot(reducer, z, x).get(), Number(2, infinity));
    EXPECT_EQ(real_dot(reducer, z, x).get(), 2);
}

TYPED_TEST(Fuse, ResultsAreKeptOnTheBackEndSentToTheHostOrBoth) {
    auto& reducer = this->reducer();
    const auto reals = this->buffer(counting(3000));
    const auto numbers = this->buffer(std::vector(3000, std::complex<float>{0, 2}));
    const Symbol x{reals};
    const Symbol z{numbers};
    const std::vector<Number> right{triangle(3000), {0, 2 * triangle(3000)}, 12'000};
    for (const Accuracy accuracy : accuracies) {
        const std::vector<Summation<Number>> sums{sum_of(x), dot_of(x, z), norm_squared_of(z)};
        auto kept = this->template buffer<Number>({7, {7, 7}, {7, 7}});
        fuse(reducer, {}, sums, accuracy, Into{kept}).get();
        EXPECT_EQ(kept.to_vector(), right);
        fill(reducer, Number{7, 7}, kept);
        EXPECT_EQ(fuse(reducer, {}, sums, Into{kept}.and_host(), accuracy).get(), right);
        EXPECT_EQ(kept.to_vector(), right);
    }
    auto one = this->buffer({0});
    EXPECT_EQ(sum(reducer, reals, Into{one}.and_host()).get(), triangle(3000));
    EXPECT_EQ(one.to_vector()[0], triangle(3000));
}

TYPED_TEST(Fuse, AGraphReadsItsCoefficientsAnewAtEachReplay) {
    auto& reducer = this->reducer();
    // More members than a kernel's arguments have room for.
    constexpr std::int64_t members = 200;
    std::vector<Buffer<float>> vectors;
    vectors.reserve(members);
    for (int m = 0; m < members; ++m) vectors.emplace_back(this->backend, std::vector(2, 1.0F));
    const Doubles steps = counting(members);
    Buffer<double> totals{this->backend, members};
    const Symbol x{batch_of(vectors)};
    Graph graph{reducer, [&] {
                    return fuse(reducer, {assign(x, Resident{totals} + per_member(steps))}, {sum_of(x)},
                                Accuracy::exact, Into{totals}.and_host());
                }};
    for (const double factor : {2, 6, 14}) {
        const Doubles found = graph.launch().get();
        for (int m = 0; m < members; ++m) ASSERT_EQ(found[m], factor * steps[m]);
    }
}

TYPED_TEST(Fuse, WhatPassesALimitOrOverlapsIsRefusedBeforeAnythingIsWritten) {
    auto& reducer = this->reducer();
    Placed<double> all{this->backend, 200, 1};
    const auto at = [&](int first, int n = 10) { return Symbol{all.span().subspan(first, n)}; };
    const Symbol x = at(0), y = at(10);
    const auto refuses = [&](const char* words, const std::vector<Assignment<double>>& updates,
                             const std::vector<Summation<double>>& sums = {}) {
        EXPECT_TRUE(throws<InvalidArgument>(words, [&] {
            sums.empty() ? fuse(reducer, updates) : void(fuse(reducer, updates, sums));
        })) << words;
    };
    EXPECT_TRUE(throws<InvalidArgument>("no result to wait for", [&] { fuse(reducer, {assign(x, 0)}, {}); }));
    refuses("sumac::fuse: the number of updates is 9", std::vector(9, assign(x, 0)));
    refuses("the number of sums is 9", {assign(x, 0)}, std::vector(9, sum_of(x)));
    refuses("update 2 has 5 terms, and may have 4", {assign(x, 0), assign(x, y + y + y + y + y)});
    std::vector<Summation<double>> many;
    for (int k = 1; k < 17; k += 2) many.push_back(dot_of(at(10 * k), at((10 * k) + 10)));
    refuses("the second vector of sum 8 is a 17th vector", {assign(x, 0)}, many);
    refuses("the target of update 1 partly overlaps term 2 of update 1", {assign(x, x + at(9))});
    refuses("the target of update 1 partly overlaps the target of update 2", {assign(x, 0), assign(at(5), 0)});
    refuses("the target of update 1 has 10 elements and the vector of sum 1 has 11", {assign(x, 0)},
            {sum_of(at(20, 11))});
    const std::span floats{reinterpret_cast<const float*>(all.span().data()), 10};
    refuses("partly overlaps", {assign(x, Symbol{floats})});
    refuses("the target of update 2 has constant elements", {assign(y, 0), assign(Symbol{floats}, 0)});
    refuses("a resident coefficient overlaps the target of update 2",
            {assign(y, Resident{all.span().data()} * y), assign(x, 0)});
    refuses("is a null pointer", {assign(x, 0)}, {sum_of(Symbol{std::span{static_cast<double*>(nullptr), 10}})});
    EXPECT_TRUE(throws<InvalidArgument>("the destination has 2 elements, for a result count of 1",
                                        [&] { fuse(reducer, {assign(x, 0)}, {sum_of(x)}, Into{all.span().last(2)}); }));
    if (this->on_gpu) {
        const Doubles pageable(10);
        refuses("term 1 of update 1 is not in memory that the GPU can read", {assign(x, Symbol{pageable})});
    }
    // Inputs may overlap each other.
    EXPECT_EQ(fuse(reducer, {}, {dot_of(x, at(1))}).get().size(), 1);
    EXPECT_TRUE(all.matches());
}

TYPED_TEST(Batches, BadOnesAreRefusedBeforeAnythingIsWritten) {
    auto& reducer = this->reducer();
    Placed<double> all{this->backend, 200, 1};
    double* const p = all.span().data();
    const auto list = [&](auto... starts) { return batch_of(list_of(std::array{(p + starts)...}, 10)); };
    const auto refuses = [](const char* words, const auto& body) {
        EXPECT_TRUE(throws<InvalidArgument>(words, body)) << words;
    };
    refuses("y has 3 members and x has 2", [&] { axpy(reducer, 1, list(0, 10), list(20, 30, 40)); });
    refuses("y is one vector, which all 2 members would write",
            [&] { axpy(reducer, 1, list(0, 10), all.span().last(10)); });
    refuses("of x overlaps member", [&] { scale(reducer, 2, list(0, 10, 0)); });
    refuses("member 1 of y partly overlaps member 0 of x", [&] { copy(reducer, list(10, 20), list(0, 10)); });
    refuses("partly overlaps", [&] { copy(reducer, interleaved(all.span().first(20), 2), list(0, 10)); });
    refuses("the size of a coefficient is 3; it must be 1, or 2",
            [&] { scale(reducer, Resident{p + 100, 3}, list(0, 10)); });
    refuses("the destination overlaps member 1 of x", [&] { sum(reducer, list(0, 10), Into{p + 19, 2}); });
    refuses("the destination overlaps a resident coefficient",
            [&] { axpy_norm_squared(reducer, Resident{p + 100}, list(0, 10), list(20, 30), Into{p + 100, 2}); });
    refuses("the members of x overlap", [&] {
        using Extents = cuda::std::dextents<int, 2>;
        const cuda::std::layout_stride::mapping<Extents> shape{Extents{3, 2}, cuda::std::array{2, 4}};
        scale(reducer, 2, batch_of(cuda::std::mdspan{p, shape}));
    });
    refuses("200 elements do not divide among 3 members", [&] { interleaved(all.span(), 3); });
    refuses("vectors[0] has 200 elements and vectors[1] has 1",
            [&] { batch_of(list_of(all.span(), all.span().first(1))); });
    refuses("4097 vectors", [&] { batch_of(columns_of(p, 0, 4097, 0)); });
    EXPECT_TRUE(sum(reducer, batch_of(columns_of(p, 10, 0, 10))).get().empty());
    EXPECT_TRUE(all.matches());
}

/// Every call that is a fusion, one after another, with some inputs that are outputs too. Gives `take` their futures.
template <class B, class V, class Take>
void call_all(Reducer<B>& reducer, const std::vector<V>& v, const CoefficientOf<V>& a, const Take& take) {
    take(sum(reducer, v[0]));
    take(dot(reducer, v[0], v[1]));
    take(unconjugated_dot(reducer, v[0], v[1]));
    take(real_dot(reducer, v[2], v[1]));
    take(norm_squared(reducer, v[3]));
    take(norm_squared(reducer, v[3], unrounded<Accuracy::exact>));
    scale(reducer, a, v[1]);
    axpy(reducer, a, v[1], v[2]);
    axpby(reducer, 0.3, v[2], a, v[3]);
    axpby(reducer, 0.3, v[3], a, v[3]);
    cg_direction(reducer, 0.7, -1.1, v[0], v[1], v[0]);
    take(axpy_norm_squared(reducer, a, v[0], v[1]));
    take(axpby_norm_squared(reducer, a, v[1], -0.9, v[2]));
    take(subtract_norm_squared(reducer, v[0], v[1], v[0]));
    take(axpy_dot(reducer, a, v[2], v[3], v[1]));
    take(axpy_dot(reducer, a, v[2], v[3], v[3]));
    take(cg_step(reducer, 0.4, v[0], v[2], v[2], v[3]));
    take(dot_with_norms(reducer, v[2], v[3]));
    take(cg_three_sums(reducer, v[0], v[1], v[2]));
    take(cg_four_sums(reducer, v[1], v[2], v[3]));
    copy(reducer, v[3], v[4]);
    fill(reducer, a, v[5]);
}

template <class R>
Doubles as_doubles(const R& result) {
    if constexpr (std::same_as<R, ExactSum>) {
        return {result.rounded()};
    } else {
        const auto parts = std::bit_cast<std::array<double, sizeof(R) / 8>>(result);
        return {parts.begin(), parts.end()};
    }
}

template <class T, class B>
void expect_members_as_alone(Reducer<B>& reducer) {
    constexpr int members = 3;
    constexpr std::int64_t n = 777;
    PlacedList<T> together{reducer.backend(), 6 * members, n, 1, true};
    PlacedList<T> alone{reducer.backend(), 6 * members, n, 1, true};
    const std::vector<Wide<T>> a = random_vector<Wide<T>>(members, 2);
    std::vector<Batch<T>> batches(6);
    for (int k = 0; k < 6; ++k) batches[k] = batch_of(std::span{together.spans}.subspan(k * members, members));
    std::vector<Doubles> found[members];
    call_all(reducer, batches, per_member(a), [&](const auto& future) {
        for (int m = 0; m < members; ++m) found[m].push_back(as_doubles(future.get().at(m)));
    });
    for (int m = 0; m < members; ++m) {
        std::vector<std::span<T>> own(6);
        for (int k = 0; k < 6; ++k) own[k] = alone.spans[(k * members) + m];
        std::vector<Doubles> expected;
        call_all(reducer, own, a[m], [&](const auto& future) { expected.push_back(as_doubles(future.get())); });
        EXPECT_EQ(found[m], expected) << m;
    }
    for (int k = 0; k < 6 * members; ++k)
        EXPECT_EQ(max_deviation(reducer, together.spans[k], alone.spans[k]).get(), 0) << k;
}

TYPED_TEST(Batches, EachNamedCallGivesAMemberWhatItWouldGetAlone) {
    auto reducer = this->new_reducer(Accuracy::exact);
    expect_members_as_alone<float>(reducer);
    expect_members_as_alone<Number>(reducer);
}

TYPED_TEST(Batches, OneVectorServesAllMembers) {
    const auto r = this->buffer({1, 2});
    auto p = this->buffer({10, 20, 30, 40, 50, 60});
    const Doubles beta{1, 2, 0};
    EXPECT_EQ(axpby_norm_squared(this->reducer(), 1, r, per_member(beta), interleaved(p, 3)).get(),
              (Doubles{121 + 1764, 1681 + 10'404, 5}));
    EXPECT_EQ(p.to_vector(), (Doubles{11, 41, 1, 42, 102, 2}));
}

TYPED_TEST(MixedStorage, NamedCallsComputeInTheWidestPrecision) {
    auto& reducer = this->reducer();
    const Buffer<Half> h{this->backend, {Half{0.5}, Half{-3}}};
    Buffer<BFloat16> b{this->backend, 2};
    auto f = this->template buffer<float>({1, 0x1p-30});
    auto d = this->buffer({1, 0x1p-60});
    auto z = this->template buffer<Number>({{0, 1}, {2, 0}});
    EXPECT_EQ(sum(reducer, h).get(), -2.5);
    EXPECT_EQ(dot(reducer, f.data(), d.data(), 2, unrounded<Accuracy::double_double>).get(),
              (DoubleDouble{1, 0x1p-90}));
    EXPECT_EQ(dot(reducer, z, h).get(), (Number{-6, -0.5}));
    EXPECT_EQ(dot(reducer, z, h, unrounded<Accuracy::exact>).get().imag.rounded(), -0.5);
    axpy(reducer, 0.1, f, d);
    EXPECT_EQ(d.to_vector(), (Doubles{1.1, std::fma(0.1, 0x1p-30, 0x1p-60)}));
    axpy(reducer, 0.1, h, f);
    EXPECT_EQ(f.to_vector()[1], std::fma(0.1F, -3.0F, 0x1p-30F));
    copy(reducer, d, b);
    EXPECT_EQ(b.to_vector()[0], 1.1015625F);
    axpy(reducer, Number{0, 2}, h, z);
    EXPECT_EQ(z.to_vector(), (std::vector<Number>{{0, 2}, {2, -6}}));
}

}  // namespace
// NOLINTEND(readability-isolate-declaration)
