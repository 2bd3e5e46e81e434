// The update of many vectors by many.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <sumac/block_dot.hpp>

#include "algorithms/block/lists.hpp"
#include "algorithms/elements.hpp"
#include "algorithms/factors.hpp"
#include "algorithms/vectors.hpp"
#include "base/default_modes.hpp"

namespace sumac::detail {

template <class T>
struct BlockUpdate {
    Addresses vectors;
    InlineArray<T, 64> a;
    int xs;
    int ys;
    std::int64_t first;  // the launch takes the elements from here up to `end`
    std::int64_t end;
    T* held;  // null, or where the new ys wait until all the xs have been read
};

/// An index takes `Run` consecutive elements, of `Tile` ys at a time. A CPU's vectors lie along the run.
template <class T, int Run, int Tile>
struct UpdateRun : BlockUpdate<T> {
    SUMAC_HOST_DEVICE void operator()(std::int64_t index) const {
        const std::int64_t begin = this->first + (index * Run);
        const int length = Run == 1 || this->end - begin >= Run ? Run : static_cast<int>(this->end - begin);
        const auto y = [&](int j) {
            return const_cast<T*>(static_cast<const T*>(this->vectors.data()[this->xs + j])) + begin;
        };
        const auto waiting = [&](int j) { return this->held + (j * (this->end - this->first)) + (index * Run); };
        for (int left = 0; left < this->ys; left += Tile) {
            const int columns = Tile == 1 || this->ys - left >= Tile ? Tile : this->ys - left;
            T sums[Tile][Run];
            each(columns, length, [&](int j, int e) { sums[j][e] = y(left + j)[e]; });
            add_xs(sums, begin, left, columns, length);
            each(columns, length,
                 [&](int j, int e) { (this->held != nullptr ? waiting(left + j) : y(left + j))[e] = sums[j][e]; });
        }
        for (int j = 0; j < this->ys && this->held != nullptr; ++j) {
            for (int e = 0; e < length; ++e) y(j)[e] = waiting(j)[e];
        }
    }

private:
    /// The bounds of the outer loop are constant, so that a GPU keeps the sums in registers.
    template <class Body>
    SUMAC_HOST_DEVICE static void each(int columns, int length, const Body& body) {
        for (int j = 0; j < Tile; ++j) {
            for (int e = 0; e < length && j < columns; ++e) body(j, e);
        }
    }

    SUMAC_HOST_DEVICE void add_xs(T (&sums)[Tile][Run], std::int64_t begin, int left, int columns, int length) const {
#ifdef __CUDA_ARCH__
#pragma unroll(Tile == 1 ? 8 : 4)
#endif
        for (int i = 0; i < this->xs; ++i) {
            const T* const x = static_cast<const T*>(this->vectors.data()[i]) + begin;
            const T* const factors = this->a.data() + (i * this->ys) + left;
            for (int j = 0; j < Tile; ++j) {
                if (j >= columns) continue;
                const T factor = factors[j];
                for (int e = 0; e < length; ++e) sums[j][e] = times_plus(factor, x[e], sums[j][e]);
            }
        }
    }
};

template <class T, int Run, int Tile>
inline constexpr std::int64_t granule_of<UpdateRun<T, Run, Tile>> = 8;

/// Copies resident coefficients, in the precision of `U`.
template <class U>
struct RoundFactors {
    Factor first;
    Element<U>* rounded;

    SUMAC_HOST_DEVICE void operator()(std::int64_t i) const {
        Factor factor = first;
        factor.numerator += i * first.numerator_parts;
        rounded[i] = read_as<U>(factor);
    }
};

/// Runs a checked call on vectors of `n` elements of `U`. The coefficients are `a`, or those from a `resident` one on.
/// `shared` says that some y is among the xs.
template <class U, class Context>
void update_block(Context& context, const char* call, std::span<const Parts<double>> a, const Factor* resident,
                  const ListView& xs, const ListView& ys, std::int64_t n, bool shared) {
    using T = Element<U>;
    constexpr int run = std::same_as<Context, CudaContext> ? 1 : 128;
    constexpr int tile = 8;
    constexpr std::int64_t most_held_bytes = std::int64_t{1} << 25;

    std::vector<T> factors(a.size());
    std::ranges::transform(a, factors.begin(), [](Parts<double> each) { return read_as<U>({each}); });
    const std::int64_t pairs = xs.count() * ys.count();
    const std::vector<const void*> addresses = addresses_of(xs, ys);
    const bool holds = shared && ys.count() > tile;
    const std::int64_t strip = holds ? std::min<std::int64_t>(n, most_held_bytes / (ys.count() * sizeof(T))) : n;

    BlockUpdate<T> update{};
    std::byte* copy = nullptr;
    const std::size_t address_bytes = addresses.size() * sizeof(void*);
    if (holds || resident != nullptr || !Addresses::fits(addresses) || !update.a.fits(factors)) {
        std::vector<std::byte> both(address_bytes + (factors.size() * sizeof(T)));
        std::ranges::copy(std::as_bytes(std::span{factors}),
                          std::ranges::copy(std::as_bytes(std::span{addresses}), both.begin()).out);
        const std::int64_t spare = (resident != nullptr ? pairs : 0) + (holds ? strip * ys.count() : 0);
        copy = context.workspace(call, both, spare * sizeof(T));
    }
    T* const stored_factors = copy != nullptr ? reinterpret_cast<T*>(copy + address_bytes) : nullptr;
    if (holds) update.held = stored_factors + pairs;
    update.vectors.take(addresses, copy);
    update.a.take(factors, stored_factors);
    if (resident != nullptr) {
        for_each_index(context, call, pairs, RoundFactors<U>{*resident, stored_factors});
        update.a.in_memory = stored_factors;
    }
    update.xs = static_cast<int>(xs.count());
    update.ys = static_cast<int>(ys.count());
    for (; update.first < n; update.first = update.end) {
        update.end = std::min(update.first + strip, n);
        const std::int64_t runs = pieces_of(update.end - update.first, run);
        if constexpr (std::same_as<Context, CudaContext>) {
            if (update.ys == 1) {
                for_each_index(context, call, runs, UpdateRun<T, run, 1>{update});
                continue;
            }
        }
        for_each_index(context, call, runs, UpdateRun<T, run, tile>{update});
    }
}

/// The coefficients are `a`, or the `size` from a `resident` one on.
void block_update(const Call& call, std::span<const Parts<double>> a, const Factor* resident, std::int64_t size,
                  const ListView& xs, const ListView& ys) {
    require_type(call.name, xs.name, xs.type, scalar_types);
    require_coefficients(size, std::nullopt, xs, ys);
    run_call(call.context, call.name, [&] {
        const DefaultModes modes;
        const bool complex = resident != nullptr
                                 ? resident->may_be_complex()
                                 : std::ranges::any_of(a, [](Parts<double> each) { return each.imag != 0; });
        if (complex && real_types.contains(xs.type))
            throw InvalidArgument{call.name, "a is complex; it must be real here"};
        if (resident != nullptr) {
            call.context.require_readable(call.name, {"a", resident->numerator, size,
                                                      resident->numerator_parts * sizeof(double), alignof(double)});
        }
        require_lists(call, xs, ys);
        const bool shared = require_outputs_apart(call.name, xs, ys);
        if (size == 0) return;
        with_parts_unless(complex, call, xs.vectors[0], [&]<class U>(Tag<U>, std::int64_t n) {
            with_backend(call,
                         [&](auto& context) { update_block<U>(context, call.name, a, resident, xs, ys, n, shared); });
        });
    });
}

void entry::block_axpy(const Call& call, std::span<const Parts<double>> a, const ListView& xs, const ListView& ys) {
    block_update(call, a, nullptr, std::ssize(a), xs, ys);
}

void entry::block_axpy_resident(const Call& call, const Factor& first, std::int64_t size, const ListView& xs,
                                const ListView& ys) {
    block_update(call, {}, &first, size, xs, ys);
}

}  // namespace sumac::detail
