// Seeded random fusions, against a serial loop of fma and sums in MPFR.
#include <algorithm>
#include <cfloat>
#include <deque>

#include "fuse/stored.hpp"
#include "reference/mpfr_sum.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(RandomFusions, BothBackends);
SUMAC_SUITE(RandomFusionsLarge, BothBackends);

/// What a trial draws from.
struct Bounds {
    std::int64_t n;
    int members = 1;
    int vectors = 6;
    int updates = 4;
    int sums = 4;
    bool fills_them = false;  // it has just so many vectors, updates and sums, of the widest kinds
};

template <class B>
class Trial {
public:
    Trial(Reducer<B>& reducer, std::uint64_t seed, Bounds bounds) : reducer_{reducer}, random_{seed}, bounds_{bounds} {
        const bool may_be_complex = bounds.fills_them || draw(2) == 0;
        const int precisions = bounds.fills_them || draw(2) == 0 ? 4 : 3;
        const int layouts = draw(3);
        const bool is_aligned = draw(2) == 0;
        for (int k = count(1, bounds.vectors); k > 0; --k) {
            auto layout = static_cast<Layout>(1 + draw(layouts + 1));
            if (bounds.members == 1 ? draw(4) != 0 : !vectors_.empty() && draw(5) == 0) layout = Layout::vector;
            StoredShape shape{static_cast<Precision>(draw(precisions)),
                              may_be_complex && draw(4) != 0 ? 2 : 1,
                              layout,
                              bounds.n,
                              bounds.members,
                              is_aligned ? 0 : draw(4),
                              is_aligned ? 0 : draw(3)};
            if (bounds.fills_them)
                shape = {Precision::twice, 2, layout, shape.n, shape.members, shape.offset, shape.padding};
            vectors_.emplace_back(reducer.backend(), shape, [&] { return value(); });
        }
        for (int k = count(0, bounds.updates); k > 0; --k) draw_update();
        draw_sums();
    }

    void check(Accuracy accuracy) {
        note_types();
        const std::vector<Number> found = run(accuracy);
        for (int m = 0; m < bounds_.members; ++m) {
            for (const Update& update : updates_) in_double_ ? apply<double>(update, m) : apply<float>(update, m);
        }
        for (const Stored& vector : vectors_) ASSERT_EQ(vector.first_difference(), -1);
        ASSERT_EQ(found.size(), bounds_.members * sums_.size());
        for (std::size_t k = 0; k < found.size(); ++k)
            expect_sum(sums_[k % sums_.size()], static_cast<int>(k / sums_.size()), accuracy, found[k]);
    }

private:
    struct Term {
        Stored* vector;
        std::vector<Number> factors;  // for each member
        Coefficient<Number> given;
        Coefficient<double> given_real;  // the same, if it is real
    };

    struct Update {
        Stored* target;
        std::vector<Term> terms;
        bool is_constant;
    };

    struct Sum {
        int kind;
        Stored* a;
        Stored* b;
    };

    int draw(int bound) { return static_cast<int>(random_() % bound); }
    int count(int least, int most) { return bounds_.fills_them ? most : least + draw(most - least + 1); }
    Stored* any() {
        return &vectors_[bounds_.fills_them ? turn_++ % vectors_.size() : draw(static_cast<int>(vectors_.size()))];
    }

    double value() {
        constexpr double special[] = {0.0, -0.0, infinity, -infinity, 0x1p-20, -0x1.8p-130, 0x1p-1060, 60'000, 1};
        if (has_special_values_ && draw(static_cast<int>(std::max<std::int64_t>(bounds_.n, 4))) < 2)
            return special[draw(std::size(special))];
        return std::ldexp(std::uniform_real_distribution{-1.0, 1.0}(random_), -draw(12));
    }

    template <class T>
    Coefficient<T> draw_coefficient(std::vector<Number>& factors, bool may_be_complex) {
        const int kind = draw(4);
        std::vector<T> numbers(kind < 2 ? 1 : bounds_.members);
        for (T& each : numbers) {
            each = value();
            if constexpr (Complex<T>) each.imag(may_be_complex && draw(4) != 0 ? value() : 0);
        }
        for (int m = 0; m < bounds_.members; ++m) factors.emplace_back(numbers[m % numbers.size()]);
        if (kind == 0) return numbers[0];
        const auto bytes = std::as_bytes(std::span{numbers});
        if (kind == 2) {
            const auto& kept = on_host_.emplace_back(bytes.begin(), bytes.end());
            return per_member(std::span{reinterpret_cast<const T*>(kept.data()), numbers.size()});
        }
        return Resident{reinterpret_cast<const T*>(residents_.emplace_back(reducer_.backend(), bytes).data()),
                        std::ssize(numbers)};
    }

    void draw_update() {
        Update update{any(), {}, false};
        if (bounds_.members > 1 && update.target->shape.layout == Layout::vector) update.target = &vectors_[0];
        const bool is_complex = update.target->shape.parts == 2;
        const int terms = count(0, 4);
        update.is_constant = terms == 0;
        for (int t = 0; t < std::max(terms, 1); ++t) {
            Term term{any(), {}, 0, 0};
            if (term.vector->shape.parts > update.target->shape.parts || update.is_constant)
                term.vector = update.target;
            if (is_complex) {
                term.given = draw_coefficient<Number>(term.factors, draw(3) != 0);
            } else {
                term.given_real = draw_coefficient<double>(term.factors, false);
            }
            update.terms.push_back(term);
        }
        updates_.push_back(update);
    }

    void draw_sums() {
        for (int k = count(0, bounds_.sums); k > 0; --k)
            sums_.push_back({bounds_.fills_them ? 2 + draw(2) : draw(5), any(), any()});
        for (Sum& sum : sums_) sum.b = sum.kind < 2 ? sum.a : sum.b;
        // So that a batch is in every trial.
        if (bounds_.members > 1 && !sums_.empty()) sums_[0].a = sums_[0].b = &vectors_[0];
    }

    void note_types() {
        const auto note = [&](const Stored* vector) {
            in_double_ = in_double_ || vector->shape.precision == Precision::twice;
            is_complex_ = is_complex_ || vector->shape.parts == 2;
        };
        for (const Update& update : updates_) {
            note(update.target);
            for (const Term& term : update.terms) note(term.vector);
        }
        for (const Sum& sum : sums_) note(sum.a), note(sum.b);
    }

    static Assignment<double> real_assignment(const Update& update) {
        const auto target = std::get<0>(update.target->symbol());
        if (update.is_constant) return assign(target, update.terms[0].given_real);
        Combination<double> value;
        for (const Term& term : update.terms) value = value + (term.given_real * std::get<0>(term.vector->symbol()));
        return assign(target, value);
    }

    static Assignment<Number> assignment(const Update& update) {
        if (update.target->shape.parts == 1) return real_assignment(update);
        const auto target = std::get<1>(update.target->symbol());
        if (update.is_constant) return assign(target, update.terms[0].given);
        Combination<Number> value;
        for (const Term& term : update.terms)
            value = value + std::visit([&](const auto& x) { return term.given * x; }, term.vector->symbol());
        return assign(target, value);
    }

    template <class F>
    static Summation<F> summation(int kind, const auto& a, const auto& b) {
        if (kind < 2) return kind == 0 ? sum_of(a) : norm_squared_of(a);
        if (kind == 2) return dot_of(a, b);
        return kind == 3 ? unconjugated_dot_of(a, b) : real_dot_of(a, b);
    }

    std::vector<Number> run(Accuracy accuracy) {
        const auto fused = [&](const auto& updates, const auto& sums) -> std::vector<Number> {
            if (sums.empty()) return fuse(reducer_, updates), std::vector<Number>{};
            const auto found = fuse(reducer_, updates, sums, accuracy).get();
            return {found.begin(), found.end()};
        };
        if (is_complex_ || draw(4) == 0) {
            std::vector<Assignment<Number>> updates;
            std::vector<Summation<Number>> sums;
            std::ranges::transform(updates_, std::back_inserter(updates), assignment);
            sums.reserve(sums_.size());
            for (const Sum& sum : sums_) {
                sums.push_back(
                    std::visit([&](const auto& a, const auto& b) { return summation<Number>(sum.kind, a, b); },
                               sum.a->symbol(), sum.b->symbol()));
            }
            return fused(updates, sums);
        }
        std::vector<Assignment<double>> updates;
        std::vector<Summation<double>> sums;
        std::ranges::transform(updates_, std::back_inserter(updates), real_assignment);
        sums.reserve(sums_.size());
        for (const Sum& sum : sums_)
            sums.push_back(summation<double>(sum.kind, std::get<0>(sum.a->symbol()), std::get<0>(sum.b->symbol())));
        return fused(updates, sums);
    }

    template <class T>
    void apply(const Update& update, int m) const {
        for (std::int64_t i = 0; i < bounds_.n; ++i) {
            T real = -T{0};
            T imag = -T{0};
            for (const Term& term : update.terms) {
                const std::complex<T> a{term.factors[m]};
                const std::complex<T> x{term.vector->get(m, i)};
                if (a.imag() != 0) {
                    real = std::fma(-a.imag(), x.imag(), real);
                    imag = std::fma(a.imag(), x.real(), imag);
                }
                real = update.is_constant ? a.real() : std::fma(a.real(), x.real(), real);
                imag = update.is_constant ? a.imag() : std::fma(a.real(), x.imag(), imag);
            }
            update.target->set(m, i, {real, imag});
        }
    }

    void expect_sum(const Sum& sum, int m, Accuracy accuracy, Number found) const {
        MpfrSum real;
        MpfrSum imag;
        const bool a_is_complex = sum.a->shape.parts == 2;
        const bool b_is_complex = sum.b->shape.parts == 2;
        for (std::int64_t i = 0; i < bounds_.n; ++i) {
            const Number a = sum.kind == 3 ? sum.a->get(m, i) : std::conj(sum.a->get(m, i));
            const Number b = sum.b->get(m, i);
            real.add_product(sum.kind == 0 ? 1 : a.real(), b.real());
            if (a_is_complex && b_is_complex)
                sum.kind == 0 ? imag.add(b.imag()) : real.add_product(-a.imag(), b.imag());
            if (sum.kind != 2 && sum.kind != 3) continue;
            if (b_is_complex) imag.add_product(a.real(), b.imag());
            if (a_is_complex) imag.add_product(a.imag(), b.real());
        }
        const auto expect_part = [&](const MpfrSum& truth, double part) {
            if (accuracy == Accuracy::exact || !std::isfinite(truth.rounded())) {
                EXPECT_EQ(bits(part), bits(truth.rounded())) << "sum of kind " << sum.kind << ", member " << m;
                return;
            }
            const double plain = DBL_EPSILON * static_cast<double>(bounds_.n + 1);
            const double scale = accuracy == Accuracy::double_double ? plain * plain : plain;
            EXPECT_LE(truth.distance_to(part), (scale * truth.magnitude()) + (DBL_EPSILON * std::abs(part)) + DBL_MIN)
                << sum.kind << ' ' << m;
        };
        expect_part(real, found.real());
        expect_part(imag, found.imag());
    }

    Reducer<B>& reducer_;
    std::mt19937_64 random_;
    Bounds bounds_;
    bool has_special_values_ = draw(4) == 0;
    std::size_t turn_ = 0;
    std::deque<Stored> vectors_;
    std::vector<Update> updates_;
    std::vector<Sum> sums_;
    std::deque<Buffer<std::byte>> residents_;
    std::deque<std::vector<std::byte>> on_host_;
    bool in_double_ = false;
    bool is_complex_ = false;
};

/// Half the trials are exact.
template <class B>
void check_trials(Reducer<B>& reducer, int trials, Bounds bounds) {
    for (int k = 0; k < trials && !testing::Test::HasFailure(); ++k) {
        const std::uint64_t seed = (bounds.n * 1'000'003) + (std::uint64_t{1009} * bounds.members) + k;
        SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << bounds.members << " members of " << bounds.n);
        Trial<B>{reducer, seed, bounds}.check(accuracies[std::min(k % 4, 2)]);
    }
}

TYPED_TEST(RandomFusions, AnyMixOfStorageHasTheBitsOfASerialLoop) {
    for (const std::int64_t n : {0, 1, 7, 128, 259, 1031}) check_trials(this->reducer(), 24, {n});
    check_trials(this->reducer(), 8, {9001});
}

TYPED_TEST(RandomFusions, EachMemberOfABatchGetsWhatItWouldAlone) {
    for (const int members : {2, 3, 12, 33}) {
        for (const std::int64_t n : {0, 5, 130}) check_trials(this->reducer(), 8, {n, members});
    }
    check_trials(this->reducer(), 8, {2500, 5});
    check_trials(this->reducer(), 4, {2, 300});
}

TYPED_TEST(RandomFusions, TheLimitsThemselvesAreServed) {
    check_trials(this->reducer(), 3, {700, 1, 16, 8, 8, true});
    check_trials(this->reducer(), 8, {40, 7, 16, 8, 8, true});
}

TYPED_TEST(RandomFusionsLarge, ManyMoreAgree) {
    for (const std::int64_t n : {3, 64, 300, 2049}) check_trials(this->reducer(), 150, {n, 1, 16, 8, 8});
    for (const int members : {4, 16, 70}) check_trials(this->reducer(), 40, {97, members, 16, 8, 8});
    check_trials(this->reducer(), 4, {1, 4096});
}

TYPED_TEST(RandomFusionsLarge, LongVectorsTakeSeveralRoundsAndTiles) {
    check_trials(this->reducer(), 4, {2'200'003, 1, 2, 1, 1});
    check_trials(this->reducer(), 4, {200'001, 11, 2, 1, 1});
}

}  // namespace
