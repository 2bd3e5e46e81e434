// The steps of van der Vorst's BiCGStab as fusions, whose coefficients stay on the back end.
#include "lattice_qcd/bicgstab.hpp"

#include <sumac/batch.hpp>
#include <sumac/blas.hpp>
#include <sumac/fuse.hpp>

#include "lattice_qcd/generate.hpp"

// NOLINTBEGIN(readability-isolate-declaration): the vectors of a fusion are declared together.
namespace qcd {

using sumac::Into, sumac::Resident, sumac::Symbol;

// The shadow residual is noise, since H H has no diagonal, and so the usual choice of a point source can break down.
template <sumac::Backend B>
BiCgStab<B>::BiCgStab(sumac::Reducer<B>& reducer, const Wilson& wilson, const RankGrid& grid,
                      Operator<B, double>& precise, int members)
    : reducer_{reducer},
      precise_{precise},
      members_{members},
      sloppy_{reducer, wilson, grid, members},
      shadow_{generate_quarks(reducer, precise.lattice(), precise.parity(), 2)} {}

template <sumac::Backend B>
void BiCgStab<B>::start(int member) {
    const Symbol r{part(r_, member)}, precise_r{residual(member)}, shadow{shadow_};
    fuse(reducer_, {assign(r, precise_r)}, {dot_of(shadow, r), norm_squared_of(r)}, Into{part(of_r_, member)});
    restart(member);
}

template <sumac::Backend B>
std::vector<double> BiCgStab<B>::iterate() {
    const auto batch = [&](QuarkField<float>& all) {
        return sumac::batch_of(sumac::columns_of(all.data(), precise_.elements(), members_, precise_.elements()));
    };
    const Symbol x{batch(x_)}, r{batch(r_)}, p{batch(p_)}, v{batch(v_)}, t{batch(t_)}, shadow{shadow_};
    // 0 / 0 is 0, so an idle member stays zero.
    const auto rho = Resident{of_r_}.column(0, 2);
    const Resident sigma{of_v_};
    const auto omega = Resident{of_t_}.column(0, 2) / real(Resident{of_t_}.column(1, 2));
    const auto alpha = rho / sigma;

    // With the new rho, and the sigma and omega of the last iteration, beta is rho / (sigma omega).
    const auto restarts = abs(sigma) == 0;
    fuse(reducer_, {assign(p, r + choose(restarts, 0, alpha / omega) * p - choose(restarts, 0, alpha) * v)});
    sloppy_.apply(p_.data(), v_.data());
    fuse(reducer_, {}, {dot_of(shadow, v)}, Into{of_v_});
    fuse(reducer_, {assign(r, r - alpha * v)});
    sloppy_.apply(r_.data(), t_.data());
    fuse(reducer_, {}, {dot_of(t, r), norm_squared_of(t)}, Into{of_t_});
    const auto sums = fuse(reducer_, {assign(x, x + alpha * p + omega * r), assign(r, r - omega * t)},
                           {dot_of(shadow, r), norm_squared_of(r)}, Into{of_r_}.and_host())
                          .get();
    std::vector<double> squares(members_);
    for (int member = 0; member < members_; ++member) squares[member] = sums[(2 * member) + 1].real();
    return squares;
}

template <sumac::Backend B>
double BiCgStab<B>::update(int member, double scale) {
    const Symbol x{part(x_, member)}, r{part(r_, member)}, shadow{shadow_};
    const Symbol s{solution(member)}, precise_r{residual(member)}, correction{correction_}, image{image_};
    fuse(reducer_, {assign(correction, x), assign(s, s + scale * x), assign(x, 0)});
    precise_.apply(correction_.data(), image_.data());
    const auto sums = fuse(reducer_, {assign(precise_r, precise_r - image), assign(r, precise_r)},
                           {dot_of(shadow, r), norm_squared_of(r)}, Into{part(of_r_, member)}.and_host());
    return sums.get()[1].real();
}

template <sumac::Backend B>
void BiCgStab<B>::restart(int member) {
    sumac::fill(reducer_, 0, part(of_v_, member));
}

template <sumac::Backend B>
void BiCgStab<B>::clear(int member) {
    const Symbol x{part(x_, member)}, r{part(r_, member)}, p{part(p_, member)}, v{part(v_, member)};
    fuse(reducer_, {assign(x, 0), assign(r, 0), assign(p, 0), assign(v, 0), assign(Symbol{solution(member)}, 0)});
    sumac::fill(reducer_, 0, part(of_r_, member));
    restart(member);
}

template class BiCgStab<sumac::Cpu>;
#ifdef SUMAC_WITH_CUDA
template class BiCgStab<sumac::Cuda>;
#endif

}  // namespace qcd
// NOLINTEND(readability-isolate-declaration)
