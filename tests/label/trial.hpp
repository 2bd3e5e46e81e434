// Puts lattices of a run-time shape on a back end, labels them, and compares with the flood fill.
#pragma once

#include <cstdint>
#include <map>
#include <ostream>
#include <vector>

#include <sumac/label.hpp>

#include "label/patterns.hpp"
#include "reference/flood_fill.hpp"
#include "support/backends.hpp"

namespace sumac {

// NOLINTNEXTLINE(readability-identifier-naming)
inline void PrintTo(const Census& census, std::ostream* out) {
    *out << "count " << census.count << ", set " << census.set_sites << ", largest " << census.largest << ", squares "
         << census.sum_size_squared << ", spans and wraps ";
    for (int k = 0; k < 4; ++k)
        *out << static_cast<int>(census.spans[k]) << '/' << static_cast<int>(census.wraps[k]) << ' ';
}

}  // namespace sumac

/// A batch whose rows and slices each have `padding` elements after them, and as many ahead of the first.
template <class T, std::size_t Rank>
class Padded {
public:
    static constexpr T filler = static_cast<T>(0x5a5a'5a5a);

    template <class B>
    Padded(B backend, std::int64_t lattices, const reference::Rules& rules, int padding,
           const std::vector<T>& values = {})
        : padding_{padding} {
        std::int64_t stride = 1;
        for (std::size_t k = Rank + 1; k-- > 0;) {
            extents_[k] = k == 0 ? lattices : rules.extents[k - 1];
            strides_[k] = stride;
            stride = std::max<std::int64_t>((stride * extents_[k]) + padding, 1);
        }
        std::vector<T> stored(padding + stride, filler);
        for (std::size_t i = 0; i < values.size(); ++i) stored[place(i)] = values[i];
        memory_ = sumac::Buffer<T>{backend, stored};
        sites_ = lattices * rules.sites();
    }

    auto batch() { return view<0>(); }
    auto first() { return view<1>(); }

    /// The elements, once it has checked that the padding is untouched.
    [[nodiscard]] std::vector<T> values() const {
        std::vector<T> stored = memory_.to_vector();
        std::vector<T> dense(sites_);
        for (std::int64_t i = 0; i < sites_; ++i) dense[i] = std::exchange(stored[place(i)], filler);
        EXPECT_EQ(std::ranges::count(stored, filler), std::ssize(stored)) << "the padding was written";
        return dense;
    }

private:
    [[nodiscard]] std::int64_t place(std::int64_t i) const {
        if (padding_ == 0) return i;
        std::int64_t offset = padding_;
        for (std::size_t k = Rank + 1; k-- > 0; i /= extents_[k]) offset += i % extents_[k] * strides_[k];
        return offset;
    }

    template <std::size_t From>
    auto view() {
        using Extents = cuda::std::dextents<std::int64_t, Rank + 1 - From>;
        cuda::std::array<std::int64_t, Rank + 1 - From> extents{};
        auto strides = extents;
        std::copy(extents_.begin() + From, extents_.end(), extents.begin());
        std::copy(strides_.begin() + From, strides_.end(), strides.begin());
        return cuda::std::mdspan<T, Extents, cuda::std::layout_stride>{memory_.data() + padding_,
                                                                       {Extents{extents}, strides}};
    }

    int padding_;
    std::int64_t sites_;
    std::array<std::int64_t, Rank + 1> extents_{};
    std::array<std::int64_t, Rank + 1> strides_{};
    sumac::Buffer<T> memory_;
};

struct Labeled {
    std::vector<std::int32_t> labels;
    std::vector<sumac::Census> censuses;
};

struct Trial {
    reference::Rules rules;
    std::int64_t lattices = 1;
    int padding = 0;
    sumac::Numbering numbering = sumac::Numbering::consecutive;
    bool sizes = true;
    bool percolation = true;

    template <std::size_t Rank>
    [[nodiscard]] sumac::LabelOptions<Rank> options() const {
        sumac::LabelOptions<Rank> how{
            .join = rules.join,
            .connectivity = rules.full ? sumac::Connectivity::full : sumac::Connectivity::faces,
            .numbering = numbering,
            .sizes = sizes,
            .percolation = percolation};
        std::copy_n(rules.periodic.begin(), Rank, how.periodic.along.begin());
        if (!rules.structure.empty()) std::ranges::copy(rules.structure, how.structure.emplace().cells.begin());
        return how;
    }

    template <class B, class T>
    Labeled run(sumac::Reducer<B>& reducer, const std::vector<T>& values) const {
        if (rules.extents.size() == 1) return run_in<1>(reducer, values);
        if (rules.extents.size() == 2) return run_in<2>(reducer, values);
        return rules.extents.size() == 3 ? run_in<3>(reducer, values) : run_in<4>(reducer, values);
    }

    template <class T>
    [[nodiscard]] Labeled expected(const std::vector<T>& values) const {
        Labeled all;
        for (std::int64_t lattice = 0; lattice < lattices; ++lattice) {
            reference::FloodFill fill{rules, values.data() + (lattice * rules.sites())};
            if (!sizes) fill.census.largest = fill.census.sum_size_squared = -1;
            if (!percolation) {
                fill.census.spans.fill(sumac::Answer::not_asked);
                fill.census.wraps.fill(sumac::Answer::not_asked);
            }
            all.labels.insert(all.labels.end(), fill.labels.begin(), fill.labels.end());
            all.censuses.push_back(fill.census);
        }
        return all;
    }

    /// Returns the censuses.
    template <class B, class T>
    std::vector<sumac::Census> check(sumac::Reducer<B>& reducer, const std::vector<T>& values) const {
        Labeled found = run(reducer, values);
        const Labeled truth = expected(values);
        if (numbering == sumac::Numbering::sparse) close_gaps(found.labels);
        const auto wrong = std::ranges::mismatch(found.labels, truth.labels).in1 - found.labels.begin();
        EXPECT_EQ(wrong, std::ssize(truth.labels))
            << "is the first wrong site, in " << testing::PrintToString(rules.extents);
        EXPECT_EQ(found.censuses, truth.censuses) << testing::PrintToString(rules.extents);
        return found.censuses;
    }

private:
    template <std::size_t Rank, class B, class T>
    Labeled run_in(sumac::Reducer<B>& reducer, const std::vector<T>& values) const {
        Padded<T, Rank> sites{reducer.backend(), lattices, rules, padding, values};
        Padded<std::int32_t, Rank> labels{reducer.backend(), lattices, rules, padding};
        std::vector<sumac::Census> censuses =
            lattices == 1 ? std::vector{sumac::label(reducer, sites.first(), labels.first(), options<Rank>()).get()}
                          : sumac::label_batch(reducer, sites.batch(), labels.batch(), options<Rank>()).get();
        return {labels.values(), censuses};
    }

    /// Replaces each positive label by its rank among those of its lattice.
    void close_gaps(std::vector<std::int32_t>& labels) const {
        for (auto first = labels.begin(); first != labels.end(); first += rules.sites()) {
            const std::span lattice{first, first + rules.sites()};
            std::map<std::int32_t, std::int32_t> ranks;
            for (const std::int32_t label : lattice) {
                if (label > 0) ranks[label];
            }
            for (std::int32_t rank = 0; auto& entry : ranks) entry.second = ++rank;
            for (std::int32_t& label : lattice) label = label > 0 ? ranks[label] : label;
        }
    }
};
