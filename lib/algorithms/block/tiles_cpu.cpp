// Divides a `double_precision` block dot among the CPU's threads.
#include "algorithms/block/tiles_cpu.hpp"

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>
#include <memory>

#include <sumac/detail/base/divisor.hpp>

#include "algorithms/block/dot.hpp"

namespace sumac::detail {
namespace {

constexpr int strip_reals = 512;
constexpr int most_vectors = 64;  // on each side of a panel
constexpr std::size_t cache_line = 64;

/// A dot adds up its strips within each chunk, and then its chunks. Only the shape decides those, and so the bits.
struct Plan {
    std::int64_t reals;
    std::int64_t sums;
    std::int64_t strips = pieces_of(reals, strip_reals);
    std::int64_t chunks = 1;
    std::int64_t threads = 1;
    int height;  // of a panel
    int width;

    Plan(const CpuContext& context, const DotProblem& problem, int parts)
        : reals{problem.n * parts},
          sums{problem.all() * parts},
          height{std::min(problem.xs, most_vectors)},
          width{std::min(problem.ys, most_vectors)} {
        // Its unit is about a nanosecond.
        const std::int64_t work = (reals + 64) / 16 * ((sums / 2) + problem.xs + problem.ys);
        if (work < 4000) return;
        // Another core reads each chunk's sums, which must cost little beside the chunk.
        const std::int64_t most_chunks = std::min({work / 1000, strips / (sums > 64 ? 4 : 1), (1 << 18) / sums});
        chunks = std::clamp<std::int64_t>(most_chunks, 1, 256);
        threads = context.threads_for(work / 1000);
        while (chunks * panels(problem) < 4 * threads && chunks * panels(problem) % threads != 0 &&
               std::max(height, width) > 8) {
            int& side = height > width ? height : width;
            side = static_cast<int>(pieces_of(side, 8) * 4);
        }
    }

    [[nodiscard]] std::int64_t panels(const DotPairs& pairs) const {
        return pieces_of(pairs.xs, height) * pieces_of(pairs.ys, width);
    }

    /// Vectors that many tiles read are first copied to aligned doubles.
    [[nodiscard]] bool packs() const { return std::min(height, width) > 8; }

    /// The doubles in which a thread keeps a panel's sums, ragged ends and copies.
    [[nodiscard]] std::int64_t own_doubles(int parts) const {
        return (pieces_of(std::int64_t{height} * width * parts, dot_lanes) * dot_lanes) +
               (std::int64_t{height + width} * (dot_lanes + (packs() ? pitch : 0)));
    }

    static constexpr int pitch =
        strip_reals + dot_lanes;  // of the copies, so that they fall in different sets of a cache
};

/// The dots of some xs with some ys, over one chunk.
template <class U>
class Panel {
    using T = RealOf<U>;
    static constexpr int parts = parts_in<U>;

public:
    Panel(const DotProblem& problem, const Plan& plan, std::int64_t number, double* memory)
        : problem_{problem},
          plan_{plan},
          top_{static_cast<int>(number / pieces_of(problem.ys, plan.width)) * plan.height},
          left_{static_cast<int>(number % pieces_of(problem.ys, plan.width)) * plan.width},
          rows_{std::min(plan.height, problem.xs - top_)},
          columns_{std::min(plan.width, problem.ys - left_)},
          sums_{memory},
          ends_{sums_ + (pieces_of(std::int64_t{rows_} * columns_ * parts, dot_lanes) * dot_lanes)},
          copies_{ends_ + (std::int64_t{rows_ + columns_} * dot_lanes)} {}

    void sweep(std::int64_t chunk, Instructions instructions) const {
        std::fill_n(sums_, rows_ * columns_ * parts, 0.0);
        if (problem_.hermitian && top_ >= left_ + columns_) return;
        for (std::int64_t s = plan_.strips * chunk / plan_.chunks; s < plan_.strips * (chunk + 1) / plan_.chunks; ++s)
            add_strip(s * strip_reals, instructions);
    }

    /// Calls `take(i, first_j, count, sums)` for the dots of each x.
    template <class Take>
    void for_each_row(const Take& take) const {
        for (int i = 0; i < rows_; ++i) take(top_ + i, left_, columns_, sums_ + (std::int64_t{i} * columns_ * parts));
    }

private:
    void add_strip(std::int64_t first, Instructions instructions) const {
        const auto length = static_cast<int>(std::min<std::int64_t>(plan_.reals - first, strip_reals));
        const int whole = length / dot_lanes * dot_lanes;
        std::array<const T*, std::size_t{2} * most_vectors> vectors;
        for (int v = 0; v < rows_ + columns_; ++v) {
            const int index = v < rows_ ? top_ + v : problem_.first_y() + left_ + v - rows_;
            vectors[v] = static_cast<const T*>(problem_.vectors.data()[index]) + first;
            for (int k = 0; k < dot_lanes && whole != length; ++k)
                ends_[(v * dot_lanes) + k] = whole + k < length ? vectors[v][whole + k] : 0;
        }
        const auto add = [&]<class Stored>(const Stored* const* from) {
            const DotStrip<Stored> strip{from,
                                         from + rows_,
                                         length / dot_lanes,
                                         whole != length ? ends_ : nullptr,
                                         ends_ + (std::int64_t{rows_} * dot_lanes),
                                         sums_,
                                         columns_ * parts};
            sweep_dots<parts>(instructions, strip, rows_, columns_, problem_.hermitian ? top_ - left_ : -rows_);
        };
        if (!plan_.packs()) return add(vectors.data());
        std::array<const double*, std::size_t{2} * most_vectors> copies;
        run_with(instructions, [&] {
            for (int v = 0; v < rows_ + columns_; ++v) {
                copies[v] = copies_ + (std::int64_t{v} * Plan::pitch);
                std::copy_n(vectors[v], whole, copies_ + (std::int64_t{v} * Plan::pitch));
            }
        });
        add(copies.data());
    }

    const DotProblem& problem_;
    const Plan& plan_;
    int top_;
    int left_;
    int rows_;
    int columns_;
    double* sums_;
    double* ends_;
    double* copies_;
};

/// Finishes the dots of x number `i` with `count` ys from number `first` on.
template <int Parts>
void finish_row(const DotPairs pairs, const HostWriter writer, int i, int first, int count, const double* sums) {
    for (int j = pairs.hermitian ? std::max(first, i) : first; j < first + count; ++j) {
        for (int part = 0; part < Parts; ++part) {
            finish_value(Sum<double, Accuracy::double_precision>{}, writer, (pairs.number_of(i, j) * Parts) + part,
                         {sums[((j - first) * Parts) + part]}, DotPlace<Parts>{pairs, i, j, part});
        }
    }
}

}  // namespace

template <class U>
void multiply_tiles(CpuContext& context, const DotProblem& problem, const HostWriter& writer,
                    Instructions instructions) {
    constexpr int parts = parts_in<U>;
    const Plan plan{context, problem, parts};
    const std::int64_t panels = plan.panels(problem);
    const std::int64_t pieces = panels * plan.chunks;
    const std::int64_t threads = std::min(plan.threads, pieces);
    const std::int64_t pitch = pieces_of(plan.sums, dot_lanes) * dot_lanes;
    const std::int64_t partial_doubles = plan.chunks > 1 ? plan.chunks * pitch : 0;
    std::size_t bytes = ((partial_doubles + (threads * plan.own_doubles(parts))) * sizeof(double)) + cache_line;
    void* memory = context.partials(bytes);
    auto* const partials = static_cast<double*>(std::align(cache_line, 0, memory, bytes));

    context.run(threads, [&](CpuContext::Share share) {
        double* const own = partials + partial_doubles + (share.thread * plan.own_doubles(parts));
        for (std::int64_t piece = pieces * share.begin / threads; piece < pieces * share.end / threads; ++piece) {
            const Panel<U> panel{problem, plan, piece % panels, own};
            panel.sweep(piece / panels, instructions);
            panel.for_each_row([&](int i, int first, int count, const double* sums) {
                if (plan.chunks == 1) return finish_row<parts>(problem, writer, i, first, count, sums);
                std::copy_n(sums, count * parts,
                            partials + (piece / panels * pitch) + (((std::int64_t{i} * problem.ys) + first) * parts));
            });
        }
    });
    if (plan.chunks == 1) return;

    const std::int64_t joiners = std::clamp<std::int64_t>(partial_doubles / 4096, 1, problem.xs);
    context.run(joiners, [&](CpuContext::Share share) {
        const auto top = static_cast<int>(problem.xs * share.begin / joiners);
        const auto bottom = static_cast<int>(problem.xs * share.end / joiners);
        const std::int64_t row = std::int64_t{problem.ys} * parts;
        for (std::int64_t chunk = 1; chunk < plan.chunks; ++chunk) {
            for (std::int64_t k = top * row; k < bottom * row; ++k) partials[k] += partials[(chunk * pitch) + k];
        }
        for (int i = top; i < bottom; ++i) finish_row<parts>(problem, writer, i, 0, problem.ys, partials + (i * row));
    });
}

template void multiply_tiles<float>(CpuContext&, const DotProblem&, const HostWriter&, Instructions);
template void multiply_tiles<double>(CpuContext&, const DotProblem&, const HostWriter&, Instructions);
template void multiply_tiles<std::complex<float>>(CpuContext&, const DotProblem&, const HostWriter&, Instructions);
template void multiply_tiles<std::complex<double>>(CpuContext&, const DotProblem&, const HostWriter&, Instructions);

}  // namespace sumac::detail
