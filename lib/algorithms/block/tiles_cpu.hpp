// The CPU's register tiles of a `double_precision` block dot.
//
// Every instruction set gives a dot eight lanes, and adds those up in one order. So no tile changes a bit.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include <sumac/detail/cpu/instructions.hpp>

#include "algorithms/block/registers.hpp"

namespace sumac::detail {

inline constexpr int dot_lanes = 8;

/// The same reals of some xs and some ys.
template <class T>
struct DotStrip {
    const T* const* xs;
    const T* const* ys;
    int steps;  // of `dot_lanes` reals each

    /// Null, or one more step of each x and of each y, which is a ragged end and zeros.
    const double* x_ends;
    const double* y_ends;

    double* sums;  // the parts of each dot, row after row
    int pitch;

    /// The part from x number `i` and y number `j` on.
    [[nodiscard]] DotStrip from(std::ptrdiff_t i, std::ptrdiff_t j, int parts) const {
        const auto end = [](const double* ends, std::ptrdiff_t k) {
            return ends == nullptr ? ends : ends + (k * dot_lanes);
        };
        return {xs + i, ys + j, steps, end(x_ends, i), end(y_ends, j), sums + (i * pitch) + (j * parts), pitch};
    }
};

/// `Rows` xs by `Columns` ys, in registers of `Bytes`. A complex dot has one sum of x times y, and one of x times y
/// with its parts swapped.
template <int Bytes, int Parts, int Rows, int Columns>
class CpuTile {
    using Register [[gnu::vector_size(Bytes)]] = double;
    static constexpr int width = Bytes / sizeof(double);
    static constexpr int registers = dot_lanes / width;

public:
    template <class T>
    static void sweep(const DotStrip<T>& strip) {
        CpuTile tile;
        for (int at = 0; at < strip.steps * dot_lanes; at += dot_lanes)
            tile.add([&](int i) { return strip.xs[i] + at; }, [&](int j) { return strip.ys[j] + at; });
        if (strip.x_ends != nullptr) {
            tile.add([&](int i) { return strip.x_ends + (i * dot_lanes); },
                     [&](int j) { return strip.y_ends + (j * dot_lanes); });
        }
#pragma GCC unroll 16
        for (int k = 0; k < Rows * Columns * Parts; ++k) {
            const int i = k / (Columns * Parts);
            const int j = k % (Columns * Parts);
            strip.sums[(i * strip.pitch) + j] += total(tile.sums_[i][j], j % Parts == 1);
        }
    }

private:
    template <class T, int... Lane>
    static void load(const T* from, Register& to, std::integer_sequence<int, Lane...> /*lanes*/) {
        if constexpr (std::same_as<T, double>) {
            std::memcpy(&to, from, Bytes);
        } else {
            to = Register{from[Lane]...};
        }
    }

    template <class Vector, int... Lane>
    static void swap_parts(Vector& y, std::integer_sequence<int, Lane...> /*lanes*/) {
        y = Vector{y[Lane ^ 1]...};
    }

    template <class X, class Y>
    void add(const X& x_of, const Y& y_of) {
        constexpr std::make_integer_sequence<int, width> lanes;
#pragma GCC unroll 4
        for (int r = 0; r < registers; ++r) {
            Register x[Rows];
            Register y{};
#pragma GCC unroll 4
            for (int i = 0; i < Rows; ++i) load(x_of(i) + (r * width), x[i], lanes);
#pragma GCC unroll 4
            for (int j = 0; j < Columns * Parts; ++j) {
                j % Parts == 0 ? load(y_of(j / Parts) + (r * width), y, lanes) : swap_parts(y, lanes);
#pragma GCC unroll 4
                for (int i = 0; i < Rows; ++i) add_products(x[i], y, sums_[i][j][r]);
            }
        }
    }

    template <class Vector>
    static double total(const Vector (&sum)[registers], bool alternates) {
        using Two [[gnu::vector_size(16)]] = double;
        const auto two = [&](int lane) {
            return Two{sum[lane / width][lane % width], sum[lane / width][(lane % width) + 1]};
        };
        const Two last = (two(0) + two(4)) + (two(2) + two(6));
        return alternates ? last[0] - last[1] : last[0] + last[1];
    }

    Register sums_[Rows][Columns * Parts][registers] = {};
};

/// Adds the dots of `Rows` xs with the ys from `left` up to `end`, in tiles of up to `Columns`.
template <int Bytes, int Parts, int Rows, int Columns, class T>
void sweep_across(const DotStrip<T>& strip, int left, int end) {
    for (; end - left >= Columns; left += Columns)
        CpuTile<Bytes, Parts, Rows, Columns>::sweep(strip.from(0, left, Parts));
    if constexpr (Columns > 1) sweep_across<Bytes, Parts, Rows, Columns / 2>(strip, left, end);
}

/// The same for the xs from `top` up to `rows`. It may skip the ys before number `diagonal` + i for x number i.
template <int Bytes, int Parts, int Rows, int Columns, class T>
void sweep_down(const DotStrip<T>& strip, int top, int rows, int columns, int diagonal) {
    for (; rows - top >= Rows; top += Rows) {
        const int left = std::clamp(diagonal + top, 0, columns);
        sweep_across<Bytes, Parts, Rows, Columns>(strip.from(top, 0, Parts), left, columns);
    }
    if constexpr (Rows > 1) sweep_down<Bytes, Parts, Rows / 2, Columns>(strip, top, rows, columns, diagonal);
}

template <int Parts, class T>
void sweep_dots([[maybe_unused]] Instructions instructions, const DotStrip<T>& strip, int rows, int columns,
                int diagonal) {
#ifdef __x86_64__
    if (instructions == Instructions::avx512)
        return run_avx512([&] { sweep_down<64, Parts, 4, 4 / Parts>(strip, 0, rows, columns, diagonal); });
    if (instructions == Instructions::avx2)
        return run_avx2([&] { sweep_down<32, Parts, 2, 2 / Parts>(strip, 0, rows, columns, diagonal); });
#endif
    run_baseline([&] { sweep_down<16, Parts, 2, 2 / Parts>(strip, 0, rows, columns, diagonal); });
}

}  // namespace sumac::detail
