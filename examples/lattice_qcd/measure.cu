// Measures the link trace and the Polyakov loop as functors, beside the plaquette.
#include "lattice_qcd/measure.hpp"

#include <cstdint>

#include <sumac/sumac.hpp>

#include "lattice_qcd/plaquette.hpp"

namespace qcd {
namespace {

struct LinkTraces {
    Links links;

    SUMAC_HOST_DEVICE double operator()(std::int64_t site) const {
        double sum = 0;
        for (int axis = 0; axis < dimensions; ++axis) sum += trace(links(static_cast<int>(site), axis)).real;
        return sum;
    }
};

struct PolyakovLoop {
    Links links;

    SUMAC_HOST_DEVICE sumac::Parts<double> operator()(std::int64_t in_slice) const {
        const int stride = links.lattice.slice_sites();
        const auto start = static_cast<int>(in_slice);
        Matrix line = links(start, time_axis);
        for (int t = 1; t < links.lattice.extent[time_axis]; ++t) line = line * links(start + (t * stride), time_axis);
        const Complex loop = trace(line);
        return {loop.real, loop.imag};
    }
};

}  // namespace

template <sumac::Backend B>
Observables measure(sumac::Reducer<B>& reducer, const Links& links) {
    const Lattice& lattice = links.lattice;
    const auto plaquettes = sum_plaquettes(reducer, links);
    sumac::Future<double> traces;
    sumac::Future<std::complex<double>> loops;
    sumac::with_accuracy(reducer.options().accuracy, [&](auto accuracy) {
        constexpr sumac::Accuracy chosen = decltype(accuracy)::value;
        traces = sumac::reduce(reducer, lattice.sites(), sumac::Sum<double, chosen>{}, LinkTraces{links});
        loops = sumac::reduce(reducer, lattice.slice_sites(), sumac::Sum<std::complex<double>, chosen>{},
                              PolyakovLoop{links});
    });
    while (!(plaquettes.ready() && traces.ready() && loops.ready())) {
        // A solver would do its own work here.
    }

    const auto [spatial, temporal] = plaquettes.get();
    const double unit_traces = static_cast<double>(colours) * lattice.sites();
    return {.plaquette = (spatial + temporal) / (6 * unit_traces),
            .plaquette_spatial = spatial / (3 * unit_traces),
            .plaquette_temporal = temporal / (3 * unit_traces),
            .link_trace = traces.get() / (dimensions * unit_traces),
            .polyakov = loops.get() / (static_cast<double>(colours) * lattice.slice_sites())};
}

template Observables measure(sumac::Reducer<sumac::Cpu>&, const Links&);
template Observables measure(sumac::Reducer<sumac::Cuda>&, const Links&);

}  // namespace qcd
