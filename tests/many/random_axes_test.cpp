// Sums, means and dots over axes, of random shapes, types and strides, against MPFR.
#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <optional>
#include <sstream>

#include <sumac/axes.hpp>

#include "many/hard_terms.hpp"
#include "reference/mpfr_sum.hpp"

namespace {

using namespace sumac;
using detail::Type;
using Index = std::vector<std::int64_t>;

SUMAC_SUITE(RandomAxes, BothBackends);
SUMAC_SUITE(RandomAxesLarge, BothBackends);

/// An array whose type is known at run time, with gaps and in any order. The gaps hold NaN, or a set mask.
struct Array {
    const FloatType* type;  // null for a mask
    std::size_t part_bytes;
    int parts;
    Index extents;
    Index strides = Index(extents.size());
    std::int64_t origin = 0;
    std::vector<std::byte> host{};
    Buffer<std::byte> memory{};

    void lay_out(std::mt19937_64& engine, bool may_repeat) {
        std::vector<std::size_t> order(extents.size());
        std::iota(order.rbegin(), order.rend(), 0);
        if (engine() % 2 == 0) std::ranges::shuffle(order, engine);
        std::int64_t size = engine() % 8 == 0 ? 2 : 1;
        for (const std::size_t k : order) {
            if (may_repeat && engine() % 8 == 0) extents[k] = 1;
            if (engine() % 12 == 0) continue;
            strides[k] = engine() % 4 == 0 ? -size : size;
            origin += strides[k] < 0 ? size * std::max<std::int64_t>(extents[k] - 1, 0) : 0;
            size = (size * std::max<std::int64_t>(extents[k], 1)) + (engine() % 4 == 0 ? 1 : 0);
        }
        host.assign(size * parts * part_bytes, std::byte{0xff});
    }

    [[nodiscard]] std::byte* at(const Index& index, int part = 0) {
        std::int64_t place = origin;
        for (std::size_t k = 0; k < index.size(); ++k) place += extents[k] == 1 ? 0 : index[k] * strides[k];
        return host.data() + (((place * parts) + part) * part_bytes);
    }

    [[nodiscard]] double value(const Index& index, int part) { return type->load(at(index, part)); }

    template <class B>
    detail::ArrayView place_on(B backend) {
        memory = Buffer<std::byte>{backend, host};
        const auto integer = Type{static_cast<int>(Type::int8) + (2 * std::countr_zero(part_bytes))};
        const Type tag = type == nullptr ? integer : std::array{type->real, type->complex}[parts - 1];
        detail::ArrayView view{
            {"array", memory.data() + (origin * parts * part_bytes), 0, parts * part_bytes, part_bytes, tag}};
        for (std::size_t k = 0; k < extents.size(); ++k) view.add_axis({extents[k], strides[k]});
        return view;
    }
};

template <class Visit>
void for_each_index(const Index& extents, const Visit& visit) {
    if (std::ranges::count(extents, 0) != 0) return;
    for (Index index(extents.size());;) {
        visit(index);
        std::size_t k = extents.size();
        for (; k != 0 && ++index[k - 1] == extents[k - 1]; --k) index[k - 1] = 0;
        if (k == 0) return;
    }
}

class Trial {
public:
    Trial(std::uint64_t seed, double elements) : engine_{seed}, conjugates_{seed % 3 != 0} {
        extents_.resize(engine_() % 6 == 0 ? engine_() % 10 : 1 + (engine_() % 4));
        for (std::size_t k = 0; k < extents_.size(); ++k) {
            const double share = k + 1 == extents_.size() ? 1 : static_cast<double>(engine_() % 70) / 100;
            extents_[k] = engine_() % 60 == 0 ? 0 : std::llround(std::pow(elements, share));
            elements = std::max(elements / static_cast<double>(std::max<std::int64_t>(extents_[k], 1)), 2.0);
            if (engine_() % 2 == 0) summed_.push_back(static_cast<std::int64_t>(k));
        }
        std::ranges::shuffle(extents_, engine_);
        x_ = std::make_unique<Array>(draw_numbers(false));
        const std::uint64_t call = engine_() % 3;
        is_mean_ = call == 1;
        if (call == 2) y_ = std::make_unique<Array>(draw_numbers(true));
        if (engine_() % 3 == 0) mask_ = std::make_unique<Array>(draw_mask());
        result_ = &draw_type();
        parts_ = std::max(x_->parts, y_ ? y_->parts : 1);
    }

    template <class B>
    void check(Reducer<B>& reducer) {
        const detail::ArrayView x = x_->place_on(reducer.backend());
        const auto y = y_ ? std::optional{y_->place_on(reducer.backend())} : std::nullopt;
        const auto mask = mask_ ? std::optional{mask_->place_on(reducer.backend())} : std::nullopt;
        const detail::OverAxes over{x,
                                    y ? &*y : nullptr,
                                    mask ? &*mask : nullptr,
                                    Axes{summed_},
                                    is_mean_,
                                    parts_ == 2 ? result_->complex : result_->real,
                                    detail::Storage::native,
                                    detail::Storage::native,
                                    conjugates_};
        std::vector<std::byte> found[2];
        for (const int exactly : {0, 1}) {
            detail::Call call = reducer.call("test");
            call.accuracy = exactly == 0 ? Accuracy::double_precision : accuracies[1 + (engine_() % 2)];
            const detail::FutureHandle handle = detail::entry::sum_over(call, over);
            found[exactly].assign(handle.results().begin(), handle.results().end());
        }
        Index kept = extents_;
        Index others(extents_.size(), 1);
        for (const std::int64_t k : summed_) std::swap(kept[k], others[k]);
        std::size_t place = 0;
        for_each_index(kept, [&](const Index& first) {
            for (int part = 0; part < parts_ && !testing::Test::HasFailure(); ++part, place += result_->bytes) {
                ASSERT_LT(place, std::min(found[0].size(), found[1].size()));
                check_result(first, others, part, result_->load(&found[0][place]), result_->load(&found[1][place]));
            }
        });
        EXPECT_EQ(place, found[1].size());
    }

    [[nodiscard]] std::string describe() const {
        std::ostringstream text;
        text << testing::PrintToString(extents_) << " over " << testing::PrintToString(summed_) << ", strides "
             << testing::PrintToString(x_->strides) << ", " << x_->parts << " parts of " << x_->part_bytes
             << (is_mean_ ? ", mean" : "") << (y_ ? ", dot" : "") << (mask_ ? ", masked" : "") << ", to "
             << result_->precision << " bits";
        return text.str();
    }

private:
    const FloatType& draw_type() { return float_types[engine_() % 2 == 0 ? 0 : engine_() % 4]; }

    Array draw_numbers(bool may_repeat) {
        const FloatType& type = draw_type();
        Array array{&type, type.bytes, engine_() % 3 == 0 ? 2 : 1, extents_};
        array.lay_out(engine_, may_repeat);
        HardTerms draw{type, static_cast<HardTerms::Kind>(engine_() % HardTerms::kinds), engine_};
        for_each_index(array.extents, [&](const Index& index) {
            for (int part = 0; part < array.parts; ++part) type.store(draw(), array.at(index, part));
        });
        return array;
    }

    /// One byte of a set element is not 0, and it may be any.
    Array draw_mask() {
        Array array{nullptr, std::size_t{1} << (engine_() % 4), 1, extents_};
        array.lay_out(engine_, true);
        for_each_index(array.extents, [&](const Index& index) {
            std::fill_n(array.at(index), array.part_bytes, std::byte{0});
            if (engine_() % 3 != 0) array.at(index)[engine_() % array.part_bytes] = std::byte{0x80};
        });
        return array;
    }

    /// A real factor has no imaginary part, not even a zero that could turn an infinity into NaN.
    void add_term(MpfrSum& sum, const Index& index, int part) {
        if (!y_) sum.add(x_->value(index, part));
        for (int left = 0; y_ && left < x_->parts; ++left) {
            const int right = left ^ part;
            const bool is_negated = left == 1 && (right == 0) == conjugates_;
            if (right < y_->parts)
                sum.add_product((is_negated ? -1 : 1) * x_->value(index, left), y_->value(index, right));
        }
    }

    void check_result(const Index& first, const Index& others, int part, double plain, double exact) {
        MpfrSum sum;
        std::int64_t count = 0;
        Index index = first;
        for_each_index(others, [&](const Index& rest) {
            std::ranges::transform(first, rest, index.begin(), std::plus{});
            const auto is_zero = [](std::byte each) { return each == std::byte{0}; };
            if (mask_ && std::all_of(mask_->at(index), mask_->at(index) + mask_->part_bytes, is_zero)) return;
            add_term(sum, index, part);
            ++count;
        });
        const std::int64_t divisor = is_mean_ ? count : 1;
        const double truth = sum.rounded(result_->precision, result_->highest, divisor);
        EXPECT_EQ(bits(exact), bits(truth)) << exact << " for " << truth << " at " << testing::PrintToString(first);
        const double error = (4.0 * static_cast<double>(count) * ((0x1p-53 * sum.magnitude()) + 0x1p-1074)) /
                             static_cast<double>(divisor);
        const double slack =
            error + std::ldexp(std::abs(truth) + error, 1 - result_->precision) + std::ldexp(1, result_->lowest());
        if (std::abs(truth) + slack < std::ldexp(1, result_->highest)) {
            EXPECT_NEAR(plain, truth, slack) << " at " << testing::PrintToString(first);
        }
    }

    std::mt19937_64 engine_;
    bool conjugates_;
    Index extents_;
    Index summed_;
    std::unique_ptr<Array> x_;
    std::unique_ptr<Array> y_;
    std::unique_ptr<Array> mask_;
    bool is_mean_ = false;
    const FloatType* result_ = nullptr;
    int parts_ = 1;
};

template <class B>
void run_trials(Reducer<B>& reducer, int count, double least_elements) {
    for (int seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
        Trial trial{static_cast<std::uint64_t>(seed + least_elements), least_elements * std::pow(2, seed % 8)};
        SCOPED_TRACE(testing::Message() << "trial " << seed << ": " << trial.describe());
        trial.check(reducer);
    }
}

TYPED_TEST(RandomAxes, EveryResultIsTheTrueOneRoundedOnce) {
    run_trials(this->reducer(), 300, 8);
}

TYPED_TEST(RandomAxesLarge, EveryResultIsTheTrueOneRoundedOnce) {
    run_trials(this->reducer(), 160, 700);
}

}  // namespace
