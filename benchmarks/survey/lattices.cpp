// The families `label` and `clusters`: lattices of 2 to 4 axes, each from 1 up, alone or in a batch of up to 2^16.
//
// Sites are bytes, set with a density from 0.05 to 0.95, singly or in blobs. Values are 1, 2 or 3, and each bond is
// drawn as a site would be. `clusters` measures their labels, or 2 to 8 phases that take turns from site to site.
#include <algorithm>
#include <memory>
#include <numeric>
#include <vector>

#include <sumac/clusters.hpp>

#include "benchmarks/survey/serial_sum.hpp"
#include "reference/flood_fill.hpp"
#ifdef SUMAC_WITH_CUDA
#include "benchmarks/survey/floor.hpp"
#endif

namespace {

using namespace sumac;

class Batch {
public:
    std::int64_t lattices;
    reference::Rules rules;

    Batch(Draws& draws, std::int64_t sites)
        : lattices{draws.below(2) == 0 ? 1 : draws.log_uniform(1, std::min<std::int64_t>(sites, 1 << 16))},
          rules{std::vector<std::int64_t>(2 + draws.below(3)), static_cast<Join>(draws.below(3))},
          percent_{5 + draws.below(91)},
          blob_{draws.below(4) == 0 ? draws.log_uniform(2, 32) : 1},
          seed_{static_cast<std::uint64_t>(draws.below(INT32_MAX)) << 32U} {
        rules.full = rules.join != Join::bonds && draws.below(2) == 0;
        // The cuts divide the logarithm of the size at random.
        std::vector<double> cuts{0, 1};
        for (std::size_t k = 1; k < rules.extents.size(); ++k)
            cuts.push_back(static_cast<double>(draws.below(1000)) / 1000);
        std::ranges::sort(cuts);
        for (std::size_t k = 0; k < rules.extents.size(); ++k) {
            const double extent =
                std::pow(static_cast<double>(sites) / static_cast<double>(lattices), cuts[k + 1] - cuts[k]);
            rules.extents[k] = draws.mostly_odd(static_cast<std::int64_t>(extent));
        }
    }

    [[nodiscard]] std::int64_t sites() const { return lattices * rules.sites(); }

    [[nodiscard]] std::string shape() const {
        std::string words = std::to_string(lattices) + "of";
        for (const std::int64_t extent : rules.extents) words += std::to_string(extent) + 'x';
        words.pop_back();
        return words;
    }

    [[nodiscard]] std::string contents() const {
        const char* const join = std::array{"nonzero", "values", "bonds"}[static_cast<int>(rules.join)];
        return join + std::string{rules.full ? "_full_p" : "_p"} + std::to_string(percent_) + "_blob" +
               std::to_string(blob_);
    }

    [[nodiscard]] std::vector<std::uint8_t> draw_sites() const {
        std::vector<std::uint8_t> values(sites());
        const std::int64_t width = rules.extents.back();
#pragma omp parallel for
        for (std::int64_t row = 0; row < sites() / width; ++row) {
            std::uint64_t key = seed_ + (row * width / rules.sites());
            for (const std::int64_t x : rules.coordinates(row * width)) key = program::splitmix64(key) + (x / blob_);
            for (std::int64_t x = 0; x < width; ++x)
                values[(row * width) + x] = value_from(program::splitmix64(key + (x / blob_)));
        }
        return values;
    }

    /// Calls `body(view, rank)`, where `view(data)` is the grid of the batch.
    template <class Body>
    void with_views(const Body& body) const {
        const auto in = [&]<std::size_t Rank>(std::integral_constant<std::size_t, Rank> rank) {
            cuda::std::array<std::int64_t, Rank + 1> extents{lattices};
            std::ranges::copy(rules.extents, extents.begin() + 1);
            body([extents](auto* data) { return cuda::std::mdspan{data, extents}; }, rank);
        };
        if (rules.extents.size() == 2) return in(std::integral_constant<std::size_t, 2>{});
        rules.extents.size() == 3 ? in(std::integral_constant<std::size_t, 3>{})
                                  : in(std::integral_constant<std::size_t, 4>{});
    }

    template <class B>
    void label(Reducer<B>& reducer, const std::uint8_t* from, std::int32_t* to, Census* censuses) const {
        const Connectivity connectivity = rules.full ? Connectivity::full : Connectivity::faces;
        with_views([&](auto view, auto /*rank*/) {
            label_batch(reducer, view(from), view(to), {rules.join, connectivity}, Into{censuses, lattices}).get();
        });
    }

private:
    [[nodiscard]] std::uint8_t value_from(std::uint64_t draw) const {
        const auto is_set = [&](unsigned k) {
            return static_cast<std::int64_t>((draw >> (12 * k) & 4095U) * 100) < percent_ * 4096;
        };
        if (rules.join != Join::bonds) return is_set(0) ? 1 + ((draw >> 48U) % 3) : 0;
        return int{is_set(0)} + (2 * int{is_set(1)}) + (4 * int{is_set(2)}) + (8 * int{is_set(3)});
    }

    std::int64_t percent_;
    std::int64_t blob_;
    std::uint64_t seed_;
};

/// Its buffers are made when it first runs.
template <class B>
struct Labeling {
    Reducer<B>& reducer;
    Batch batch;
    Buffer<std::uint8_t> sites{};
    Buffer<std::int32_t> labels{};
    Buffer<Census> censuses{};

    void prepare() {
        if (sites.size() != 0) return;
        sites = {reducer.backend(), batch.draw_sites()};
        labels = {reducer.backend(), batch.sites()};
        censuses = {reducer.backend(), batch.lattices};
    }

    void run() {
        prepare();
        batch.label(reducer, sites.data(), labels.data(), censuses.data());
    }

    /// The flood fill checks the last lattice unless that is large, and the CPU back end all of them.
    bool is_right() {
        run();
        const std::vector<std::uint8_t> values = sites.to_vector();
        const std::vector<std::int32_t> found = labels.to_vector();
        std::vector<std::int32_t> expected(batch.sites());
        std::vector<Census> counts(batch.lattices);
        Reducer cpu{Cpu{}};
        batch.label(cpu, values.data(), expected.data(), counts.data());
        if (const std::int64_t last = batch.sites() - batch.rules.sites(); batch.rules.sites() <= 1 << 18)
            std::ranges::copy(reference::FloodFill{batch.rules, values.data() + last}.labels, expected.begin() + last);
        return found == expected && counts == censuses.to_vector();
    }
};

/// `T` is the field's type, or `void` for the shapes.
template <class T, class B>
struct Measuring {
    using Part = RealOf<std::conditional_t<std::is_void_v<T>, double, T>>;
    static constexpr int parts = std::is_void_v<T> ? 0 : 1 + int{Complex<T>};

    Survey& survey;
    Labeling<B> of;
    int phases;
    std::vector<std::int64_t> counts{};
    std::int64_t count = 0;

    void prepare() {
        if (!counts.empty()) return;
        if (phases == 0) {
            of.run();
            for (const Census& census : of.censuses.to_vector()) counts.push_back(census.count);
            of.sites = {};
        } else {
            std::vector<std::int32_t> labels(of.batch.sites());
            for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = 1 + static_cast<int>(i % phases);
            of.labels = {of.reducer.backend(), labels};
            counts.assign(of.batch.lattices, phases);
        }
        count = std::reduce(counts.begin(), counts.end());
    }

    [[nodiscard]] std::int64_t doubles_each() const {
        return parts != 0 ? parts : 1 + (2 * std::ssize(of.batch.rules.extents));
    }
    [[nodiscard]] double* results() const {
        return survey.normal_values<double>(Survey::Pool::outputs, (count * doubles_each()) + 2);
    }
    [[nodiscard]] std::int64_t input_bytes() const { return of.batch.sites() * (4 + (parts * sizeof(Part))); }

    /// There is room for the floor to read the labels' bytes too.
    [[nodiscard]] const Part* field() const {
        return survey.normal_values<Part>(Survey::Pool::inputs, (input_bytes() / sizeof(Part)) + 4);
    }

    void run() {
        prepare();
        of.batch.with_views([&](auto view, [[maybe_unused]] auto rank) {
            if constexpr (std::is_void_v<T>) {
                cluster_shapes_batch(of.reducer, view(of.labels.data()), counts,
                                     Into{reinterpret_cast<ClusterShape<rank>*>(results()), count})
                    .get();
            } else {
                cluster_sums_batch(of.reducer, view(of.labels.data()), counts,
                                   view(reinterpret_cast<const T*>(field())),
                                   Into{reinterpret_cast<Wide<T>*>(results()), count})
                    .get();
            }
        });
    }

    /// It checks about 100 clusters: their sums, or their centroids along the last axis.
    bool is_right() {
        prepare();
        static_cast<void>(field());
        const Part* const values = parts == 0 ? nullptr : survey.inputs_on_host<Part>();
        const std::vector<std::int32_t> labels = of.labels.to_vector();
        const auto step = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count / 100)));
        SampledSums check;
        for (std::int64_t cluster = 0; cluster < count; cluster += step) {
            for (int part = 0; part < std::max(parts, 1); ++part)
                check.add((cluster * doubles_each()) + (parts == 0 ? doubles_each() - 1 : part));
        }
        std::vector<std::pair<double, double>> moments(check.places.size());
        for (std::int64_t i = 0, first = 0, lattice = 0; lattice < of.batch.lattices; first += counts[lattice++]) {
            for (const std::int64_t end = i + of.batch.rules.sites(); i < end; ++i) {
                const std::int64_t cluster = first + labels[i] - 1;
                if (labels[i] == 0 || (cluster & (step - 1)) != 0) continue;
                for (int part = 0; part < parts; ++part)
                    check.truths[(cluster / step * parts) + part].add(values[(i * parts) + part]);
                if (parts != 0) continue;
                moments[cluster / step].first += static_cast<double>(i % of.batch.rules.extents.back());
                ++moments[cluster / step].second;
            }
        }
        for (std::size_t k = moments.size(); parts == 0 && k-- > 0;) {
            if (moments[k].second != 0) {
                check.truths[k].add(moments[k].first / moments[k].second);
            } else {
                check.places.erase(check.places.begin() + k);
                check.truths.erase(check.truths.begin() + k);
            }
        }
        return check.passes(survey, results(), true, [&] { run(); });
    }
};

template <class T, class B>
void add_measuring(Survey& survey, Reducer<B>& reducer, const Batch& batch, int phases, const std::string& what) {
    const auto data = std::make_shared<Measuring<T, B>>(Measuring<T, B>{survey, {reducer, batch}, phases});
    const std::string name = survey.name_of("clusters_", what, '_', batch.shape(), '_',
                                            phases == 0 ? batch.contents() : std::to_string(phases) + "phases");
    data->prepare();
    const std::int64_t written = data->count * data->doubles_each() * 8;
    const std::int64_t bytes = data->input_bytes() + written;
    survey.add(name, bytes,
               {"sumac", [data] { data->run(); }, [data] { return data->is_right(); }, renewal_of(reducer)}, 4);
#ifdef SUMAC_WITH_CUDA
    const auto floor = [data, written, &survey] {
        survey.floor().move(data->field(), data->input_bytes(), data->results(), written);
    };
    if (survey.on_gpu()) survey.add(name, bytes, {"floor", floor, {}});
#endif
}

}  // namespace

void add_label_cases(Survey& survey) {
    survey.with_reducer([&]<class B>(Reducer<B>& reducer) {
        survey.for_each_shape([&](Draws& draws, std::int64_t sites) {
            const auto data = std::make_shared<Labeling<B>>(Labeling<B>{reducer, {draws, sites}});
            const std::string name = survey.name_of("label_", data->batch.shape(), '_', data->batch.contents());
            const std::int64_t written = (4 * data->batch.sites()) + (data->batch.lattices * sizeof(Census));
            const std::int64_t bytes = data->batch.sites() + written;
            survey.add(name, bytes,
                       {"sumac", [data] { data->run(); }, [data] { return data->is_right(); }, renewal_of(reducer)}, 6);
#ifdef SUMAC_WITH_CUDA
            const auto floor = [=, &survey] {
                const std::int64_t read = data->batch.sites();
                survey.floor().move(survey.normal_values<float>(Survey::Pool::inputs, (read / 4) + 4), read,
                                    survey.normal_values<float>(Survey::Pool::outputs, (written / 4) + 4), written);
            };
            if (survey.on_gpu()) survey.add(name, bytes, {"floor", floor, {}});
#endif
        });
    });
}

void add_cluster_cases(Survey& survey) {
    survey.with_reducer([&](auto& reducer) {
        survey.for_each_shape([&](Draws& draws, std::int64_t sites) {
            const Batch batch{draws, sites};
            const int phases = draws.below(4) == 0 ? 2 + static_cast<int>(draws.below(7)) : 0;
            if (draws.below(2) == 0) return add_measuring<void>(survey, reducer, batch, phases, "shapes");
            draws.with_scalar(
                [&]<class T>(T, const char* type) { add_measuring<T>(survey, reducer, batch, phases, type); });
        });
    });
}
