// The classic ways to sweep a nine-point stencil on a GPU, none of which reduces.
#pragma once

#include <sumac/backend.hpp>
#include <sumac/nine_point.hpp>

enum class Scheme : std::uint8_t { thread_per_point, grid_stride, shared_rows, points_per_thread };

struct NamedScheme {
    Scheme scheme;
    const char* name;
};

inline constexpr NamedScheme classic_schemes[] = {{Scheme::thread_per_point, "thread_per_point"},
                                                  {Scheme::grid_stride, "grid_stride"},
                                                  {Scheme::shared_rows, "shared_rows"},
                                                  {Scheme::points_per_thread, "points_per_thread"}};

/// Both grids have `height` rows of `width`, which start `pitch` apart. Their edges are left untouched.
template <class T>
struct ClassicSweep {
    sumac::NinePoint<T> weights;
    const T* in;
    T* out;
    int height;
    int width;
    int pitch;

    void queue(sumac::Cuda backend, Scheme scheme) const;
};
