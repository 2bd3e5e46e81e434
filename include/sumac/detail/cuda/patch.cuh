// One thread's sites of a stencil: a pack along the last axis, in each of a few rows along the first.
//
// The thread copies all that their windows could see to an array of its own, with every load in flight at once. The
// compiler keeps that array in registers, and drops the loads of what the functor never reads.
#pragma once

#include <cstdint>
#include <numeric>
#include <utility>

#include <sumac/detail/cuda/site_pack.cuh>
#include <sumac/detail/cuda/sweep.cuh>
#include <sumac/detail/ops/window.hpp>

SUMAC_BEGIN_STRICT_CALLS

namespace sumac::detail {

/// Calls `body(0)`, `body(1)`, ... with no loop, so that each is a constant from the start.
template <int Count, class Body>
__device__ void unrolled(const Body& body) {
    [&]<int... Nth>(std::integer_sequence<int, Nth...> /*indices*/) {
        (body(Nth), ...);
    }(std::make_integer_sequence<int, Count>{});
}

/// With `Packed`, a row of it moves in one piece, and a misaligned grid takes the slow path of the edges. Without, it
/// moves site by site, at any alignment.
template <class AnyStencil, int Rows, bool Packed = true>
class Patch {
    using In = typename AnyStencil::In;
    using Out = typename AnyStencil::Out;
    static constexpr int rank = AnyStencil::rank;
    static constexpr int last = rank - 1;
    static constexpr int radius = AnyStencil::radius;

public:
    static constexpr int width = pack_width<In>;

    /// The patch's sites along axis `k`.
    SUMAC_HOST_DEVICE static constexpr int extent(int k) {
        if (k == last) return width;
        return k == 0 ? Rows : 1;
    }

    /// Larger windows read the grid itself.
    SUMAC_HOST_DEVICE static constexpr bool is_copied() { return cell_count * sizeof(In) <= 2048; }

    /// Whether every pack of both grids is aligned.
    static bool is_aligned(const AnyStencil& stencil) {
        bool aligned = reinterpret_cast<std::uintptr_t>(stencil.in) % SitePack<In, width>::alignment == 0 &&
                       reinterpret_cast<std::uintptr_t>(stencil.out) % SitePack<Out, width>::alignment == 0;
        for (int k = 0; k < last; ++k) {
            aligned = aligned && stencil.axes[k].in_stride % width == 0 && stencil.axes[k].out_stride % width == 0;
        }
        return aligned;
    }

    __device__ Patch(const AnyStencil& stencil, const Site<rank>& origin, bool aligned, BadOffset& bad)
        : stencil_{stencil},
          bad_{bad},
          origin_{origin},
          whole_{(aligned || !Packed) && origin[last] + width <= stencil.axes[last].extent} {}

    /// Writes the swept sites, and adds their terms to `sink`, in an order that does not depend on the alignment.
    template <class Sink>
    __device__ void sweep(Sink& sink) const {
        if (!is_anywhere_swept()) return;
        if constexpr (is_copied()) {
            In cells[cell_count];
            copy_to(cells);
            sweep(sink, [&](int row, int across) {
                typename AnyStencil::View::Strides strides;
                int centre = (row * cell_stride(0)) + across;
                unrolled<rank>([&](int k) {
                    strides[k] = cell_stride(k);
                    centre += radius * cell_stride(k);
                });
                return typename AnyStencil::View{cells + centre, strides, site(row, across), bad_};
            });
        } else {
            sweep_each(sink, [&](int row, int across) { return stencil_.window_at(site(row, across), false, bad_); });
        }
    }

private:
    SUMAC_HOST_DEVICE static constexpr int cells_along(int k) { return extent(k) + (2 * radius); }

    /// It has no loop, which the compiler would fold too late to keep the cells in registers.
    SUMAC_HOST_DEVICE static constexpr int cell_stride(int k) {
        return cells_after(k, 0) * cells_after(k, 1) * cells_after(k, 2) * cells_after(k, 3);
    }

    SUMAC_HOST_DEVICE static constexpr int cells_after(int k, int later) {
        return later > k && later < rank ? cells_along(later) : 1;
    }

    static constexpr int cell_count = cell_stride(-1);
    static constexpr int together = std::gcd(Rows * width, 4);  // the terms between two checks of an exact sum

    [[nodiscard]] __device__ Site<rank> site(int row, int across) const {
        Site<rank> moved = origin_;
        moved[0] += row;
        moved[last] += across;
        return moved;
    }

    [[nodiscard]] __device__ bool is_swept_along(int k, int shift) const {
        const DomainAxis& axis = stencil_.axes[k];
        return static_cast<unsigned>(origin_[k] + shift - axis.first) < static_cast<unsigned>(axis.count);
    }

    [[nodiscard]] __device__ bool is_anywhere_swept() const {
        bool swept = origin_[0] < stencil_.axes[0].extent && origin_[last] < stencil_.axes[last].extent;
        unrolled<rank - 2>([&](int k) { swept = swept && is_swept_along(k + 1, 0); });
        return swept;
    }

    [[nodiscard]] __device__ bool is_swept(int row, int across) const {
        return is_swept_along(0, row) && is_swept_along(last, across);
    }

    [[nodiscard]] __device__ Neighbour neighbour(int k, int cell) const {
        return Neighbour::of(stencil_.axes[k], origin_[k], cell - radius);
    }

    __device__ void copy_to(In (&cells)[cell_count]) const {
        constexpr int line_length = cells_along(last);
        constexpr int lines = cell_count / line_length;
        const In* starts[lines];
        bool exist[lines];
        const In* const corner = stencil_.input_at(origin_);
        unrolled<lines>([&](int line) {
            starts[line] = corner;
            exist[line] = true;
            unrolled<last>([&](int k) {
                const Neighbour found = neighbour(k, line * line_length / cell_stride(k) % cells_along(k));
                starts[line] += found.distance * stencil_.axes[k].in_stride;
                exist[line] = exist[line] && found.exists;
            });
        });
        const auto copy_column = [&](int column) {
            const Neighbour found = neighbour(last, column);
            unrolled<lines>([&](int line) {
                cells[(line * line_length) + column] =
                    exist[line] && found.exists ? starts[line][found.distance] : In{};
            });
        };
        if (whole_) [[likely]] {
            unrolled<lines>([&](int line) {
                using Pack = SitePack<In, width>;
                const Pack pack =
                    Packed ? Pack::load(starts[line], exist[line]) : Pack::gather(starts[line], exist[line]);
                unrolled<width>([&](int i) { cells[(line * line_length) + radius + i] = pack.site[i]; });
            });
        } else {
            unrolled<width>([&](int i) { copy_column(radius + i); });
        }
        unrolled<2 * radius>([&](int i) { copy_column(i < radius ? i : i + width); });
    }

    template <class Sink, class View>
    __device__ void sweep(Sink& sink, const View& view) const {
        if (!whole_ || !is_swept(0, 0) || !is_swept(Rows - 1, width - 1)) [[unlikely]]
            return sweep_each(sink, view);
        SitePack<Out, width> values[Rows];
        // No load of the functor's own moves above a store, or above the branch of an exact sum. So those come last.
        [&]<int... Nth>(std::integer_sequence<int, Nth...> /*sites*/) {
            using Term = decltype(stencil_(view(0, 0), values[0].site[0]));
            const Term terms[] = {stencil_(view(Nth / width, Nth % width), values[Nth / width].site[Nth % width])...};
            Out* const corner = stencil_.output_at(origin_);
            unrolled<Rows>([&](int row) {
                Out* const start = corner + (row * stencil_.axes[0].out_stride);
                Packed ? values[row].store(start) : values[row].scatter(start);
            });
            unrolled<Rows * width / together>([&](int group) {
                TermGroup::add<together>(sink, [&](int i) { return terms[(group * together) + i]; });
            });
        }(std::make_integer_sequence<int, Rows * width>{});
    }

    template <class Sink, class View>
    __device__ void sweep_each(Sink& sink, const View& view) const {
        Out* const corner = stencil_.output_at(origin_);
        unrolled<Rows * width>([&](int i) {
            const int row = i / width;
            const int across = i % width;
            if (!is_swept(row, across)) return;
            Out value;
            sink.add(stencil_(view(row, across), value));
            corner[(row * stencil_.axes[0].out_stride) + across] = value;
        });
    }

    const AnyStencil& stencil_;
    BadOffset& bad_;
    Site<rank> origin_;
    bool whole_;  // the grids have a whole pack at the origin, aligned if need be
};

}  // namespace sumac::detail

SUMAC_END_STRICT_CALLS
