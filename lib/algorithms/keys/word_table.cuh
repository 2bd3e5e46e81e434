// A block's exact totals in shared memory, for the keys and the sizes that a sample of its values has.
//
// Only 32-bit atomics are fast there. So a total is a binary number in words of 32 bits, of which the one in row r
// counts units of 2^(32 r - 1074). A value covers three rows. An atomic returns the word as it was, so its thread knows
// the carry, and adds that to the next row. A carry out of the third is rare, and goes to the grid's total.
#pragma once

#include <cstddef>
#include <cstdint>

#include <sumac/detail/cuda/accumulator.cuh>
#include <sumac/detail/runtime/grid_superaccumulator.hpp>

namespace sumac::detail::few_keys {

inline constexpr int word_bits = 32;
inline constexpr int rows_of_a_value = 3;
inline constexpr int all_rows = (2045 / word_bits) + rows_of_a_value;

__device__ inline int row_of(const Unpacked& term) {
    return static_cast<int>(static_cast<unsigned>(term.position) / word_bits);
}

/// The range of some keys, and that of the lowest rows of their values. It is also the operation that joins two.
struct Sample {
    int lowest_key = INT32_MAX;
    int highest_key = 0;
    int lowest_row = all_rows;
    int highest_row = 0;
    int sum_of_rows = 0;
    int values = 0;

    __device__ static Sample of(int key, double x) {
        if (x == 0 || !is_finite(x)) return {key, key};
        const int row = row_of(Unpacked{x});
        return {key, key, row, row, row, 1};
    }

    __device__ static Sample identity() { return {}; }

    __device__ static Sample join(const Sample& a, const Sample& b) {
        return {::min(a.lowest_key, b.lowest_key), ::max(a.highest_key, b.highest_key),
                ::min(a.lowest_row, b.lowest_row), ::max(a.highest_row, b.highest_row),
                a.sum_of_rows + b.sum_of_rows,     a.values + b.values};
    }
};

/// The part of all the totals that a table holds.
struct TableWindow {
    static constexpr int fewest_rows = rows_of_a_value + 1;
    static constexpr int usual_rows = rows_of_a_value + 2;  // which hold any values within 2^64 of each other
    /// Copies are added only up to this size, beyond which they take longer to clear and to flush than they save.
    static constexpr int words_of_copies = 12 << 10;

    int first_key;
    int keys;
    int lanes;  // the words of a key in one row: its parts, in as many copies as fit, so that a warp seldom collides
    int first_row;
    int rows;

    /// It covers `sample` with a margin, if that fits in so many `words`. The keys are below `count`.
    __device__ static TableWindow around(Sample sample, int count, int parts, int words) {
        if (sample.values == 0) sample = Sample::join(sample, Sample::of(sample.highest_key, 1));
        const int margin = ((sample.highest_key - sample.lowest_key) / 16) + 1;
        TableWindow window{.first_key = ::max(sample.lowest_key - margin, 0), .lanes = parts};
        window.keys =
            ::min(::min(sample.highest_key + margin + 1, count) - window.first_key, words / fewest_rows / parts);

        const int needed = sample.highest_row - sample.lowest_row + rows_of_a_value;
        const int wanted = ::min(needed + 2, all_rows);
        while (window.lanes < 32 && 2 * window.pitch() * wanted <= ::min(words, words_of_copies)) window.lanes *= 2;
        window.rows = ::min(::min(wanted + 2, all_rows), words / window.pitch());
        // If the sample does not fit, the rows stay near its mean, which an outlier hardly moves.
        const int centred = (sample.sum_of_rows / sample.values) - ((window.rows - rows_of_a_value) / 2);
        const int with_highest = sample.lowest_row + needed - window.rows;
        const int within =
            ::max(::min(centred, ::max(sample.lowest_row, with_highest)), ::min(sample.lowest_row, with_highest));
        window.first_row = ::max(::min(within, all_rows - window.rows), 0);
        return window;
    }

    [[nodiscard]] __device__ int pitch() const { return keys * lanes; }
};

/// It lies in the dynamic shared memory. A thread's values are all real parts or all imaginary ones, by its parity.
class WordTable {
public:
    __device__ WordTable(const TableWindow& window, GridSuperaccumulator totals, int parts)
        : window_{window}, totals_{totals.skip(std::int64_t{window.first_key} * parts)}, parts_{parts} {}

    /// All the block's threads call this and `flush`, with a barrier between either and `add`.
    __device__ void clear() const {
        for (unsigned i = threadIdx.x; i < window_.rows * window_.pitch(); i += blockDim.x)
            dynamic_shared_memory()[i] = zero;
    }

    /// Returns whether it took `x`. `key` counts from the window's first.
    [[nodiscard]] __device__ bool add(std::uint64_t key, double x) const {
        const Unpacked term{x};
        const std::uint32_t row = row_of(term) - window_.first_row;
        const bool has_key = key < static_cast<std::uint32_t>(window_.keys);
        const bool takes = has_key && row <= static_cast<std::uint32_t>(window_.rows - rows_of_a_value) && is_finite(x);
        const std::uint32_t lane = threadIdx.x & (window_.lanes - 1);
        const std::uint32_t column = (static_cast<std::uint32_t>(key) * window_.lanes) + lane;

        // Adding 0 somewhere costs less than a branch, and lets a thread's values overlap.
        std::uint32_t* const word =
            dynamic_shared_memory() + (takes ? (row * window_.pitch()) + column : threadIdx.x % 32);
        const auto magnitude = static_cast<std::int64_t>(takes ? term.significand : 0);
        const std::int64_t number = term.negative ? -magnitude : magnitude;
        const int shift = term.position & (word_bits - 1);
        // Adds the low word of `amount`, and returns the rest with the carry.
        const auto add_to_row = [&](int step, std::int64_t amount) {
            return (amount +
                    atomicAdd(word + (std::ptrdiff_t{step} * window_.pitch()), static_cast<std::uint32_t>(amount))) >>
                   word_bits;
        };
        const std::int64_t upper =
            (number >> (word_bits - shift)) + add_to_row(0, static_cast<std::uint32_t>(number) << shift);
        if (const auto beyond = static_cast<int>(add_to_row(2, add_to_row(1, upper))); beyond != 0) [[unlikely]] {
            carry_out(totals_.skip((key * parts_) + (lane & (parts_ - 1))), row_of(term) + rows_of_a_value, beyond);
        }
        return takes || (has_key && term.significand == 0);
    }

    /// Adds it to the grid's totals. No limb gets 2^50 from it, so a block on each multiprocessor cannot overflow one.
    __device__ void flush() const {
        const int sums = window_.keys * parts_;
        const int copies = window_.lanes / parts_;
        for (int cell = static_cast<int>(threadIdx.x); cell < window_.rows * sums;
             cell += static_cast<int>(blockDim.x)) {
            const int part = cell & (parts_ - 1);
            const std::uint32_t* const words = dynamic_shared_memory() + (std::ptrdiff_t{cell - part} * copies);
            Limb total = 0;
            // Neighbours start at different copies, and so in different banks.
            for (int copy = 0; copy < copies; ++copy)
                total += Limb{words[(cell + (copy * parts_)) & (window_.lanes - 1)]} - zero;
            if (total == 0) continue;
            const GridSuperaccumulator sum = totals_.skip(cell % sums);
            const auto [k, amount] = in_limb(window_.first_row + (cell / sums), total);
            ::llabs(amount) < Limb{1} << 49 ? sum(k, amount) : sum.add_total(k, amount);
        }
    }

private:
    /// From the middle of its range, a word that changes sign does not carry.
    static constexpr std::uint32_t zero = 1U << 31U;

    struct Amount {
        int k;
        Limb amount;
    };

    __device__ static Amount in_limb(int row, Limb units) {
        return {first_limb + (row * word_bits / digit_bits), units << (row * word_bits % digit_bits)};
    }

    __device__ __noinline__ static void carry_out(GridSuperaccumulator sum, int row, int carry) {
        const auto [k, amount] = in_limb(row, carry);
        sum.add_carrying(k, amount);
    }

    TableWindow window_;
    GridSuperaccumulator totals_;
    int parts_;
};

}  // namespace sumac::detail::few_keys
