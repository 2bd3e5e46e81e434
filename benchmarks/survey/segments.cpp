// The family `segments`: a mean length from 1 to 2^20, log-uniform, and offsets of 32 or 64 bits.
//
// The lengths are equal, or geometric, or one segment has all the values and the others are empty.
#include <algorithm>
#include <cmath>
#include <memory>
#include <span>

#include <sumac/slices.hpp>

#include "benchmarks/survey/floor.hpp"
#include "benchmarks/survey/serial_sum.hpp"
#include "benchmarks/survey/survey.hpp"

namespace {

using namespace sumac;

constexpr const char* kinds[] = {"equal", "geometric", "giant"};

template <class T, class Index>
class Operands {
    using Part = RealOf<T>;
    static constexpr int parts = Complex<T> ? 2 : 1;

public:
    Operands(Survey& survey, std::int64_t count, std::int64_t length, std::int64_t kind, std::uint64_t seed)
        : survey_{survey}, count_{count}, length_{length}, kind_{kind}, seed_{seed} {}

    template <class B>
    void by_sumac(Reducer<B>& reducer, Accuracy accuracy) {
        segmented_sums(reducer, values(), n(), offsets(reducer.backend()), count_, Into{results(), count_}, accuracy)
            .get();
    }

    /// The floor reads the bytes of the offsets from beyond the values.
    void by_floor(Floor& floor) const { floor.move(values(), read_bytes(), results(), count_ * sizeof(Wide<T>)); }

    [[nodiscard]] std::int64_t bytes() const { return read_bytes() + (count_ * sizeof(Wide<T>)); }

    [[nodiscard]] bool is_right(Accuracy accuracy, const std::function<void()>& call) {
        if (check_.places.empty()) sum_serially();
        return check_.passes(survey_, reinterpret_cast<double*>(results()), accuracy == Accuracy::exact, call);
    }

private:
    [[nodiscard]] std::int64_t n() const { return count_ * length_; }
    [[nodiscard]] std::int64_t read_bytes() const { return (n() * sizeof(T)) + ((count_ + 1) * sizeof(Index)); }

    [[nodiscard]] const T* values() const {
        return reinterpret_cast<const T*>(
            survey_.normal_values<Part>(Survey::Pool::inputs, (read_bytes() / sizeof(Part)) + 8));
    }

    [[nodiscard]] Wide<T>* results() const {
        return reinterpret_cast<Wide<T>*>(survey_.normal_values<double>(Survey::Pool::outputs, (count_ + 2) * parts));
    }

    /// Geometric lengths are cut off where the values end.
    [[nodiscard]] std::vector<Index> draw_offsets() const {
        std::vector<Index> offsets(count_ + 1, static_cast<Index>(n()));
        const auto giant = static_cast<std::int64_t>(seed_ % count_);
        const double scale = -1 / std::log1p(1 / static_cast<double>(length_));
        for (std::int64_t s = 0, offset = 0; s < count_; ++s) {
            offsets[s] = static_cast<Index>(std::min(offset, n()));
            if (kind_ == 0) offset += length_;
            if (kind_ == 1) offset += static_cast<std::int64_t>(scale * std::log(std::abs(program::uniform(seed_, s))));
            if (kind_ == 2 && s == giant) offset = n();
        }
        return offsets;
    }

    template <class B>
    const Index* offsets(B backend) {
        if (offsets_.size() == 0) offsets_ = Buffer<Index>{backend, draw_offsets()};
        return offsets_.data();
    }

    /// It takes the longest segment, and others that are spread from the first to the last.
    void sum_serially() {
        static_cast<void>(values());
        const Part* const host = survey_.inputs_on_host<Part>();
        const std::vector<Index> offsets = draw_offsets();
        const std::int64_t samples =
            std::clamp<std::int64_t>((1 << 20) / length_, 1, std::min<std::int64_t>(count_, 131));
        for (std::int64_t k = 0; k <= samples; ++k) {
            const auto segment = static_cast<std::int64_t>(
                k == samples ? seed_ % count_ : k * (count_ - 1) / std::max<std::int64_t>(samples - 1, 1));
            for (int part = 0; part < parts; ++part) {
                SerialSum& sum = check_.add((segment * parts) + part);
                for (std::int64_t i = offsets[segment]; i < offsets[segment + 1]; ++i)
                    sum.add(host[(i * parts) + part]);
            }
        }
    }

    Survey& survey_;
    std::int64_t count_;
    std::int64_t length_;
    std::int64_t kind_;
    std::uint64_t seed_;
    Buffer<Index> offsets_;
    SampledSums check_;
};

template <class T, class Index, class B>
void add_shape(Survey& survey, Reducer<B>& reducer, Draws& draws, std::int64_t elements, const char* type) {
    const std::int64_t length = draws.mostly_odd(draws.log_uniform(1, std::min<std::int64_t>(elements, 1 << 20)));
    const std::int64_t count = draws.mostly_odd(elements / length);
    const std::int64_t kind = draws.below(std::ssize(kinds));
    const auto data = std::make_shared<Operands<T, Index>>(survey, count, length, kind, draws.below(INT64_MAX));
    const std::string name = survey.name_of("segments_", type, "_i", std::to_string(8 * sizeof(Index)), '_',
                                            kinds[kind], '_', std::to_string(count), 'x', std::to_string(length));
    for (const Accuracy accuracy : {Accuracy::double_precision, Accuracy::exact}) {
        const auto call = [data, &reducer, accuracy] { data->by_sumac(reducer, accuracy); };
        survey.add(name, data->bytes(),
                   {accuracy == Accuracy::exact ? "sumac_exact" : "sumac", call,
                    [=] { return data->is_right(accuracy, call); }, renewal_of(reducer)});
    }
    if constexpr (std::same_as<B, Cuda>)
        survey.add(name, data->bytes(), {"floor", [data, &survey] { data->by_floor(survey.floor()); }, {}});
}

}  // namespace

void add_segments_cases(Survey& survey) {
    survey.with_reducer([&]<class B>(Reducer<B>& reducer) {
        survey.for_each_shape([&](Draws& draws, std::int64_t elements) {
            draws.with_scalar([&]<class T>(T, const char* type) {
                (draws.below(2) == 0 ? add_shape<T, std::int32_t, B>
                                     : add_shape<T, std::int64_t, B>)(survey, reducer, draws, elements, type);
            });
        });
    });
}
