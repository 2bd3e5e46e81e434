// A caller's functor on windows of each rank and radius.
#include <sumac/sumac.hpp>

#include "reference/stencil.hpp"
#include "support/errors.hpp"
#include "support/vectors.hpp"

namespace {

using namespace sumac;

SUMAC_SUITE(Stencils, BothBackends);
SUMAC_SUITE(StencilsLarge, BothBackends);

SUMAC_HOST_DEVICE std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
    return (hash + value + 1) * 0x9e37'79b9'7f4a'7c15U;
}

/// Hashes the site's indices and then its whole window, so that any value out of place shows.
template <class In, class Out, int Rank, int Radius>
struct HashWindow {
    static constexpr int side = (2 * Radius) + 1;
    static constexpr int cells = side * side * (Rank > 2 ? side : 1) * (Rank > 3 ? side : 1);

    SUMAC_HOST_DEVICE std::uint64_t operator()(const Window<In, Rank, Radius>& in, Out& out) const {
        std::uint64_t hash = 0;
        for (int axis = 0; axis < Rank; ++axis) hash = mixed(hash, in.index(axis));
        SUMAC_ROLLED
        for (int cell = 0; cell < cells; ++cell) {
            const auto offset = [&](int step) { return (cell / step % side) - Radius; };
            if constexpr (Rank == 2) {
                hash = mixed(hash, in(offset(side), offset(1)));
            } else if constexpr (Rank == 3) {
                hash = mixed(hash, in(offset(side * side), offset(side), offset(1)));
            } else {
                hash = mixed(hash, in(offset(side * side * side), offset(side * side), offset(side), offset(1)));
            }
        }
        out = static_cast<Out>(hash >> 20U);
        return hash;
    }
};

template <int Radius, std::size_t Rank, class In>
std::uint64_t serial_hash(const reference::Layout<Rank>& layout, const In* data, const Boundaries<Rank>& boundaries,
                          const std::array<std::int64_t, Rank>& site) {
    std::uint64_t hash = 0;
    for (const std::int64_t index : site) hash = mixed(hash, index);
    reference::Layout<Rank> box{};
    box.extents.fill((2 * Radius) + 1);
    box.each_swept(Boundary::zero, 0, [&](std::array<std::int64_t, Rank> offsets) {
        for (std::int64_t& offset : offsets) offset -= Radius;
        hash = mixed(hash, layout.near(data, boundaries, site, offsets));
    });
    return hash;
}

/// Seeded shapes up to `longest` along each axis, with seeded padding and boundaries.
template <class In, class Out, int Rank, int Radius, class B>
void check_hashes(Reducer<B>& reducer, int trials, std::array<int, Rank> longest) {
    std::mt19937_64 engine{(10 * Rank) + Radius};
    for (int trial = 0; trial < trials; ++trial) {
        reference::Layout<Rank> from{};
        Boundaries<Rank> boundaries;
        for (int k = 0; k < Rank; ++k) {
            from.extents[k] = trial < 2 ? trial + 1 : longest[k] - static_cast<int>(engine() % longest[k]);
            boundaries.along[k] = trial < 2 ? Boundary::periodic : reference::boundary_kinds[((engine() % 7) + 1) / 3];
        }
        if (trial == 2) std::ranges::copy(longest, from.extents.begin());
        from.padding = trial % 3 == 0 ? 1 : -from.extents.back() & 3;
        const reference::Layout<Rank> to{from.extents, from.padding + (trial % 2 * 4)};
        Placed<In> in{reducer.backend(), from.size(), 1};
        Placed<Out> out{reducer.backend(), to.size(), 2};
        std::uint64_t total = 0;
        from.each_swept(boundaries, Radius, [&](const auto& site) {
            const std::uint64_t hash = serial_hash<Radius>(from, in.host().data(), boundaries, site);
            out.host()[to.place(site)] = static_cast<Out>(hash >> 20U);
            total += hash;
        });
        const auto found = stencil<Radius>(reducer, from.view(in.span().data()), to.view(out.span().data()), boundaries,
                                           Sum<std::uint64_t>{}, HashWindow<In, Out, Rank, Radius>{});
        ASSERT_EQ(found.get(), total) << "rank " << Rank << ", trial " << trial;
        ASSERT_TRUE(out.matches()) << "rank " << Rank << ", trial " << trial;
    }
}

TYPED_TEST(Stencils, AWindowOfRadius1SeesEachNeighbourInEachRank) {
    check_hashes<std::uint8_t, std::uint64_t, 2, 1>(this->reducer(), 30, {23, 70});
    check_hashes<std::uint64_t, std::uint32_t, 3, 1>(this->reducer(), 30, {7, 9, 21});
    check_hashes<std::uint64_t, std::uint64_t, 4, 1>(this->reducer(), 20, {5, 4, 5, 9});
}

TYPED_TEST(Stencils, AWindowOfRadius2SeesEachNeighbourInEachRank) {
    check_hashes<std::uint32_t, std::uint32_t, 2, 2>(this->reducer(), 30, {23, 70});
    check_hashes<std::uint16_t, std::uint8_t, 3, 2>(this->reducer(), 20, {7, 8, 13});
    check_hashes<std::uint64_t, std::uint64_t, 4, 2>(this->reducer(), 8, {5, 5, 5, 6});
}

/// One Jacobi step for Δu = f, which also counts its visits to each site.
struct Jacobi {
    const double* source;
    int* visits;
    std::int64_t strides[3];

    SUMAC_HOST_DEVICE auto operator()(const Window<double, 3, 1>& u, double& out) const {
        std::int64_t place = 0;
        double faces = 0;
        for (int axis = 0; axis < 3; ++axis) {
            place += u.index(axis) * strides[axis];
            faces += u.along(axis, -1) + u.along(axis, 1);
        }
        ++visits[place];
        out = (faces - source[place]) / 6;
        return Tuple{Product{out, u.centre()}, Indexed{out, place}};
    }
};

template <Accuracy A, class B>
void check_jacobi(Reducer<B>& reducer, reference::Layout<3> layout) {
    const Boundaries<3> boundaries{Boundary::periodic, Boundary::zero, Boundary::untouched};
    Placed<double> in{reducer.backend(), layout.size(), 1};
    Placed<double> out{reducer.backend(), layout.size(), 2};
    Placed<double> source{reducer.backend(), layout.size(), 3};
    Buffer<int> visits{reducer.backend(), layout.size()};
    std::vector<int> due(layout.size());
    TrueSum overlap;
    Indexed<double> peak{-infinity, -1};
    layout.each_swept(boundaries, 1, [&](const auto& site) {
        const auto at = [&](int z, int y, int x) { return layout.near(in.host().data(), boundaries, site, {z, y, x}); };
        const std::int64_t place = layout.place(site);
        const double faces = (at(-1, 0, 0) + at(1, 0, 0)) + (at(0, -1, 0) + at(0, 1, 0)) + (at(0, 0, -1) + at(0, 0, 1));
        const double value = out.host()[place] = (faces - source.host()[place]) / 6;
        due[place] = 1;
        overlap.add_product(value, at(0, 0, 0));
        if (value > peak.value) peak = {value, place};
    });
    const Jacobi step{source.span().data(), visits.data(), {layout.stride(0), layout.stride(1), 1}};
    const All op{Sum<double, A>{}, ArgMax<double>{}};
    Buffer<Tuple<double, Indexed<double>>> kept{reducer.backend(), 1};
    stencil<1>(reducer, layout.view(in.span().data()), layout.view(out.span().data()), boundaries, op, step, Into{kept})
        .get();
    expect_sum(overlap, A, get<0>(kept.to_vector()[0]));
    EXPECT_EQ(get<1>(kept.to_vector()[0]), peak);
    EXPECT_TRUE(out.matches());
    EXPECT_EQ(visits.to_vector(), due);
}

TYPED_TEST(Stencils, AFunctorIsCalledOnceForEachSiteWithAnyOperation) {
    check_jacobi<Accuracy::double_double>(this->reducer(), {{9, 11, 37}, 1});
    check_jacobi<Accuracy::exact>(this->reducer(), {{9, 11, 37}, 1});
    check_jacobi<Accuracy::exact>(this->reducer(), {{3, 2, 5}, 0});
}

TYPED_TEST(StencilsLarge, ManyTilesOfAThinCubeAreEachSweptOnce) {
    // On a GPU a block then takes several.
    const std::int64_t planes = this->on_gpu ? 2603 : 26;
    check_jacobi<Accuracy::exact>(this->reducer(), {{planes, 257, 6}, 0});
    check_jacobi<Accuracy::exact>(this->reducer(), {{planes, 1030, 3}, 0});
}

struct Vector3 {
    double x;
    double y;
    double z;
};

/// Adds the curl to what is there.
struct Curl {
    const float* old;

    SUMAC_HOST_DEVICE void operator()(const Window<Vector3, 2, 1>& v, float& out) const {
        out += static_cast<float>((v(0, 1).y - v(0, -1).y) - (v(1, 0).x - v(-1, 0).x)) / 2;
        out += old[(v.index(0) * 41) + v.index(1)];
    }
};

TYPED_TEST(Stencils, AFunctorWithNoResultMayTakeStructsAndReadItsOldOutput) {
    std::vector<Vector3> whirl;
    std::vector<float> expected;
    for (int y = 0; y < 6; ++y) {
        for (int x = 0; x < 41; ++x) {
            whirl.push_back({-3.0 * y, 4.0 * x, not_a_number});
            expected.push_back(x % 40 == 0 || y % 5 == 0 ? -1 : 6);
        }
    }
    const auto in = this->buffer(whirl);
    auto out = this->buffer(std::vector<float>(whirl.size(), -1));
    const cuda::std::mdspan from{in.data(), 6, 41};
    stencil<1>(this->reducer(), from, cuda::std::mdspan{out.data(), 6, 41}, {}, Curl{out.data()});
    EXPECT_EQ(out.to_vector(), expected);
    const cuda::std::mdspan inside{reinterpret_cast<float*>(const_cast<Vector3*>(in.data()) + 200), 6, 41};
    EXPECT_TRUE(throws<InvalidArgument>("out overlaps in",
                                        [&] { stencil<1>(this->reducer(), from, inside, {}, Curl{out.data()}); }));
}

}  // namespace
