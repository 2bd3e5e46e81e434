// The family `keys`: 1 to 2^22 keys of 32 bits, log-uniform, with at least 4 terms for each.
//
// The keys are uniform, or sorted, or follow Zipf's law with the common ones scattered. On the CPU both sides have one
// thread, and the peer is a serial loop.
#include "benchmarks/survey/keys.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>

#include <sumac/slices.hpp>

#include "benchmarks/survey/serial_sum.hpp"
#include "benchmarks/survey/survey.hpp"

namespace {

using namespace sumac;

constexpr const char* kinds[] = {"uniform", "sorted", "zipf"};

template <class T, class B>
class Operands {
    using Part = RealOf<T>;
    static constexpr int parts = Complex<T> ? 2 : 1;

public:
    Operands(Survey& survey, B backend, std::int64_t n, std::int64_t count, std::int64_t kind)
        : survey_{survey}, backend_{backend}, n_{n}, count_{count}, kind_{kind} {}

    void by_sumac(Reducer<B>& reducer) {
        keyed_sums(reducer, reinterpret_cast<const T*>(values()), keys(), n_, count_,
                   Into{reinterpret_cast<Wide<T>*>(results()), count_})
            .get();
    }

    void by_peer() {
        const Part* const terms = values();
        const std::int32_t* const places = keys();
        double* const sums = results();
        if constexpr (std::same_as<B, Cuda>) {
            sum_by_atomic_add(backend_, terms, places, n_, parts, sums, count_);
        } else {
            std::fill_n(sums, count_ * parts, 0);
            for (std::int64_t i = 0, n = n_; i < n; ++i) {
                for (int part = 0; part < parts; ++part)
                    sums[(std::int64_t{places[i]} * parts) + part] += terms[(i * parts) + part];
            }
        }
    }

    [[nodiscard]] bool is_right(bool exactly, const std::function<void()>& call) {
        if (check_.places.empty()) sum_serially();
        return check_.passes(survey_, results(), exactly, call);
    }

private:
    [[nodiscard]] const Part* values() const { return survey_.normal_values<Part>(Survey::Pool::inputs, n_ * parts); }
    [[nodiscard]] double* results() const {
        return survey_.normal_values<double>(Survey::Pool::outputs, count_ * parts);
    }

    [[nodiscard]] std::int32_t key_of(std::int64_t i) const {
        constexpr std::int64_t prime = 15'485'863;
        const auto dice = static_cast<std::uint32_t>(program::splitmix64(i + (n_ * prime)));
        if (kind_ == 0) return static_cast<std::int32_t>((std::int64_t{dice} * count_) >> 32);
        if (kind_ == 1) return static_cast<std::int32_t>(i * count_ / n_);
        // Its rank has a uniform logarithm.
        const auto rank = static_cast<std::int64_t>(std::exp2(static_cast<float>(dice) * 0x1p-32F * logarithm_));
        return static_cast<std::int32_t>((rank - 1) * prime % count_);
    }

    [[nodiscard]] std::vector<std::int32_t> draw_keys() const {
        std::vector<std::int32_t> drawn(n_);
#pragma omp parallel for default(none) shared(drawn)
        for (std::int64_t i = 0; i < n_; ++i) drawn[i] = key_of(i);
        return drawn;
    }

    const std::int32_t* keys() {
        if (keys_.size() == 0) keys_ = Buffer<std::int32_t>{backend_, draw_keys()};
        return keys_.data();
    }

    /// It takes keys that are spread from 0 on, which is the most common.
    void sum_serially() {
        static_cast<void>(keys());
        const std::vector<std::int32_t> drawn = keys_.to_vector();
        static_cast<void>(values());
        const Part* const host = survey_.inputs_on_host<Part>();
        const int spacing = std::max(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count_))) - 7, 4);
        for (std::int64_t key = 0; key < count_; key += 1 << spacing) {
            for (int part = 0; part < parts; ++part) check_.add((key * parts) + part);
        }
        for (std::int64_t i = 0; i < n_; ++i) {
            for (int part = 0; part < parts && (drawn[i] & ((1 << spacing) - 1)) == 0; ++part)
                check_.truths[((drawn[i] >> spacing) * parts) + part].add(host[(i * parts) + part]);
        }
    }

    Survey& survey_;
    B backend_;
    std::int64_t n_;
    std::int64_t count_;
    std::int64_t kind_;
    float logarithm_ = std::log2(static_cast<float>(count_ + 1));
    Buffer<std::int32_t> keys_;
    SampledSums check_;
};

template <class T, class B>
void add_shape(Survey& survey, const std::shared_ptr<Reducer<B>>& reducer, Draws& draws, std::int64_t elements,
               const char* type) {
    const std::int64_t n = draws.mostly_odd(elements);
    const std::int64_t count = draws.mostly_odd(draws.log_uniform(1, std::min<std::int64_t>(n / 4, 1 << 22)));
    const std::int64_t kind = draws.below(std::ssize(kinds));
    const auto data = std::make_shared<Operands<T, B>>(survey, reducer->backend(), n, count, kind);
    const std::string name =
        survey.name_of("keys_", type, '_', kinds[kind], '_', std::to_string(n), "_in_", std::to_string(count));
    const auto bytes = static_cast<std::int64_t>((n * (sizeof(T) + sizeof(std::int32_t))) + (count * sizeof(Wide<T>)));
    const auto add = [&](const std::string& contender, const std::function<void()>& call,
                         const std::function<void()>& renew) {
        // Atomics on one address take turns.
        survey.add(name, bytes, {contender, call, [=] { return data->is_right(contender == "sumac", call); }, renew},
                   20);
    };
    add("sumac", [data, reducer] { data->by_sumac(*reducer); }, renewal_of(*reducer));
    add(survey.on_gpu() ? "atomic_add" : "loop", [data] { data->by_peer(); }, {});
}

}  // namespace

void add_keys_cases(Survey& survey) {
    survey.with_reducer([&]<class B>(Reducer<B>& given) {
        B backend = given.backend();
        if constexpr (std::same_as<B, Cpu>) backend.threads = 1;
        const auto reducer = std::make_shared<Reducer<B>>(backend);
        survey.for_each_shape([&](Draws& draws, std::int64_t elements) {
            draws.with_scalar(
                [&]<class T>(T, const char* type) { add_shape<T>(survey, reducer, draws, elements, type); });
        });
    });
}
