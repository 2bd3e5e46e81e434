// The exact sums of a field over each cluster, and the stages that bracket them. Those decide nearly all.
#pragma once

#include <cmath>
#include <cstdint>

#include <sumac/detail/ops/terms.hpp>

#include "algorithms/clusters/arcs.hpp"
#include "algorithms/many/bracket.hpp"
#include "algorithms/many/cells.hpp"

namespace sumac::detail {

/// What a bracket has beside its head. It starts as zeros. An undecided cluster's first one then holds its list.
union SumCells {
    struct Losses {
        double tail;
        double radius;
    };

    struct List {
        std::uint32_t length;
        std::uint32_t last;  // 1 more than the index of its last site
        std::uint32_t slot;  // of the cluster's superaccumulators, if it is too long
    };

    Losses losses;
    List list;
};

/// A cluster has a sum for each part of the field. With `moments` it has one of the weights, and then one for each axis
/// of the weights times the coordinates.
struct FieldSums {
    FieldReader field;
    Arcs arcs;
    bool moments;
    std::uint32_t parts;
    std::uint32_t count;

    /// Both go part by part. Once the brackets are rounded the heads are the results, or NaN in an undecided cluster.
    double* heads;
    SumCells* cells;

    [[nodiscard]] SUMAC_HOST_DEVICE std::size_t number_of(Measure::Key key) const {
        return (std::size_t{key.part} * count) + key.cluster;
    }
    [[nodiscard]] SUMAC_HOST_DEVICE bool is_undecided(std::uint32_t cluster) const { return is_nan(heads[cluster]); }
    [[nodiscard]] SUMAC_HOST_DEVICE SumCells::List& list_of(std::uint32_t cluster) const { return cells[cluster].list; }

    [[nodiscard]] SUMAC_HOST_DEVICE DoubleDouble exact_term(Measure::Key key, const SiteCursor& at) const {
        if (!moments) return {field.real(at.element, key.part)};
        const int axis = static_cast<int>(key.part) - 1;
        return field.times(at.element, axis < 0 ? 1 : arcs.unrolled(key.cluster, axis, at.along(axis)));
    }
};

template <bool Moments>
struct GatherBrackets : Measure, FieldSums {
    using Total = Bracket;

    [[nodiscard]] SUMAC_HOST_DEVICE auto term(Key key, const SiteCursor& at) const {
        if constexpr (Moments) {
            return exact_term(key, at);
        } else {
            return field.real(at.element, key.part);
        }
    }

    template <class Term>
    SUMAC_HOST_DEVICE static void add(Key /*key*/, Bracket& sum, const Term& x) {
        feed(sum, x);
    }

    SUMAC_HOST_DEVICE static void merge(Key /*key*/, Bracket& sum, const Bracket& other) { sum.merge(other); }

    SUMAC_HOST_DEVICE void flush(Key key, const Bracket& sum) const {
        const auto add_to_cell = [](double& cell, double x) {
            return x == 0 ? 0 : loss_of(add_atomically(cell, x), x);
        };
        SumCells& shared = cells[number_of(key)];
        const Estimate own = sum.estimate();
        const double lost = add_to_cell(heads[number_of(key)], own.head);
        const double radius =
            own.radius + ::fabs(loss_of(own.tail, lost)) + ::fabs(add_to_cell(shared.losses.tail, own.tail + lost));
        if (radius != 0) add_atomically(shared.losses.radius, radius);
    }
};

struct RoundBrackets : FieldSums {
    ClusterStatus* status;

    SUMAC_HOST_DEVICE void operator()(std::int64_t index) const {
        const auto cluster = static_cast<std::uint32_t>(index);
        bool decided = true;
        for (std::uint32_t part = 0; part < parts; ++part) {
            double& head = heads[number_of({cluster, part})];
            const SumCells::Losses losses = cells[number_of({cluster, part})].losses;
            const Outcome outcome = round_cells(head, losses.tail, losses.radius);
            if (outcome.bits != detail::bit_cast<std::uint64_t>(head)) head = detail::bit_cast<double>(outcome.bits);
            decided = decided && outcome.state == Outcome::decided;
        }
        if (decided) return;
        heads[cluster] = infinite_sum(true, true);
        cells[cluster].list = {};
        raise_if_below(status->undecided, 1);
    }
};

}  // namespace sumac::detail
