// One thread's loads and additions for a batch of terms.
#pragma once

#include <cstdint>
#include <type_traits>

#include "algorithms/axes/indexing.cuh"
#include "algorithms/axes/terms.hpp"
#include "algorithms/many/load_if.cuh"
#include "algorithms/stored_reals.hpp"

namespace sumac::detail {

/// The numbers of one input at each step, which lie at `offset(step)`. A step that does not count gives 0.
template <class Stored, class Value, int Steps>
class Loaded {
public:
    template <class Offset>
    __device__ Loaded(const Source& source, const Offset& offset, const bool (&counts)[Steps]) {
#pragma unroll
        for (int step = 0; step < Steps; ++step)
            numbers_[step] = load_if<Stored>(counts[step], source.data + (offset(step) * sizeof(Stored)));
    }

    /// The distance from one part of a complex number to the next.
    __device__ static std::uint32_t part_of(const Source& /*source*/) { return 1; }

    __device__ static void convert(const Source& /*source*/) {}
    __device__ static void convert_factor(const Source& /*source*/) {}
    __device__ double operator[](int step) const { return widen(numbers_[step]); }

private:
    Stored numbers_[Steps];
};

/// The type is chosen once for all the steps, and the conversion waits until every load has been issued.
template <class Value, int Steps>
class Loaded<AnyStored, Value, Steps> {
public:
    template <class Offset>
    __device__ Loaded(const Source& source, const Offset& offset, const bool (&counts)[Steps]) {
        with_unsigned(source.bytes, [&]<class Bits>(Bits) {
#pragma unroll
            for (int step = 0; step < Steps; ++step)
                bits_[step] = load_if<Bits>(counts[step], source.at<std::byte>(offset(step)));
        });
    }

    __device__ static std::uint64_t part_of(const Source& source) { return source.bytes; }

    [[nodiscard]] __device__ bool is_set(int step) const { return bits_[step] != 0; }

    /// After this, they are `Value`s.
    __device__ void convert(const Source& source) {
        if (!std::is_same_v<Value, double> && source.storage == Storage::boolean)
            return replace([](std::uint64_t bits) { return std::uint64_t{bits != 0}; });
        with_stored<Value>(source.type, [&]<class T>(T) {
            replace([](std::uint64_t bits) { return widened_value(from_low_bits<T>(bits)); });
        });
    }

    /// The same for a factor of a dot, which may be scaled, or be an integer that counts as a double.
    __device__ void convert_factor(const Source& source) {
        if (std::is_same_v<Value, double> && source.holds_integers())
            return replace([&](std::uint64_t bits) { return source.rounded_integer(bits); });
        convert(source);
        if (std::is_same_v<Value, double> && source.scaling != 0)
            replace([&](std::uint64_t bits) { return detail::bit_cast<double>(bits) * source.scale(); });
    }

    __device__ Value operator[](int step) const { return detail::bit_cast<Value>(bits_[step]); }

private:
    template <class Convert>
    __device__ void replace(const Convert& convert) {
#pragma unroll
        for (std::uint64_t& bits : bits_) bits = detail::bit_cast<std::uint64_t>(convert(bits));
    }

    std::uint64_t bits_[Steps];
};

/// A thread adds both parts of a product of complex numbers, so that it loads and widens each factor once.
template <class Total>
struct ComplexTotal {
    Total real;
    Total imag;

    __device__ void merge(const ComplexTotal& other) {
        real.merge(other.real);
        imag.merge(other.imag);
    }
};

template <class Stored, int Steps>
class Batch {
    using Place = typename TileArguments<Stored>::Place;
    using Index = typename TileArguments<Stored>::Index;

public:
    /// The batch at `offset` from `start`, where the terms of its result begin.
    __device__ Batch(const TileArguments<Stored>& plan, const Place& start, const Place& offset)
        : plan_{plan}, at_{start + offset}, is_imaginary_{of().conjugates_x && start.result % 2 != 0} {
        const Index left = plan.cut_extent - ::min(offset.result, plan.cut_extent);
#pragma unroll
        for (int step = 0; step < Steps; ++step) counts_[step] = plan.steps[step].result < left;
        if constexpr (std::is_same_v<Stored, AnyStored>) {
            if (of().mask.data == nullptr) return;
            const Loaded<AnyStored, Index, Steps> mask{
                of().mask, [&](int step) { return at_.mask + plan.steps[step].mask; }, counts_};
#pragma unroll
            for (int step = 0; step < Steps; ++step) counts_[step] = mask.is_set(step);
        }
    }

    [[nodiscard]] __device__ int count() const {
        int count = 0;
#pragma unroll
        for (const bool each : counts_) count += each ? 1 : 0;
        return count;
    }

    template <Terms Kind, class Total>
    __device__ void add_to(Total& total) const {
        using Numbers = Loaded<Stored, ValueFor<Total>, Steps>;
        const auto load_x = [&](Index shift) {
            return Numbers{of().x, [&](int step) { return (at_.x + shift) + plan_.steps[step].x; }, counts_};
        };
        const auto load_y = [&](Index shift) {
            return Numbers{of().y, [&](int step) { return (at_.y + shift) + plan_.steps[step].y; }, counts_};
        };
        Numbers x = load_x(0);
        if constexpr (Kind == Terms::values) {
            x.convert(of().x);
            for_each_step([&](int step) { add_value(total, x[step], of()); });
        } else if constexpr (Kind == Terms::products) {
            Numbers y = load_y(0);
            x.convert_factor(of().x);
            y.convert_factor(of().y);
            for_each_step([&](int step) { multiply_into(total, negated_if(is_imaginary_, x[step]), y[step]); });
        } else {
            Numbers x_imag = load_x(Numbers::part_of(of().x));
            Numbers y = load_y(0);
            Numbers y_imag = load_y(Numbers::part_of(of().y));
            x.convert_factor(of().x);
            x_imag.convert_factor(of().x);
            y.convert_factor(of().y);
            y_imag.convert_factor(of().y);
            for_each_step([&](int step) {
                const Parts<double> left{x[step], negated_if(of().negates_x_imag, x_imag[step])};
                add_complex_product(total.real, total.imag, left, {y[step], y_imag[step]},
                                    [&](auto& part, double a, double b) { multiply_into(part, a, b); });
            });
        }
    }

private:
    [[nodiscard]] __device__ const Summands& of() const { return plan_.indexing.summands; }

    template <class Value>
    [[nodiscard]] __device__ static Value negated_if(bool negates, Value x) {
        return detail::bit_cast<Value>(detail::bit_cast<std::uint64_t>(x) ^ (std::uint64_t{negates} << 63U));
    }

    template <class Total, class Value>
    __device__ void multiply_into(Total& total, Value x, Value y) const {
        if constexpr (std::is_same_v<Stored, AnyStored>) {
            add_product(total, x, y, of());
        } else if constexpr (std::is_same_v<Stored, float> && std::is_same_v<Total, Bracket>) {
            total.add(x * y);
        } else {
            total.add_product(x, y);
        }
    }

    /// It looks for the end only now and then, since a step that does not count adds 0.
    template <class Add>
    __device__ void for_each_step(const Add& add) const {
#pragma unroll
        for (int step = 0; step < Steps; ++step) {
            if (step != 0 && (Steps <= 4 || step % 2 == 0) && step >= plan_.shape.steps) break;
            add(step);
        }
    }

    const TileArguments<Stored>& plan_;
    Place at_;
    bool is_imaginary_;
    bool counts_[Steps];
};

}  // namespace sumac::detail
