// The CPU's block update, in register tiles for each instruction set.
#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <utility>

#include <sumac/detail/base/divisor.hpp>
#include <sumac/detail/cpu/instructions.hpp>

#include "algorithms/block/registers.hpp"
#include "algorithms/block/update.hpp"
#include "algorithms/elements.hpp"

namespace sumac::detail {
namespace {

constexpr int widest_tile_bytes = 256;
constexpr int most_columns = 4;
constexpr int deepest_pass = 64;
constexpr std::size_t cache_line = 64;

constexpr auto ones_then_zeros = [] {
    std::array<unsigned char, std::size_t{2} * widest_tile_bytes> bytes{};
    std::fill_n(bytes.begin(), widest_tile_bytes, 0xff);
    return bytes;
}();

/// Adds a few xs to a few ys, over one strip.
template <class T>
struct Pass {
    const T* xs[deepest_pass];
    T* ys[most_columns];
    const T* a;
    int pitch;  // of the rows of `a`
    int depth;
    int length;
};

/// `Rows` vector registers of `Bytes`, from each of `Columns` ys. Only one with `SkipsZeros` may meet a zero imaginary
/// part.
template <class U, int Bytes, int Rows, int Columns, bool SkipsZeros>
struct RegisterTile {
    using T = RealOf<U>;
    using Register [[gnu::vector_size(Bytes)]] = T;
    static constexpr int lanes = Bytes / sizeof(T);
    static constexpr int length = Rows * lanes;

    Register sums[Columns][Rows];

    /// The strip has at least `length` reals.
    static void sweep(const Pass<T>& pass) {
        // A ragged end is a whole tile that overlaps the one before, and changes only what is new.
        for (int done = 0; done < pass.length; done += length) {
            const int at = std::min(done, pass.length - length);
            RegisterTile tile;
            each([&](int j, int row) { std::memcpy(&tile.sums[j][row], pass.ys[j] + at + (row * lanes), Bytes); });
            for (int i = 0; i < pass.depth; ++i) tile.add(pass.xs[i] + at, pass.a + (i * pass.pitch));
            if (at != done)
                each([&](int j, int row) {
                    restore(pass.ys[j] + at + (row * lanes), done - at - (row * lanes), tile.sums[j][row]);
                });
            each([&](int j, int row) { std::memcpy(pass.ys[j] + at + (row * lanes), &tile.sums[j][row], Bytes); });
        }
    }

private:
    template <class Body>
    static void each(const Body& body) {
#pragma GCC unroll 16
        for (int k = 0; k < Columns * Rows; ++k) body(k / Rows, k % Rows);
    }

    /// Replaces the lanes of `sum` below `count` by those of `y`.
    static void restore(const T* y, int count, Register& sum) {
        using Bits [[gnu::vector_size(Bytes)]] = std::uint32_t;
        Bits mask;
        Bits old;
        std::memcpy(&mask, ones_then_zeros.data() + widest_tile_bytes - (count * std::ptrdiff_t{sizeof(T)}), Bytes);
        std::memcpy(&old, y, Bytes);
        sum = reinterpret_cast<Register>((old & mask) | (reinterpret_cast<Bits>(sum) & ~mask));
    }

    /// Taking 0 from `a` gives it to every lane, and keeps the sign of a zero.
    static void add_product(T a, const Register& x, Register& sum) { add_products(a - Register{}, x, sum); }

    /// Multiplies by i.
    template <int... Lane>
    static void turn(const Register& x, Register& turned, std::integer_sequence<int, Lane...> /*lanes*/) {
        turned = Register{x[Lane ^ 1]...} * Register{T{Lane % 2 == 0 ? -1 : 1}...};
    }

    void add(const T* from, const T* a) {
        Register x[Rows];
#pragma GCC unroll 4
        for (int row = 0; row < Rows; ++row) std::memcpy(&x[row], from + (row * lanes), Bytes);
        if constexpr (Complex<U>) {
            Register turned[Rows];
#pragma GCC unroll 4
            for (int row = 0; row < Rows; ++row) turn(x[row], turned[row], std::make_integer_sequence<int, lanes>{});
            each([&](int j, int row) {
                if (!SkipsZeros || a[(2 * j) + 1] != 0) add_product(a[(2 * j) + 1], turned[row], sums[j][row]);
            });
        }
        each([&](int j, int row) { add_product(a[j * parts_in<U>], x[row], sums[j][row]); });
    }
};

/// The tiles of one instruction set, which take `columns` of 1, 2 or 4.
template <class U, int Bytes, int Rows>
void sweep_tiles(const Pass<RealOf<U>>& pass, int columns) {
    if (columns == 4) return RegisterTile<U, Bytes, Rows, 4, false>::sweep(pass);
    if (columns == 2) return RegisterTile<U, Bytes, Rows, 2, false>::sweep(pass);
    RegisterTile<U, Bytes, 4, 1, true>::sweep(pass);
}

/// Takes any strip, and leaves the vectors to the compiler.
template <class U>
void sweep_plainly(const Pass<RealOf<U>>& pass, int columns) {
    for (int j = 0; j < columns; ++j) {
        auto* const y = reinterpret_cast<Element<U>*>(pass.ys[j]);
        for (int i = 0; i < pass.depth; ++i) {
            const Element<U> a = reinterpret_cast<const Element<U>*>(pass.a + (i * pass.pitch))[j];
            const auto* const x = reinterpret_cast<const Element<U>*>(pass.xs[i]);
            for (int e = 0; e < pass.length / parts_in<U>; ++e) y[e] = times_plus(a, x[e], y[e]);
        }
    }
}

template <class U>
void sweep(Instructions instructions, const Pass<RealOf<U>>& pass, int columns) {
    if (pass.length * sizeof(RealOf<U>) >= widest_tile_bytes) {
#ifdef __x86_64__
        // The baseline has no fused multiply-add to make tiles of.
        if (instructions == Instructions::avx512) return run_avx512([&] { sweep_tiles<U, 64, 4>(pass, columns); });
        if (instructions == Instructions::avx2) return run_avx2([&] { sweep_tiles<U, 32, 2>(pass, columns); });
#else
        return run_baseline([&] { sweep_tiles<U, 16, 4>(pass, columns); });
#endif
    }
    run_with(instructions, [&] { sweep_plainly<U>(pass, columns); });
}

/// How an update is divided among threads, strips and passes. None of that changes a bit of it.
struct Plan {
    std::int64_t threads = 1;
    std::int64_t row_parts = 1;
    std::int64_t column_parts = 1;
    bool packs;  // a strip's xs are first copied to aligned memory, since many tiles read them or they get overwritten
    int depth;   // the xs in a pass
    int strip_tiles;

    Plan(const CpuContext& context, const BlockUpdate& update, int parts, std::int64_t tiles) {
        const std::int64_t xs = update.xs.count();
        const std::int64_t ys = update.ys.count();
        // Its unit is the reading of one tile of one vector from the L2 cache, which takes about 2.5 ns.
        const std::int64_t work = tiles * ((xs * ys * parts / 2) + xs + (2 * ys));
        if (work >= 1536) {
            // Threads that divide a y contend for a cache line of it, so short ys go to different threads whole.
            threads = context.threads_for(work / 192);
            const std::int64_t most_column_parts = update.in_place ? 1 : std::min(threads, pieces_of(ys, most_columns));
            const std::int64_t long_parts = std::bit_floor(static_cast<std::uint64_t>(tiles / 64) | 1U);
            column_parts = std::clamp<std::int64_t>(threads / long_parts, 1, most_column_parts);
            row_parts = std::max<std::int64_t>(std::min({threads / column_parts, work / ys / 128, tiles - 1}), 1);
            column_parts = std::min(threads / row_parts, most_column_parts);
            threads = row_parts * column_parts;
            // Long work gets spare parts, so that a thread that is late or slow does not hold up the others.
            if (threads > 1 && work / threads >= 1 << 16)
                row_parts *= std::clamp<std::int64_t>(tiles / row_parts / 32, 1, 8);
        }
        const std::int64_t columns = pieces_of(ys, column_parts);
        packs = update.in_place || (columns >= 8 && xs >= 8);
        // The prefetchers can follow only a few vectors that are not packed, and do best on long strips.
        depth = static_cast<int>(std::min<std::int64_t>(xs, packs ? deepest_pass : 16));
        // The L1 cache is to hold what is used again: the xs of a pass, unless one tile takes all the ys.
        constexpr int cached_tiles = 32768 / widest_tile_bytes;
        const int reused = columns > 2 ? depth : 1;
        strip_tiles = packs ? std::clamp<int>(cached_tiles / xs, 1, 8) : std::min(cached_tiles / reused, 32);
    }
};

/// Some ys of an update. It has copies of what it needs, since each pointer would cost a worker another cache miss.
template <class U>
struct PanelUpdate {
    using T = RealOf<U>;
    static constexpr int tile = widest_tile_bytes / sizeof(T);

    Plan plan;
    Instructions instructions;
    std::span<const VectorView> xs;
    std::span<const VectorView> ys;
    CoefficientMatrix given;
    int given_width = static_cast<int>(ys.size());
    T* a = nullptr;  // rounded
    int pitch = 0;
    bool has_zeros = false;  // among the imaginary parts

    /// Keeps the ys from `begin` up to `end`.
    void narrow(std::int64_t begin, std::int64_t end) {
        ys = ys.subspan(begin, end - begin);
        given.first += begin * given.stride;
        if (a != nullptr) a += begin * parts_in<U>;
    }

    void round_coefficients(T* to) {
        a = to;
        pitch = static_cast<int>(ys.size()) * parts_in<U>;
        // Whole rows make one long loop.
        const int rows = std::ssize(ys) == given_width ? 1 : static_cast<int>(xs.size());
        const int reals = static_cast<int>(xs.size()) * pitch / rows;
        run_with(instructions, [&] {
            int zeros = 0;
            CoefficientMatrix row = given;
            for (int i = 0; i < rows; ++i, to += reals) {
                row.first = given.first + (std::ptrdiff_t{i} * given_width * given.stride);
                // Constant strides let the compiler use vectors.
                if (row.stride == parts_in<U>) {
                    for (int k = 0; k < reals; ++k) to[k] = row.part<T>(0, k);
                } else {
                    for (int k = 0; k < reals; ++k) to[k] = row.part<T>(0, 2 * k);
                }
                for (int k = 1; k < reals && Complex<U>; k += 2) zeros += to[k] == 0 ? 1 : 0;
            }
            has_zeros = zeros != 0;
        });
    }

    /// Updates the reals from `begin` up to `end`. The last strip also takes a ragged end.
    void update_rows(std::int64_t begin, std::int64_t end, T* packed) const {
        for (int length = plan.strip_tiles * tile; begin < end; begin += length) {
            if (end - begin < length + tile) length = static_cast<int>(end - begin);
            update_strip({begin, length, begin + length < end, packed});
        }
    }

private:
    struct Strip {
        std::int64_t begin;
        int length;
        bool has_next;
        T* packed;

        [[nodiscard]] T* of(const VectorView& vector) const {
            return static_cast<T*>(const_cast<void*>(vector.data)) + begin;
        }
        [[nodiscard]] T* packed_x(int i) const { return packed + (i * pieces_of(length, tile) * tile); }

        void prefetch_next(const VectorView& vector) const {
            // As an integer, because the address may lie past the vector.
            const auto next = reinterpret_cast<std::uintptr_t>(of(vector) + length);
            for (std::size_t offset = cache_line - 1; offset < length * sizeof(T); offset += cache_line) {
                __builtin_prefetch(std::bit_cast<const void*>(next + offset), 0, 2);
            }
        }
    };

    void update_strip(const Strip& strip) const {
        const auto count = static_cast<int>(xs.size());
        for (int i = 0; i < count && plan.packs; ++i) std::copy_n(strip.of(xs[i]), strip.length, strip.packed_x(i));
        for (int top = 0; top < count; top += plan.depth) add_xs(strip, top, std::min(plan.depth, count - top));
    }

    void add_xs(const Strip& strip, int top, int depth) const {
        Pass<T> pass;
        pass.pitch = pitch;
        pass.depth = depth;
        pass.length = strip.length;
        for (int i = 0; i < depth; ++i) pass.xs[i] = plan.packs ? strip.packed_x(top + i) : strip.of(xs[top + i]);
        const auto width = static_cast<int>(ys.size());
        int fetched = 0;
        for (int left = 0, columns = has_zeros ? 1 : most_columns; left < width; left += columns) {
            while (columns > width - left) columns /= 2;
            for (int j = 0; j < columns; ++j) pass.ys[j] = strip.of(ys[left + j]);
            pass.a = a + (top * pitch) + (left * parts_in<U>);
            if (plan.packs && strip.has_next) {
                // The next strip is fetched a little at a time, behind the arithmetic.
                for (; fetched * width < depth * (left + columns); ++fetched) strip.prefetch_next(xs[top + fetched]);
                for (int j = 0; j < columns && top == 0; ++j) strip.prefetch_next(ys[left + j]);
            }
            sweep<U>(instructions, pass, columns);
        }
    }
};

}  // namespace

template <class U>
void update_block(CpuContext& context, const BlockUpdate& update, Instructions instructions) {
    using T = RealOf<U>;
    constexpr std::int64_t tile = PanelUpdate<U>::tile;
    constexpr std::int64_t most_own_bytes = 1 << 16;
    const Plan plan{context, update, parts_in<U>, pieces_of(update.reals, tile)};
    const std::int64_t parts = plan.row_parts * plan.column_parts;

    // Each thread rounds its own coefficients, which is faster than getting them from the caller's cache.
    const std::int64_t factors = pieces_of(update.xs.count() * update.ys.count() * parts_in<U>, tile) * tile;
    const bool rounds_once = factors * sizeof(T) > most_own_bytes || (parts > 1 && update.a_overlaps_ys());
    const std::int64_t common = rounds_once ? factors : 0;
    const std::int64_t packed = plan.packs ? update.xs.count() * (plan.strip_tiles + 1) * tile : 0;
    const std::int64_t own = packed + factors - common;
    std::size_t bytes = ((common + (own * plan.threads)) * sizeof(T)) + cache_line;
    void* memory = context.workspace(update.call, {}, bytes);
    T* const first = static_cast<T*>(std::align(cache_line, 0, memory, bytes));

    PanelUpdate<U> whole{plan, instructions, update.xs.vectors, update.ys.vectors, update.a};
    // Through `run`, for its floating-point mode.
    if (rounds_once) context.run(1, [&](CpuContext::Share /*only*/) { whole.round_coefficients(first); });
    std::atomic<std::int64_t> next_spare{plan.threads};
    context.run(plan.threads, [=, &next_spare, reals = update.reals](CpuContext::Share share) {
        T* const mine = first + common + (share.thread * own);
        const std::int64_t ys = whole.given_width;
        const auto column = [&](std::int64_t k) {
            return std::min(pieces_of(ys, most_columns) * k / plan.column_parts * most_columns, ys);
        };
        const auto row = [&](std::int64_t k) {
            return k == plan.row_parts ? reals : reals / tile * k / plan.row_parts * tile;
        };
        const auto update_part = [&](std::int64_t k) {
            PanelUpdate<U> panel = whole;
            panel.narrow(column(k % plan.column_parts), column((k % plan.column_parts) + 1));
            if (!rounds_once) panel.round_coefficients(mine + packed);
            panel.update_rows(row(k / plan.column_parts), row((k / plan.column_parts) + 1), mine);
        };
        for (std::int64_t k = share.begin; k < share.end; ++k) update_part(k);
        for (std::int64_t k = 0; parts > plan.threads && (k = next_spare++) < parts;) update_part(k);
    });
}

template void update_block<float>(CpuContext&, const BlockUpdate&, Instructions);
template void update_block<double>(CpuContext&, const BlockUpdate&, Instructions);
template void update_block<std::complex<float>>(CpuContext&, const BlockUpdate&, Instructions);
template void update_block<std::complex<double>>(CpuContext&, const BlockUpdate&, Instructions);

}  // namespace sumac::detail
