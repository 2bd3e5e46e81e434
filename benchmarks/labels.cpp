// The GPU's cases for labeling. They are timed by CUDA events, as the published kernels were.
#include <array>
#include <memory>

#include "benchmarks/workbench.hpp"
#include "label/patterns.hpp"

namespace {

using namespace sumac;
using cuda::std::mdspan;

template <class Call>
double seconds_by_events(Cuda backend, const Call& call) {
    std::array<cudaEvent_t, 2> events{};
    for (cudaEvent_t& event : events) cudaEventCreate(&event);
    cudaEventRecord(events[0], backend.stream);
    const auto future = call();
    cudaEventRecord(events[1], backend.stream);
    cudaEventSynchronize(events[1]);
    future.get();
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, events[0], events[1]) == cudaSuccess);
    for (cudaEvent_t event : events) cudaEventDestroy(event);
    return milliseconds / 1e3;
}

/// One lattice. The GPU's results are checked against the CPU's.
template <std::size_t Rank>
class Subject : public std::enable_shared_from_this<Subject<Rank>> {
public:
    Subject(Workbench& bench, const std::string& name, cuda::std::array<std::int64_t, Rank> extents, Bytes values)
        : bench_{bench},
          case_{bench.make_case("label_" + name, 20 * std::ssize(values), [] { return 0; })},
          extents_{extents},
          values_{std::move(values)},
          sites_{bench.backend, values_} {
        case_.tolerance = 0;
        case_.calls = std::min(case_.calls, 31);
    }

    void add(const std::string& contender, const LabelOptions<Rank>& how) {
        const auto self = this->shared_from_this();
        const auto call = [self, how] { return self->label_on_gpu(how); };
        const auto value = [self, call] {
            const Census census = call().get();
            return digest(census, sum(self->bench_.reducer, self->labels(), self->sites_.size()).get());
        };
        const auto expected = [self, how] {
            Reducer cpu{Cpu{}};
            std::vector<std::int32_t> labels(self->values_.size());
            const Census census = label(cpu, self->view(self->values_.data()), self->view(labels.data()), how).get();
            return digest(census, sum(cpu, labels).get());
        };
        case_.add_timed(
            contender, [self, call] { return seconds_by_events(self->bench_.backend, call); }, value, once(expected));
    }

    void add_faces() { add("sumac_faces", {.numbering = Numbering::sparse}); }

    void add_faces_and_full() {
        add_faces();
        add("sumac_full", {.connectivity = Connectivity::full, .numbering = Numbering::sparse});
    }

    /// The results stay on the device. Their totals are checked against serial loops over the set sites.
    void add_measures() {
        const auto self = this->shared_from_this();
        const std::int64_t count = label_on_gpu({}).get().count;
        const auto labels_kept = std::make_shared<Buffer<std::int32_t>>(bench_.backend, sites_.size());
        label(bench_.reducer, view(sites_.data()), view(labels_kept->data())).get();
        const auto shapes = std::make_shared<Buffer<ClusterShape<Rank>>>(bench_.backend, count);
        const auto sums = std::make_shared<Buffer<double>>(bench_.backend, count);
        const auto find_shapes = [=] {
            return cluster_shapes(self->bench_.reducer, self->view(labels_kept->data()), count, Into{*shapes});
        };
        const auto find_sums = [=] {
            return cluster_sums(self->bench_.reducer, self->view(labels_kept->data()), count,
                                self->view(self->bench_.x.data()), Into{*sums});
        };
        const auto sizes = [=] {
            find_shapes().get();
            double total = 0;
            for (const auto& shape : shapes->to_vector()) total += shape.size;
            return total;
        };
        const auto total = [=] {
            find_sums().get();
            return sum(self->bench_.reducer, *sums).get();
        };
        const auto serial = [self] {
            long double set = 0;
            for (std::size_t i = 0; i < self->values_.size(); ++i) set += self->values_[i] * narrow_x(i);
            return static_cast<double>(set);
        };
        case_.add_timed(
            "cluster_shapes", [=] { return seconds_by_events(self->bench_.backend, find_shapes); }, once(sizes),
            once([self] { return std::ranges::count(self->values_, 1); }));
        Case rounded = case_;
        rounded.tolerance = 1e-9;
        rounded.add_timed(
            "cluster_sums", [=] { return seconds_by_events(self->bench_.backend, find_sums); }, total, once(serial));
    }

private:
    static double digest(const Census& census, std::uint64_t sum_of_labels) {
        std::uint64_t mixed = sum_of_labels;
        for (const std::int64_t figure :
             {census.count, census.set_sites, census.sum_size_squared, static_cast<std::int64_t>(census.wraps[0])}) {
            mixed = program::splitmix64(mixed) + figure;
        }
        return static_cast<double>(program::splitmix64(mixed));
    }

    template <class T>
    auto view(T* data) const {
        return mdspan{data, extents_};
    }

    [[nodiscard]] std::int32_t* labels() const { return reinterpret_cast<std::int32_t*>(bench_.spare.data()); }

    Future<Census> label_on_gpu(const LabelOptions<Rank>& how) {
        return label(bench_.reducer, view(sites_.data()), view(labels()), how);
    }

    Workbench& bench_;
    Case case_;
    cuda::std::array<std::int64_t, Rank> extents_;
    Bytes values_;
    Buffer<std::uint8_t> sites_;
};

template <class... Extents>
auto subject(Workbench& bench, const std::string& name, Bytes values, Extents... extents) {
    constexpr std::size_t rank = sizeof...(Extents);
    return std::make_shared<Subject<rank>>(bench, name, cuda::std::array<std::int64_t, rank>{extents...},
                                           std::move(values));
}

}  // namespace

void add_label_cases(Workbench& bench) {
    const auto square = [&](const std::string& name, std::int64_t side, double p) {
        return subject(bench, name, generated(side * side, p), side, side);
    };
    square("2048_p10", 2048, 0.1)->add_faces();
    square("2048_p60", 2048, 0.6)->add_faces_and_full();
    square("8192_p10", 8192, 0.1)->add_faces_and_full();
    square("8192_p90", 8192, 0.9)->add_faces();
    const auto coarse = [](std::int64_t row, std::int64_t column) {
        return is_drawn((row / 16 * 512) + (column / 16), 0.5);
    };
    subject(bench, "8192_coarse", drawn_by(8192, 8192, coarse), 8192, 8192)->add_faces_and_full();
    subject(bench, "tall_p60", generated(6'400'000, 0.6), 100'000, 64)->add_faces_and_full();
    subject(bench, "512cubed", generated(1 << 27, 0.3116), 512, 512, 512)->add_faces_and_full();

    const auto critical = square("8192_p60", 8192, 0.6);
    critical->add_faces_and_full();
    critical->add("sumac_faces_canonical", {});
    critical->add("sumac_same_value", {.join = Join::same_value});
    critical->add("sumac_sizes", {.sizes = true});
    critical->add("sumac_wraps", {.periodic = true, .sizes = true, .percolation = true});
    critical->add_measures();
    Bytes bonds(1 << 26);
    for (std::size_t i = 0; i < bonds.size(); ++i) bonds[i] = program::splitmix64(i) >> 62U;
    subject(bench, "8192_bonds", bonds, 8192, 8192)->add("sumac_canonical", {.join = Join::bonds, .periodic = true});
    square("8191_p60", 8191, 0.6)->add_faces();

    square("4096_p60", 4096, 0.6)->add_faces();
    subject(bench, "4096_spiral", spiral(4096), 4096, 4096)->add_faces();
    subject(bench, "4096_comb", comb(4096), 4096, 4096)->add_faces();
    subject(bench, "4096_serpentine", serpentine(4096, false), 4096, 4096)->add_faces();
    subject(bench, "4096_upright_serpentine", serpentine(4096, true), 4096, 4096)->add_faces();
}
