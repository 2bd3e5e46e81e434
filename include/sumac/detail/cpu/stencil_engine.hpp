// Sweeps a stencil on the CPU, as a functor whose indices are the swept sites, row after row.
#pragma once

#include <algorithm>
#include <cstdint>

#include <sumac/detail/cpu/engine.hpp>
#include <sumac/detail/ops/window.hpp>

namespace sumac::detail {

template <class AnyStencil>
struct StencilSites {
    static constexpr int last = AnyStencil::rank - 1;

    AnyStencil stencil;

    static void refuse_if(const BadOffset& bad) {
        if (bad.happened()) throw InvalidArgument{"stencil", BadOffset::message(bad.figure())};
    }

    [[nodiscard]] Site<AnyStencil::rank> site_of(std::int64_t index) const {
        Site<AnyStencil::rank> site{};
        for (int k = last; k > 0; --k) {
            site[k] = stencil.axes[k].first + static_cast<int>(index % stencil.axes[k].count);
            index /= stencil.axes[k].count;
        }
        site[0] = stencil.axes[0].first + static_cast<int>(index);
        return site;
    }

    /// How many sites along the row, from `site` on, have their whole window within the grid.
    [[nodiscard]] int interior_from(const Site<AnyStencil::rank>& site) const {
        const auto room = [&](int k) { return stencil.axes[k].extent - AnyStencil::radius - site[k]; };
        for (int k = 0; k <= last; ++k) {
            if (site[k] < AnyStencil::radius || room(k) <= 0) return 0;
        }
        return room(last);
    }

    /// Out of line, since the engine inlines all else for each instruction set, and few sites come this way.
    [[gnu::noinline]] auto operator()(std::int64_t index) const {
        const Site<AnyStencil::rank> site = site_of(index);
        typename AnyStencil::Out value;
        BadOffset bad;
        auto term = stencil(stencil.window_at(site, false, bad), value);
        refuse_if(bad);
        *stencil.output_at(site) = value;
        return term;
    }
};

template <class AnyStencil>
inline constexpr bool has_own_rounds<StencilSites<AnyStencil>> = true;

template <class AnyStencil, class Take>
void run_round(const StencilSites<AnyStencil>& sites, std::int64_t begin, const Take& take) {
    for (int done = 0; done < lane_count;) {
        const Site<AnyStencil::rank> first = sites.site_of(begin + done);
        const int length = std::min(sites.interior_from(first), lane_count - done);
        if (length == 0) {
            take(done, sites(begin + done));
            ++done;
            continue;
        }
        // The compiler cannot know that the output is apart from the input.
        typename AnyStencil::Out written[lane_count];
        BadOffset bad;
        for (int i = 0; i < length; ++i) {
            Site<AnyStencil::rank> site = first;
            site[AnyStencil::rank - 1] += i;
            take(done + i, sites.stencil(sites.stencil.window_at(site, true, bad), written[i]));
        }
        sites.refuse_if(bad);
        std::copy_n(written, length, sites.stencil.output_at(first));
        done += length;
    }
}

template <class Op, class AnyStencil>
FutureHandle reduce_stencil(CpuContext& context, const char* call, const Op& op, const AnyStencil& stencil,
                            const Delivery& delivery) {
    return reduce_indices(context, call, stencil.sites(), op, StencilSites<AnyStencil>{stencil}, delivery);
}

template <class AnyStencil>
void sweep_stencil(CpuContext& context, const char* call, const AnyStencil& stencil, bool /*fallible*/ = false) {
    for_each_index(context, call, stencil.sites(), StencilSites<AnyStencil>{stencil});
}

}  // namespace sumac::detail
