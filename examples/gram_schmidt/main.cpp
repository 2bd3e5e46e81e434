// The program: orthonormalises nearly parallel vectors, and prints how far from orthonormal they come out.
#include <algorithm>
#include <cstdio>
#include <vector>

#include "common/program.hpp"
#include "common/random.hpp"
#include "gram_schmidt/orthonormalise.hpp"

namespace {

constexpr const char* usage =
    "usage: gram_schmidt [options]\n"
    "Orthonormalises seeded vectors that differ by one part in 10^9, and prints the largest element of Q'Q - 1.\n\n"
    "  --vectors K                      how many, up to 1024; the default is 32\n"
    "  --size N                         the length of each, from K to 2^30; the default is 100000\n";

template <sumac::Backend B>
void report(sumac::Reducer<B>& reducer, std::int64_t vectors, std::int64_t size) {
    std::vector<sumac::Buffer<double>> basis;
    basis.reserve(vectors);
    for (std::int64_t k = 0; k < vectors; ++k) basis.emplace_back(reducer.backend(), size);
    std::vector<double> values(size);
    for (std::int64_t k = 0; k < vectors; ++k) {
        for (std::int64_t i = 0; i < size; ++i)
            values[i] = program::uniform(0, i) + (1e-9 * program::uniform(k + 1, i));
        basis[k].copy_from(values);
    }
    gram_schmidt::orthonormalise(reducer, std::span{basis});

    auto errors = sumac::gram(reducer, basis, sumac::Accuracy::exact).get();
    for (std::int64_t k = 0; k < vectors; ++k) errors(k, k) -= 1;
    const auto [least, most] = std::ranges::minmax(errors);
    std::printf("backend %s\nloss_of_orthogonality %.17g\n", program::backend_name<B>, std::max(most, -least));
}

void run(int argc, char** argv) {
    std::int64_t vectors = 32;
    std::int64_t size = 100'000;
    const auto line = program::parse(
        argc, argv,
        {program::integer_flag("vectors", 1, 1024, vectors), program::integer_flag("size", 1, 1 << 30, size)});
    if (line.help) {
        std::printf("%s%s", usage, program::shared_flags_help);
    } else if (!line.operands.empty()) {
        throw program::UsageError{"'" + line.operands.front() + "' is not an option"};
    } else if (size < vectors) {
        throw program::UsageError{"--size must be at least the number of vectors, " + std::to_string(vectors)};
    } else {
        program::with_reducer(line, [&](auto& reducer) { report(reducer, vectors, size); });
    }
}

}  // namespace

int main(int argc, char** argv) {
    return program::run("gram_schmidt", [&] { run(argc, argv); });
}
