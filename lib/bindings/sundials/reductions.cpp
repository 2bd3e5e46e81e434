// The operations that return numbers, over all ranks or over this one.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <sumac/blas.hpp>
#include <sumac/block_dot.hpp>

#include "bindings/sundials/call.hpp"
#include "bindings/sundials/kernels.hpp"

namespace sumac::detail::nvector {
namespace {

enum class Over : std::uint8_t { all_ranks, this_rank };
using enum Over;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double big_real = std::numeric_limits<double>::max();  // SUNDIALS's least of nothing

constexpr const char* either(Over over, const char* global, const char* local) {
    return over == all_ranks ? global : local;
}

template <Backend B>
Reducer<B>& reducer_over(Over over, Reducer<B>& reducer, Call& call) {
    if (over == this_rank) return reducer.local();
    call.spread_failure();
    return reducer;
}

/// The value of `body(reducer, call)`. A rank that has failed still calls it, to tell the others.
template <class Body>
double one_result(Over over, const char* name, Arguments arguments, const Body& body) noexcept {
    Call call{name, arguments};
    double result = not_a_number;
    call.attempt([&](auto& reducer) { result = body(reducer_over(over, reducer, call), call); });
    return call.failed() ? not_a_number : result;
}

/// The same for a body that returns a range of `count` results.
template <class Body>
int many_results(Over over, const char* name, Arguments arguments, int count, double* results,
                 const Body& body) noexcept {
    Call call{name, arguments};
    call.attempt([&](auto& reducer) {
        auto& chosen = reducer_over(over, reducer, call);
        const GlobalScope scope{chosen.call(name)};
        require_within(name, "the number of results", count, 1, longest_list);
        const auto values = body(chosen, call);
        call.require_given("the array of results", results);
        std::ranges::copy(values, results);
    });
    if (call.failed() && results != nullptr) std::fill_n(results, count, not_a_number);
    return call.status();
}

/// Replaces each sum of weighted squares by the root of its quotient by `count`. Where squares have overflowed or
/// underflowed it sums them again at another scale, as all ranks then do.
template <Backend B>
void take_roots(Reducer<B>& reducer, const Call& call, std::span<const void* const> pairs, const double* mask,
                std::int64_t count, std::span<double> sums) {
    for (std::size_t k = 0; k < sums.size(); ++k) {
        double scale = 1;
        if (sums[k] < 0x1p-900 || std::isinf(sums[k])) {
            scale = sums[k] < 1 ? 0x1p600 : 0x1p-600;
            sums[k] = kernels::weighted_squares(reducer.call(call.name()), call.length(), pairs.subspan(2 * k, 2), mask,
                                                scale)[0];
        }
        if (sums[k] != 0) sums[k] = std::sqrt(sums[k] / static_cast<double>(count)) / scale;
    }
}

template <Over Ranks>
double dot_product(N_Vector x, N_Vector y) noexcept {
    return one_result(Ranks, either(Ranks, "N_VDotProd", "N_VDotProdLocal"), {{"x", x}, {"y", y}},
                      [&](auto& reducer, const Call& call) { return sumac::dot(reducer, call[x], call[y]).get(); });
}

template <Over Ranks>
double max_norm(N_Vector x) noexcept {
    return one_result(Ranks, either(Ranks, "N_VMaxNorm", "N_VMaxNormLocal"), {{"x", x}},
                      [&](auto& reducer, const Call& call) { return sumac::max_abs(reducer, call[x]).get(); });
}

template <Over Ranks>
double l1_norm(N_Vector x) noexcept {
    return one_result(Ranks, either(Ranks, "N_VL1Norm", "N_VL1NormLocal"), {{"x", x}},
                      [&](auto& reducer, const Call& call) { return sumac::norm1(reducer, call[x]).get(); });
}

template <Over Ranks>
double minimum(N_Vector x) noexcept {
    return one_result(Ranks, either(Ranks, "N_VMin", "N_VMinLocal"), {{"x", x}}, [&](auto& reducer, const Call& call) {
        const double least = sumac::min(reducer, call[x]).get();
        const bool is_empty = (Ranks == all_ranks ? call.group().global_length : call.group().local_length) == 0;
        return is_empty ? std::min(least, big_real) : least;
    });
}

template <Backend B>
double squares(Reducer<B>& reducer, const Call& call, N_Vector x, N_Vector w) {
    return sumac::weighted_norm_squared(reducer, call[x], call[w]).get();
}

template <Backend B>
double squares(Reducer<B>& reducer, const Call& call, N_Vector x, N_Vector w, N_Vector id) {
    return sumac::weighted_norm_squared(reducer, call[x], call[w], call[id]).get();
}

template <Backend B, class... Mask>
double weighted_root(Reducer<B>& reducer, const Call& call, std::int64_t count, N_Vector x, N_Vector w, Mask... id) {
    double sum = squares(reducer, call, x, w, id...);
    const void* const pair[] = {call[x].data(), call[w].data()};
    const double* const masks[] = {call[id].data()..., nullptr};
    take_roots(reducer, call, pair, masks[0], count, {&sum, 1});
    return sum;
}

double wrms_norm(N_Vector x, N_Vector w) noexcept {
    return one_result(all_ranks, "N_VWrmsNorm", {{"x", x}, {"w", w}}, [&](auto& reducer, const Call& call) {
        return weighted_root(reducer, call, call.group().global_length, x, w);
    });
}

double wrms_norm_mask(N_Vector x, N_Vector w, N_Vector id) noexcept {
    return one_result(all_ranks, "N_VWrmsNormMask", {{"x", x}, {"w", w}, {"id", id}},
                      [&](auto& reducer, const Call& call) {
                          return weighted_root(reducer, call, call.group().global_length, x, w, id);
                      });
}

double wl2_norm(N_Vector x, N_Vector w) noexcept {
    return one_result(all_ranks, "N_VWL2Norm", {{"x", x}, {"w", w}},
                      [&](auto& reducer, const Call& call) { return weighted_root(reducer, call, 1, x, w); });
}

double local_squares(N_Vector x, N_Vector w) noexcept {
    return one_result(this_rank, "N_VWSqrSumLocal", {{"x", x}, {"w", w}},
                      [&](auto& reducer, const Call& call) { return squares(reducer, call, x, w); });
}

double local_squares_mask(N_Vector x, N_Vector w, N_Vector id) noexcept {
    return one_result(this_rank, "N_VWSqrSumMaskLocal", {{"x", x}, {"w", w}, {"id", id}},
                      [&](auto& reducer, const Call& call) { return squares(reducer, call, x, w, id); });
}

double least_of(LeastTerm kind, Over over, const char* name, Arguments arguments, N_Vector x, N_Vector y,
                N_Vector z) noexcept {
    return one_result(over, name, arguments, [&](auto& reducer, const Call& call) {
        return kernels::least(reducer.call(call.name()), call.length(), kind, call[x].data(), call[y].data(),
                              call[z].data());
    });
}

template <Over Ranks>
int inverse_test(N_Vector x, N_Vector z) noexcept {
    const char* const name = either(Ranks, "N_VInvTest", "N_VInvTestLocal");
    return least_of(LeastTerm::invert, Ranks, name, {{"x", x}, written({"z", z})}, x, x, z) > 0 ? SUNTRUE : SUNFALSE;
}

template <Over Ranks>
int constraint_mask(N_Vector c, N_Vector x, N_Vector m) noexcept {
    const char* const name = either(Ranks, "N_VConstrMask", "N_VConstrMaskLocal");
    const double least = least_of(LeastTerm::constrain, Ranks, name, {{"c", c}, {"x", x}, written({"m", m})}, x, c, m);
    return least > 0 ? SUNTRUE : SUNFALSE;
}

template <Over Ranks>
double min_quotient(N_Vector over, N_Vector under) noexcept {
    const char* const name = either(Ranks, "N_VMinQuotient", "N_VMinQuotientLocal");
    return std::min(least_of(LeastTerm::divide, Ranks, name, {{"num", over}, {"denom", under}}, over, under, over),
                    big_real);
}

template <Over Ranks>
int dot_products(int count, N_Vector x, N_Vector* y, double* dots) noexcept {
    const Argument others{"Y", y, count};
    const auto body = [&](auto& reducer, const Call& call) {
        std::vector<PointerRange<double>> list;
        list.reserve(count);
        for (int j = 0; j < count; ++j) list.push_back(call[others.at(0, j)]);
        return sumac::block_dot(reducer, list, call[x]).get();
    };
    const char* const name = either(Ranks, "N_VDotProdMulti", "N_VDotProdMultiLocal");
    return many_results(Ranks, name, {{"x", x}, others}, count, dots, body);
}

/// Each sum becomes a vector of one element on each rank, whose dot with ones is the total.
int sum_over_ranks(int count, N_Vector x, double* sums) noexcept {
    const auto body = [&](auto& reducer, Call& call) {
        std::vector<double> totals(count, not_a_number);
        if (sums != nullptr) totals.assign(sums, sums + count);
        if (reducer.ranks() == 1) return totals;
        totals.push_back(1);
        Buffer<double>& staged = call.group().local_sums;
        call.attempt([&](auto& /*reducer*/) {
            call.require_given("the array of results", sums);
            if (staged.size() <= count) staged = Buffer<double>{reducer.backend(), std::ssize(totals)};
            staged.copy_from(totals);
        });
        totals.pop_back();
        const auto element = [&](int k) {
            return call.failed() ? PointerRange<double>{nullptr, -1} : PointerRange{staged.data() + k, 1};
        };
        std::vector<PointerRange<double>> list(count, element(0));
        for (int k = 0; k < count; ++k) list[k] = element(k);
        const auto dots = sumac::block_dot(reducer, list, element(count)).get();
        std::ranges::copy(dots, totals.begin());
        return totals;
    };
    return many_results(all_ranks, "N_VDotProdMultiAllReduce", {{"x", x}}, count, sums, body);
}

/// The arguments are the vectors, their weights, and perhaps a mask.
int wrms_norms(const char* name, Arguments arguments, double* norms) noexcept {
    const std::span<const Argument> given{arguments};
    const int count = given[0].count;
    return many_results(all_ranks, name, arguments, count, norms, [&](auto& reducer, const Call& call) {
        std::vector<const void*> pairs;
        for (int j = 0; j < count; ++j) {
            for (const Argument& side : given.first(2)) pairs.push_back(call[side.at(0, j)].data());
        }
        const double* const mask = given.size() > 2 ? call[given[2].at(0, 0)].data() : nullptr;
        std::vector<double> sums = kernels::weighted_squares(reducer.call(name), call.length(), pairs, mask, 1);
        take_roots(reducer, call, pairs, mask, call.group().global_length, sums);
        return sums;
    });
}

int wrms_norm_array(int count, N_Vector* x, N_Vector* w, double* norms) noexcept {
    return wrms_norms("N_VWrmsNormVectorArray", {{"X", x, count}, {"W", w, count}}, norms);
}

int wrms_norm_mask_array(int count, N_Vector* x, N_Vector* w, N_Vector id, double* norms) noexcept {
    return wrms_norms("N_VWrmsNormMaskVectorArray", {{"X", x, count}, {"W", w, count}, {"id", id}}, norms);
}

}  // namespace

void set_reductions(N_Vector_Ops operations) noexcept {
    operations->nvdotprod = dot_product<all_ranks>;
    operations->nvmaxnorm = max_norm<all_ranks>;
    operations->nvwrmsnorm = wrms_norm;
    operations->nvwrmsnormmask = wrms_norm_mask;
    operations->nvmin = minimum<all_ranks>;
    operations->nvwl2norm = wl2_norm;
    operations->nvl1norm = l1_norm<all_ranks>;
    operations->nvinvtest = inverse_test<all_ranks>;
    operations->nvconstrmask = constraint_mask<all_ranks>;
    operations->nvminquotient = min_quotient<all_ranks>;

    operations->nvdotprodmulti = dot_products<all_ranks>;
    operations->nvwrmsnormvectorarray = wrms_norm_array;
    operations->nvwrmsnormmaskvectorarray = wrms_norm_mask_array;

    operations->nvdotprodlocal = dot_product<this_rank>;
    operations->nvmaxnormlocal = max_norm<this_rank>;
    operations->nvminlocal = minimum<this_rank>;
    operations->nvl1normlocal = l1_norm<this_rank>;
    operations->nvinvtestlocal = inverse_test<this_rank>;
    operations->nvconstrmasklocal = constraint_mask<this_rank>;
    operations->nvminquotientlocal = min_quotient<this_rank>;
    operations->nvwsqrsumlocal = local_squares;
    operations->nvwsqrsummasklocal = local_squares_mask;

    operations->nvdotprodmultilocal = dot_products<this_rank>;
    operations->nvdotprodmultiallreduce = sum_over_ranks;
}

}  // namespace sumac::detail::nvector
