// Measures the link trace and the Polyakov loop as functors, beside the plaquette.
#include "lattice_qcd/measure.hpp"

#include <array>
#include <cstdint>
#include <span>

#include <sumac/sumac.hpp>

#include "common/exchange.hpp"
#include "lattice_qcd/plaquette.hpp"

namespace qcd {

struct LinkTraces {
    Links links;

    SUMAC_HOST_DEVICE double operator()(std::int64_t site) const {
        double sum = 0;
        for (int axis = 0; axis < dimensions; ++axis) sum += trace(links(static_cast<int>(site), axis)).real;
        return sum;
    }
};

/// The lines go from rank to rank, so that their links are multiplied in one order however time is split.
struct PolyakovLoop {
    Links links;
    int slices;
    bool continues;
    Matrix* lines;  // null unless time is split

    SUMAC_HOST_DEVICE sumac::Parts<double> operator()(std::int64_t in_slice) const {
        const int stride = links.lattice.slice_sites();
        const auto start = static_cast<int>(in_slice);
        Matrix line = links(start, time_axis);
        if (continues) line = lines[start] * line;
        for (int t = 1; t < slices; ++t) line = line * links(start + (t * stride), time_axis);
        if (lines != nullptr) lines[start] = line;
        const Complex loop = trace(line);
        return {loop.real, loop.imag};
    }
};

namespace {

/// `lines` has room for a time slice, if time is split.
template <sumac::Backend B>
Observables measure_with(sumac::Reducer<B>& reducer, const Links& links, const RankGrid& grid, std::span<Matrix> lines,
                         program::Exchange* exchange) {
    const Lattice& lattice = links.lattice;
    const auto plaquettes = sum_plaquettes(reducer, links);
    sumac::Future<double> traces;
    sumac::Future<std::complex<double>> loops;
    const auto pass_lines = [&](int to, int from) {
        exchange->run(std::array{program::shift(lines, to, lines, from)});
    };
    const PolyakovLoop loop{links, lattice.extent[time_axis], lattice.before[time_axis] != 0,
                            lines.empty() ? nullptr : lines.data()};
    sumac::with_accuracy(reducer.options().accuracy, [&](auto accuracy) {
        constexpr sumac::Accuracy chosen = decltype(accuracy)::value;
        traces = sumac::reduce(reducer, lattice.sites(), sumac::Sum<double, chosen>{}, LinkTraces{links});
        if (loop.continues) pass_lines(program::nobody, grid.neighbour(time_axis, Side::behind));
        const bool ends_here = lattice.after[time_axis] == 0;
        if (!ends_here) {
            sumac::for_each(reducer, lattice.slice_sites(), loop);
            pass_lines(grid.neighbour(time_axis, Side::ahead), program::nobody);
        }
        loops = sumac::reduce(reducer, ends_here ? lattice.slice_sites() : 0,
                              sumac::Sum<std::complex<double>, chosen>{}, loop);
    });
    while (!(plaquettes.ready() && traces.ready() && loops.ready())) {
        // A solver would do its own work here.
    }

    const auto [spatial, temporal] = plaquettes.get();
    const double unit_traces = static_cast<double>(colours) * lattice.whole().sites();
    return {.plaquette = (spatial + temporal) / (6 * unit_traces),
            .plaquette_spatial = spatial / (3 * unit_traces),
            .plaquette_temporal = temporal / (3 * unit_traces),
            .link_trace = traces.get() / (dimensions * unit_traces),
            .polyakov = loops.get() / (static_cast<double>(colours) * lattice.whole().slice_sites())};
}

}  // namespace

template <sumac::Backend B>
Observables measure(sumac::Reducer<B>& reducer, const Links& links, const RankGrid& grid) {
    const bool passes_lines = links.lattice.is_split(time_axis);
    sumac::Buffer<Matrix> lines{reducer.backend(), passes_lines ? links.lattice.slice_sites() : 0};
    const auto exchange = passes_lines ? program::make_exchange(reducer.backend(), grid.ranks()) : nullptr;
    return grid.ranks().guard([&] { return measure_with(reducer, links, grid, lines, exchange.get()); });
}

template Observables measure(sumac::Reducer<sumac::Cpu>&, const Links&, const RankGrid&);
#ifdef SUMAC_WITH_CUDA
template Observables measure(sumac::Reducer<sumac::Cuda>&, const Links&, const RankGrid&);
#endif

}  // namespace qcd
