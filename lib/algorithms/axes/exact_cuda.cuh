// The launch that sums a nest of loops in superaccumulators on the GPU.
#pragma once

#include <cstdint>

#include <sumac/detail/cuda/context.hpp>
#include <sumac/detail/cuda/table_engine.cuh>

#include "algorithms/axes/exact_table.hpp"
#include "algorithms/many/undecided.cuh"

namespace sumac::detail {

class ExactLaunch {
public:
    ExactLaunch(const CudaContext& context, const LoopNest& nest);

    /// The blocks that close the writer, and the launch's memory apart from the marks.
    [[nodiscard]] std::int64_t writers() const { return writers_; }
    [[nodiscard]] ScratchSizes scratch() const;

    /// With no marks in `undecided`, it takes all the results.
    void start(CudaContext& context, const char* call, const WideWriter& writer, const Undecided& undecided) const;

    struct Tiles {
        std::int64_t count;
        std::uint32_t columns;
        std::uint32_t blocks;  // for each
        std::uint32_t fan_in;
    };

private:
    ExactTable table_;
    Tiles tiles_{};
    std::int64_t writers_ = 0;
};

}  // namespace sumac::detail
