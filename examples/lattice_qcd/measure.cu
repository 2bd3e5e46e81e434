// Measures the link trace and the Polyakov loop as functors, beside the plaquette.
#include "lattice_qcd/measure.hpp"

#include <cstdint>

#include <sumac/sumac.hpp>

#include "common/halo.hpp"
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
    Matrix* lines;  // null on a whole lattice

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

template <sumac::Backend B>
Observables measure(sumac::Reducer<B>& reducer, const Links& links, program::Ranks& ranks) {
    const Lattice& lattice = links.lattice;
    const auto plaquettes = sum_plaquettes(reducer, links);
    sumac::Future<double> traces;
    sumac::Future<std::complex<double>> loops;
    sumac::Buffer<Matrix> lines{reducer.backend(), lattice.is_split() ? lattice.slice_sites() : 0};
    const auto pass_lines = [&](int to, int from) {
        auto* const reals = reinterpret_cast<double*>(lines.data());
        program::Halo{reducer, ranks, false}.pass(reals, to, reals, from,
                                                  lines.size() * (sizeof(Matrix) / sizeof(double)));
    };
    const PolyakovLoop loop{links, lattice.own_slices(), lattice.earlier_slices != 0,
                            lattice.is_split() ? lines.data() : nullptr};
    sumac::with_accuracy(reducer.options().accuracy, [&](auto accuracy) {
        constexpr sumac::Accuracy chosen = decltype(accuracy)::value;
        traces = sumac::reduce(reducer, lattice.own_sites(), sumac::Sum<double, chosen>{}, LinkTraces{links});
        if (loop.continues) pass_lines(program::Ranks::nobody, ranks.rank() - 1);
        const bool ends_here = lattice.later_slices == 0;
        if (!ends_here) {
            sumac::for_each(reducer, lattice.slice_sites(), loop);
            pass_lines(ranks.rank() + 1, program::Ranks::nobody);
        }
        loops = sumac::reduce(reducer, ends_here ? lattice.slice_sites() : 0,
                              sumac::Sum<std::complex<double>, chosen>{}, loop);
    });
    while (!(plaquettes.ready() && traces.ready() && loops.ready())) {
        // A solver would do its own work here.
    }

    const auto [spatial, temporal] = plaquettes.get();
    const double unit_traces = static_cast<double>(colours) * lattice.whole_sites();
    return {.plaquette = (spatial + temporal) / (6 * unit_traces),
            .plaquette_spatial = spatial / (3 * unit_traces),
            .plaquette_temporal = temporal / (3 * unit_traces),
            .link_trace = traces.get() / (dimensions * unit_traces),
            .polyakov = loops.get() / (static_cast<double>(colours) * lattice.slice_sites())};
}

template Observables measure(sumac::Reducer<sumac::Cpu>&, const Links&, program::Ranks&);
#ifdef SUMAC_WITH_CUDA
template Observables measure(sumac::Reducer<sumac::Cuda>&, const Links&, program::Ranks&);
#endif

}  // namespace qcd
