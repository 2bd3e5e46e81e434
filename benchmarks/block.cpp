// The GPU's cases for block dots. Sumac gets a list of spans, and cuBLAS the matrix that they make up.
#include <complex>
#include <memory>
#include <span>
#include <vector>

#include "benchmarks/workbench.hpp"

namespace {

using namespace sumac;

/// `xs` vectors of `n` elements at the start of the bench's x, and `ys` more behind them or, if those do not fit, in y.
template <class T>
struct Block {
    Workbench* bench;
    int xs;
    int ys;
    std::int64_t n;
    std::int64_t reals = Complex<T> ? 2 * n : n;
    bool in_one = (xs + ys) * reals <= longest;
    const double* x = bench->x.data();
    const double* y = in_one ? x + (xs * reals) : bench->y.data();
    std::vector<std::span<const T>> left = list(x, xs);
    std::vector<std::span<const T>> right = list(y, ys);

    [[nodiscard]] std::int64_t bytes() const { return (xs + ys) * reals * 8; }

    /// The value of a call: the real parts of a diagonal of dots that takes in every vector.
    template <class Dot>
    [[nodiscard]] double diagonal(const Dot& dot) const {
        double total = 0;
        for (int k = 0; k < std::max(xs, ys); ++k) total += dot(k % xs, k % ys);
        return total;
    }

    [[nodiscard]] double serial() const {
        return diagonal([&](int i, int j) {
            const Source second = in_one ? narrow_x.from((xs + j) * reals) : narrow_y.from(j * reals);
            return serial_dot(reals, narrow_x.from(i * reals), second);
        });
    }

    [[nodiscard]] double with_sumac(Accuracy accuracy) const {
        const auto dots = block_dot(bench->reducer, left, right, accuracy).get();
        return diagonal([&](int i, int j) { return std::real(dots(i, j)); });
    }

    /// The same call on copies that each have an allocation of their own.
    [[nodiscard]] Block separated(std::vector<Buffer<T>>& copies) const {
        Block apart = *this;
        for (auto* vectors : {&apart.left, &apart.right}) {
            for (auto& vector : *vectors) {
                copy(bench->reducer, vector, copies.emplace_back(bench->backend, n));
                vector = copies.back();
            }
        }
        return apart;
    }

    [[nodiscard]] double with_cublas(bool mapped) const {
        const double* const dots = bench->peers.cublas_block_dot(x, xs, y, ys, static_cast<int>(n), mapped);
        return diagonal([&](int i, int j) { return dots[(i * ys) + j]; });
    }

private:
    [[nodiscard]] std::vector<std::span<const T>> list(const double* first, int count) const {
        std::vector<std::span<const T>> vectors;
        vectors.reserve(count);
        for (int k = 0; k < count; ++k) vectors.emplace_back(reinterpret_cast<const T*>(first + (k * reals)), n);
        return vectors;
    }
};

template <class T>
void add_block(Workbench& bench, int xs, int ys, std::int64_t n, const std::string& size, bool each_accuracy = false) {
    const Block<T> block{&bench, xs, ys, n};
    const std::string name = "block_dot_" + std::to_string(xs) + 'x' + std::to_string(ys) + '_' + size;
    const Case dots = bench.make_case(name, block.bytes(), [block] { return block.serial(); });
    if (each_accuracy) {
        dots.add_each_accuracy([block](Accuracy accuracy) { return block.with_sumac(accuracy); });
    } else {
        dots.add("sumac", [block] { return block.with_sumac(Accuracy::double_precision); });
    }
    if (block.in_one) bench.add_read(dots, block.x, block.bytes());
    if constexpr (Real<T>) {
        dots.add("cublas", [block] { return block.with_cublas(false); });
        if (n >= 1 << 20) return;
        dots.add("cublas_mapped", [block] { return block.with_cublas(true); });
        const auto copies = std::make_shared<std::vector<Buffer<T>>>();
        dots.add("sumac_separate",
                 [apart = block.separated(*copies), copies] { return apart.with_sumac(Accuracy::double_precision); });
    }
}

}  // namespace

void add_block_cases(Workbench& bench) {
    for (const auto& [xs, ys] : {std::pair{1, 8}, {8, 8}, {32, 32}}) add_block<double>(bench, xs, ys, 1 << 16, "2p16");
    for (const auto& [xs, ys] : {std::pair{1, 8}, {1, 32}, {4, 4}, {16, 16}, {32, 32}, {64, 64}}) {
        add_block<double>(bench, xs, ys, 1 << 22, "2p22", ys == 8 || xs >= 16);
    }
    for (const int side : {8, 16, 32}) add_block<std::complex<double>>(bench, side, side, 12 << 16, "L16", true);
}
