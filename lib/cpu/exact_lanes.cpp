// Adds rows of terms to the exponent window if they fit it, and otherwise each term to the cell of its exponent.
#include <sumac/detail/cpu/exact_lanes.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "cpu/exponent_window_terms.hpp"

namespace sumac::detail {
namespace {

/// A place is the high 7 bits of an exponent, which a mask finds where a limb would take a division.
/// Its unit is 2^(16 place - 1075).
constexpr int place_bits = 16;
constexpr unsigned place_shift = 56;
constexpr std::uint64_t place_mask = std::uint64_t{0x7f} << place_shift;
constexpr std::uint64_t first_scale = std::bit_cast<std::uint64_t>(0x1p1023);

/// A row adds up to 2^40 to the halves of a place, which must stay within ±2^50.
constexpr int most_rows_in_cells = (1 << 10) - 1;

using TwoWords [[gnu::vector_size(16)]] = std::uint64_t;
using FourWords [[gnu::vector_size(32)]] = std::uint64_t;

template <class Vector>
void add_as(void* sum, const void* term) {
    Vector left;
    Vector right;
    std::memcpy(&left, sum, sizeof(Vector));
    std::memcpy(&right, term, sizeof(Vector));
    left += right;
    std::memcpy(sum, &left, sizeof(Vector));
}

}  // namespace

void ExactLanes::reset(Instructions instructions) {
    instructions_ = instructions;
    // A functor's exception may have left terms behind.
    fold();
    static_cast<ExactSum&>(*this) = {};
    value_rows_ = product_rows_ = 0;
}

template <bool Products>
bool ExactLanes::absorb_row(int row) {
    alignas(64) std::conditional_t<Products, Cell, Halves> pieces[lane_count];
    alignas(64) std::uint64_t offsets[lane_count];
    std::uint64_t seen = 0;
#pragma GCC unroll 1
    for (int lane = 0; lane < lane_count; ++lane) {
        const double x = Products ? left_[row][lane] * right_[row][lane] : values_[row][lane];
        const std::uint64_t place = std::bit_cast<std::uint64_t>(x) & place_mask;
        const FloatSplit split{x, std::bit_cast<double>(first_scale - place)};
        const Halves term = split.term();
        if constexpr (Products) {
            pieces[lane] = {term, split.error(left_[row][lane], right_[row][lane])};
        } else {
            pieces[lane] = {term.low, term.high};  // GCC does not vectorise a copy of the whole
        }
        offsets[lane] = place >> (place_shift - std::countr_zero(sizeof(cells_[0])));
        seen |= term.low;
    }
    if ((seen >> Halves::not_finite_bit & 1U) != 0) return false;

    ++rows_in_cells_;
    constexpr int together = 8;
    for (int first = 0; first < lane_count; first += together) {
        // Many virtual machines let no load pass a store whose address is unknown. Loading an offset after each
        // store would make one long chain there, so eight are pinned in registers first.
        std::uint64_t pinned[together];
#pragma GCC unroll 8
        for (int i = 0; i < together; ++i) {
            pinned[i] = offsets[first + i];
            asm volatile("" : "+r"(pinned[i]) : : "memory");
        }
#pragma GCC unroll 8
        for (int i = 0; i < together; ++i) {
            std::byte* const cell = reinterpret_cast<std::byte*>(&cells_) + pinned[i] + (i % copies * sizeof(Cell));
            add_as<std::conditional_t<Products, FourWords, TwoWords>>(cell, &pieces[first + i]);
        }
    }
    if (rows_in_cells_ == most_rows_in_cells) [[unlikely]]
        fold_cells();
    return true;
}

template <bool Products>
bool ExactLanes::absorb_in_window(const double* left, const double* right, int count) {
    bool done = false;
    if (window_.is_worth_trying(count))
        run_with(instructions_, [&] { done = window_.take<Products>(left, right, count, *this); });
    return done;
}

std::int64_t ExactLanes::absorb_run(const double* left, const double* right, std::int64_t count) {
    constexpr int most_for_window = 1024;
    std::int64_t done = 0;
    const auto from = [&](const double* values) { return values != nullptr ? values + done : nullptr; };
    while (done < count) {
        const auto length = static_cast<int>(std::min<std::int64_t>(count - done, AnchoredRun::longest));
        const std::int64_t end = done + length;
        if (instructions_ == Instructions::avx512) done += run_.take(from(left), from(right), length, *this);
        while (done < end) {
            const int piece = std::min(static_cast<int>(end - done), most_for_window);
            if (right != nullptr ? !absorb_in_window<true>(from(left), from(right), piece)
                                 : !absorb_in_window<false>(from(left), nullptr, piece))
                return done;
            done += piece;
        }
    }
    return done;
}

void ExactLanes::absorb(int lanes) {
    const bool whole = lanes == lane_count;
    for (int row = 0; row < value_rows_; ++row) {
        bool done = whole && absorb_in_window<false>(values_[row], nullptr, lanes);
        if (whole && !done) run_with(instructions_, [&] { done = absorb_row<false>(row); });
        for (int lane = 0; !done && lane < lanes; ++lane) add(values_[row][lane]);
    }
    for (int row = 0; row < product_rows_; ++row) {
        bool done = whole && absorb_in_window<true>(left_[row], right_[row], lanes);
        if (whole && !done) run_with(instructions_, [&] { done = absorb_row<true>(row); });
        for (int lane = 0; !done && lane < lanes; ++lane) add(Product{left_[row][lane], right_[row][lane]});
    }
    value_rows_ = product_rows_ = 0;
}

void ExactLanes::fold() {
    window_.empty_into(*this);
    fold_cells();
}

[[gnu::noinline]] void ExactLanes::fold_cells() {
    if (rows_in_cells_ == 0) return;
    ExactSum folded;
    const LimbSplitter splitter{[&](int k, Limb amount) { limbs_of(folded)[k] += amount; }};
    const auto take = [&](const Halves& halves, int position) {
        constexpr int spare = 64 - Halves::width;
        splitter.add_integer(static_cast<Limb>(halves.low << spare) >> spare, position);
        splitter.add_integer(static_cast<Limb>(halves.high << spare) >> spare, position + Halves::spacing);
    };
    for (int place = 0; place < places; ++place) {
        Cell sum{};
        for (Cell& cell : cells_[place]) {
            add_as<TwoWords>(&sum.term, &cell.term);
            add_as<TwoWords>(&sum.error, &cell.error);
            cell = {};
        }
        take(sum.term, (place * place_bits) - 1);
        take(sum.error, (place * place_bits) - 1 - error_bits);
    }
    merge(folded);
    rows_in_cells_ = 0;
}

}  // namespace sumac::detail
