// The fixture of the tests that run on every rank of MPI_COMM_WORLD.
//
// They use EXPECT, never ASSERT: a rank that left a test early would leave the others waiting.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include <sumac/mpi.hpp>

#include "support/backends.hpp"

enum class Transport : std::uint8_t { mpi, threads, staged, nccl };

inline Transport chosen_transport = Transport::mpi;

/// Over that transport, if it serves the back end, and otherwise over MPI.
std::shared_ptr<sumac::Communicator> communicator_for(bool on_gpu, MPI_Comm comm);

template <class Where>
class OnRanks : public WithReducer<Where> {
public:
    using Backend = typename Where::Backend;

    OnRanks() {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    }

    [[nodiscard]] sumac::Reducer<Backend> global(sumac::Accuracy accuracy = {}, MPI_Comm comm = MPI_COMM_WORLD,
                                                 std::chrono::seconds deadline = std::chrono::seconds{60}) const {
        return sumac::Reducer{this->backend,
                              {.accuracy = accuracy,
                               .completion = Where::completion,
                               .communicator = communicator_for(this->on_gpu, comm),
                               .deadline = deadline,
                               .exchange_alone = true}};
    }

    /// Where the share of rank `r` starts, among `n` things. The shares are uneven, and rank 1's is empty if it can be.
    [[nodiscard]] std::int64_t start(std::int64_t n, int r) const {
        const std::int64_t step = r == 2 && ranks > 2 ? 1 : r;
        return n * step * step / (std::int64_t{ranks} * ranks);
    }

    [[nodiscard]] std::int64_t first(std::int64_t n) const { return start(n, rank); }
    [[nodiscard]] std::int64_t count(std::int64_t n) const { return start(n, rank + 1) - first(n); }

    /// This rank's share of `whole`, which is cut only at multiples of `unit`.
    template <class T>
    [[nodiscard]] sumac::Buffer<T> mine(const std::vector<T>& whole, std::int64_t unit = 1) const {
        const std::int64_t n = std::ssize(whole) / unit;
        return {this->backend, std::span{whole}.subspan(first(n) * unit, count(n) * unit)};
    }

    /// 1 + 2 + ... over the ranks, which is the sum of `rank + 1`.
    [[nodiscard]] int triangle() const { return ranks * (ranks + 1) / 2; }
    [[nodiscard]] bool is_last() const { return rank == ranks - 1; }

    /// Whether every rank has the same bits.
    static bool all_have(double value) {
        std::uint64_t extremes[] = {bits(value), ~bits(value)};
        MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD);
        return extremes[0] == ~extremes[1];
    }

    int rank = 0;
    int ranks = 0;
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SUMAC_RANK_SUITE(name, places) \
    template <class Where>             \
    using name = OnRanks<Where>;       \
    TYPED_TEST_SUITE(name, places)
// NOLINTEND(bugprone-macro-parentheses)
