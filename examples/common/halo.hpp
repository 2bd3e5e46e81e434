// Swaps the faces of a rank's slab with its two neighbours, by way of the host.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

#ifdef SUMAC_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

#include <sumac/reducer.hpp>

#include "common/ranks.hpp"

namespace program {

#ifdef SUMAC_WITH_CUDA
/// Copies between the host and the GPU in the stream's order, and waits.
inline void copy_now(sumac::Cuda backend, void* to, const void* from, std::size_t bytes) {
    cudaError_t status = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, backend.stream);
    if (status == cudaSuccess) status = cudaStreamSynchronize(backend.stream);
    if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}
#endif

/// Arrays in the back end's memory.
struct Faces {
    const double* to_previous;
    const double* to_next;
    double* from_previous;
    double* from_next;
};

/// Unless it is `periodic`, the first rank has no previous one and the last no next, and those faces are left alone.
template <sumac::Backend B>
class Halo {
public:
    Halo(sumac::Reducer<B>& reducer, Ranks& ranks, bool periodic)
        : reducer_{&reducer}, ranks_{&ranks}, previous_{neighbour(-1, periodic)}, next_{neighbour(1, periodic)} {}

    /// Each face is `count` doubles. It follows the earlier work on the reducer's stream, and the later follows it.
    void exchange(const Faces& faces, std::int64_t count) {
        pass(faces.to_next, next_, faces.from_previous, previous_, count);
        pass(faces.to_previous, previous_, faces.from_next, next_, count);
    }

    /// One half of that, between any ranks.
    void pass(const double* out, int to, double* in, int from, std::int64_t count) {
        // The other ranks may be waiting for a sum of this one's before they come here.
        reducer_->flush();
        const std::size_t bytes = count * sizeof(double);
        if constexpr (std::same_as<B, sumac::Cuda>) {
            outgoing_.resize(bytes);
            incoming_.resize(bytes);
            if (to != Ranks::nobody) copy_now(reducer_->backend(), outgoing_.data(), out, bytes);
            ranks_->pass(outgoing_, to, incoming_, from);
            if (from != Ranks::nobody) copy_now(reducer_->backend(), in, incoming_.data(), bytes);
        } else {
            ranks_->pass({reinterpret_cast<const std::byte*>(out), to == Ranks::nobody ? 0 : bytes}, to,
                         {reinterpret_cast<std::byte*>(in), from == Ranks::nobody ? 0 : bytes}, from);
        }
    }

private:
    [[nodiscard]] int neighbour(int step, bool periodic) const {
        const int rank = ranks_->rank() + step;
        if (periodic) return (rank + ranks_->count()) % ranks_->count();
        return rank >= 0 && rank < ranks_->count() ? rank : Ranks::nobody;
    }

    sumac::Reducer<B>* reducer_;
    Ranks* ranks_;
    int previous_;
    int next_;
    std::vector<std::byte> outgoing_;
    std::vector<std::byte> incoming_;
};

}  // namespace program
