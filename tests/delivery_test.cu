// Every engine can send its results to both an `Into` and the host, and can leave records in the back end's memory.
#include <numeric>

#include <sumac/sumac.hpp>

#include "support/backends.hpp"
#include "support/errors.hpp"

namespace {

using namespace sumac;
using namespace sumac::detail;

SUMAC_SUITE(Deliveries, Everywhere);

constexpr std::int64_t n = 6000;

/// 1, 2, 3, ..., whose sums are exact in any order.
std::vector<double> ramp() {
    std::vector<double> values(n);
    std::iota(values.begin(), values.end(), 1);
    return values;
}

/// Sum k is that of the values whose index is k modulo `count`.
std::vector<double> interleaved_sums(int count) {
    std::vector<double> sums(count);
    for (int i = 0; i < n; ++i) sums[i % count] += i + 1;
    return sums;
}

/// Runs `start(call)` with both destinations, and expects `expected` in each.
template <class Fixture, class T, class Start>
void expect_in_both(Fixture& fixture, Accuracy accuracy, const std::vector<T>& expected, const Start& start) {
    Buffer<T> kept{fixture.backend, std::ssize(expected)};
    Call call = fixture.reducer().call("test", view_of(Into{kept}.and_host()));
    call.accuracy = accuracy;
    EXPECT_TRUE(Future<std::vector<T>>{start(call)}.get() == expected);
    EXPECT_TRUE(kept.to_vector() == expected);
}

TYPED_TEST(Deliveries, OneSumGoesToBoth) {
    const auto x = this->buffer(ramp());
    const double total = interleaved_sums(1)[0];
    for (const Accuracy accuracy : accuracies) {
        expect_in_both(*this, accuracy, std::vector{total},
                       [&](const Call& call) { return entry::sum(call, view_of("x", x)); });
    }
    std::vector<ExactSum> whole(1);
    whole[0].add(total);
    expect_in_both(*this, Accuracy::exact, whole, [&](Call call) {
        call.unrounded = true;
        return entry::sum(call, view_of("x", x));
    });
}

TYPED_TEST(Deliveries, FewOrManySumsGoToBoth) {
    const auto x = this->buffer(ramp());
    for (const int count : {3, 200}) {
        std::vector<int> keys(n);
        for (int i = 0; i < n; ++i) keys[i] = i % count;
        std::vector<int> offsets{0};
        std::vector<double> by_segment;
        for (int end = n / count; end <= n; end += n / count) {
            by_segment.push_back((offsets.back() + 1.0 + end) * (end - offsets.back()) / 2);
            offsets.push_back(end);
        }
        const auto on_backend = std::pair{this->buffer(keys), this->buffer(offsets)};
        const auto field = cuda::std::mdspan{x.data(), 1, n / count, count};

        for (const Accuracy accuracy : accuracies) {
            expect_in_both(*this, accuracy, interleaved_sums(count), [&](const Call& call) {
                return entry::slice_sums(call, view_of("field", field), 0, std::nullopt);
            });
            expect_in_both(*this, accuracy, interleaved_sums(count), [&](const Call& call) {
                return entry::keyed_sums(call, view_of("values", x), view_of("keys", on_backend.first), count);
            });
            expect_in_both(*this, accuracy, by_segment, [&](const Call& call) {
                return entry::segmented_sums(call, view_of("values", x), view_of("offsets", on_backend.second));
            });
        }
    }
}

TYPED_TEST(Deliveries, ABadLabelWritesToNeither) {
    const auto labels = this->template buffer<int>({1, 2});
    auto kept = this->buffer({7.0});
    const auto field = this->buffer({1.0, 1.0});
    Call call = this->reducer().call("test", view_of(Into{kept}.and_host()));
    const std::int64_t count = 1;
    const auto measure = [&] {
        const auto row = [](const auto& buffer) { return view_of("row", cuda::std::mdspan{buffer.data(), 1, 2}); };
        Future<double>{entry::cluster_sums(call, {row(labels), false, view_of("count", &count, 1)}, row(field))}.get();
    };
    EXPECT_TRUE(throws<InvalidArgument>("the label of site 1", measure));
    EXPECT_EQ(kept.to_vector()[0], 7);
}

/// The terms of `interleaved_sums`, each with a count of 1.
struct CountedTerms {
    int count;

    SUMAC_HOST_DEVICE Tuple<double, unsigned> operator()(std::int64_t i, int k = 0) const {
        return {static_cast<double>((i * count) + k + 1), 1};
    }
};

template <Accuracy A, class Fixture>
void expect_records(Fixture& fixture, int count) {
    // A record holds no initial term.
    const All op{WithInitial{Sum<double, A>{}, 0.5}, Sum<unsigned>{}};
    using Op = std::remove_const_t<decltype(op)>;
    constexpr RecordShape shape = record_of<Op>();
    Buffer<std::byte> records{fixture.backend, static_cast<std::int64_t>(count * shape.bytes())};
    const Delivery delivery{.address = records.data(), .to_host = false, .records = true};

    auto& context = fixture.reducer().context();
    const FunctorTable<CountedTerms> table{{count}, n / count};
    FutureHandle handle;
    run_call(context, "test", [&] {
        handle = count == 1 ? reduce_indices(context, "test", n, op, table.functor, delivery)
                            : reduce_table(context, "test", {.width = count, .n = table.n, .side_by_side = 4}, op,
                                           table, delivery);
    });
    EXPECT_TRUE(handle.results().empty());

    const std::vector<std::byte> bytes = records.to_vector();
    const std::vector<double> expected = interleaved_sums(count);
    for (int k = 0; k < count; ++k) {
        const std::byte* const record = bytes.data() + (k * shape.bytes());
        const auto rest = from_bytes<RestValue<Op>>(record + shape.rest_offset());
        EXPECT_EQ(get<1>(rest), n / count);
        if constexpr (A == Accuracy::exact) {
            EXPECT_EQ(from_bytes<ExactSum>(record).rounded(), expected[k]);
        } else {
            EXPECT_EQ(get<0>(rest).rounded(), expected[k]);
        }
    }
}

TYPED_TEST(Deliveries, AFunctorsResultsGoToBoth) {
    using Op = All<Sum<double, Accuracy::double_precision>, Sum<unsigned>>;
    Buffer<ResultOf<Op>> kept{this->backend, 3};
    const auto one = reduce(this->reducer(), n, Op{}, CountedTerms{1}, Into{kept.data()}.and_host()).get();
    EXPECT_EQ(get<0>(one), interleaved_sums(1)[0]);
    EXPECT_EQ(get<0>(kept.to_vector()[0]), get<0>(one));
    const auto three =
        reduce(this->reducer(), n / 3, DynamicArray{Op{}, 3}, CountedTerms{3}, Into{kept}.and_host()).get();
    EXPECT_EQ(get<0>(three.at(2)), interleaved_sums(3)[2]);
    EXPECT_EQ(get<0>(kept.to_vector()[2]), get<0>(three[2]));
}

TYPED_TEST(Deliveries, RecordsStayOnTheBackEnd) {
    // Twice, since a launch must leave its superaccumulators zero.
    for (const int count : {1, 3, 200, 1, 3}) {
        expect_records<Accuracy::double_precision>(*this, count);
        expect_records<Accuracy::exact>(*this, count);
    }
}

TEST(ArrayViews, AStrideThatSplitsAnElementIsRefused) {
    const Reducer reducer{Cpu{}};
    const std::vector<double> x = ramp();
    ArrayView field = view_of("field", cuda::std::mdspan{x.data(), 2, 3});
    field.byte_axes[0].stride = 28;
    EXPECT_TRUE(throws<InvalidArgument>("axis 0 of field has a stride of 28 bytes",
                                        [&] { entry::slice_sums(reducer.call("test"), field, 0, std::nullopt); }));
}

}  // namespace
