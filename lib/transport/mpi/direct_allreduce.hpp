// An allreduce among a few ranks, in which each sends its message straight to all the others.
//
// That is one step, where a tree takes several. And since a message may be shorter than its receive, the zeros that pad
// a call's first collective need not travel.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include <mpi.h>

#include <sumac/communicator.hpp>

#include "transport/mpi/check.hpp"

namespace sumac::mpi {

class DirectAllreduce {
public:
    static constexpr int most_ranks = 8;

    /// Messages between two ranks do not overtake each other, so one tag serves all that are in flight.
    void start(const Allreduce& allreduce, MPI_Comm comm, int rank, int ranks) {
        const auto words = static_cast<int>(allreduce.words.size());
        int sent = words;
        while (sent > 0 && allreduce.words[sent - 1] == 0) --sent;
        rank_ = rank;
        ranks_ = ranks;
        all_.resize(allreduce.words.size() * ranks);
        requests_.fill(MPI_REQUEST_NULL);
        for (int step = 1; step < ranks; ++step) {
            const int other = (rank + step) % ranks;
            check("MPI_Isend",
                  MPI_Isend(allreduce.words.data(), sent, MPI_UINT64_T, other, 0, comm, &requests_[ranks + other]));
        }
        for (int other = 0; other < ranks; ++other) {
            if (other != rank)
                check("MPI_Irecv", MPI_Irecv(of(other).data(), words, MPI_UINT64_T, other, 0, comm, &requests_[other]));
        }
        std::ranges::copy(allreduce.words, of(rank).begin());
    }

    /// Once all have come, it joins them in the order of the ranks.
    bool test(const Allreduce& allreduce) {
        std::array<MPI_Status, std::size_t{2} * most_ranks> statuses;
        int ended = 0;
        check("MPI_Testall", MPI_Testall(2 * ranks_, requests_.data(), &ended, statuses.data()));
        if (ended == 0) return false;
        for (int other = 0; other < ranks_; ++other) {
            auto received = static_cast<int>(allreduce.words.size());
            if (other != rank_) check("MPI_Get_count", MPI_Get_count(&statuses[other], MPI_UINT64_T, &received));
            std::ranges::fill(of(other).subspan(received), 0);
            if (other == 0) {
                std::ranges::copy(of(other), allreduce.words.begin());
            } else {
                allreduce.join(allreduce.closure, std::as_bytes(of(other)).data(),
                               std::as_writable_bytes(allreduce.words).data());
            }
        }
        return true;
    }

private:
    std::span<std::uint64_t> of(int rank) {
        const std::size_t words = all_.size() / ranks_;
        return std::span{all_}.subspan(rank * words, words);
    }

    int rank_ = 0;
    int ranks_ = 1;
    std::vector<std::uint64_t> all_;
    std::array<MPI_Request, std::size_t{2} * most_ranks> requests_{};  // the receives, and then the sends
};

}  // namespace sumac::mpi
