// The procedures that update vectors, and those that fuse an update with sums, or several sums.
#include <complex>
#include <cstring>

#include <sumac/blas/fused.hpp>
#include <sumac/blas/updates.hpp>

#include "bindings/fortran/request.hpp"

namespace sumac::fortran {

using namespace detail;

namespace {

Formula coefficient(Request& request, const char* name) {
    const Argument scalar = request.value(name, numbers);
    scalar.require_shape({});
    const std::complex<double> number = scalar.number_values()[0];
    return Factor{{number.real(), number.imag()}};
}

/// The next arguments, as vectors that conform with each other.
template <std::size_t Count>
class Vectors {
public:
    template <class... Names>
    explicit Vectors(Request& request, Names... names) : request_{request}, arrays_{request.array(names, floats)...} {
        for (const Argument& array : arrays_) array.require_shape_of(arrays_[0]);
    }

    Operand operator[](std::size_t k) const { return request_.operand(arrays_[k]); }

    /// That of the dot of two of them.
    [[nodiscard]] Type dot_type(std::size_t a, std::size_t b) const {
        return wide_type(arrays_[a].is_complex() || arrays_[b].is_complex());
    }

private:
    const Request& request_;
    Argument arrays_[Count];
};

template <class... Names>
Vectors(Request&, Names...) -> Vectors<sizeof...(Names)>;

FutureHandle fill(Request& request) {
    const Formula value = coefficient(request, "value");
    entry::fill(request.call, value, Vectors{request, "x"}[0]);
    return {};
}

FutureHandle copy(Request& request) {
    const Vectors vectors{request, "x", "y"};
    entry::copy(request.call, vectors[0], vectors[1]);
    return {};
}

FutureHandle scale(Request& request) {
    const Formula a = coefficient(request, "a");
    entry::scale(request.call, a, Vectors{request, "x"}[0]);
    return {};
}

template <bool HasB>
FutureHandle axpby(Request& request) {
    const Formula a = coefficient(request, "a");
    const Formula b = HasB ? coefficient(request, "b") : Formula{};
    const Vectors vectors{request, "x", "y"};
    entry::axpby(request.call, a, vectors[0], b, vectors[1]);
    return {};
}

FutureHandle cg_direction(Request& request) {
    const Formula alpha = coefficient(request, "alpha");
    const Formula beta = coefficient(request, "beta");
    const Vectors vectors{request, "r", "p", "x"};
    entry::cg_direction(request.call, alpha, beta, vectors[0], vectors[1], vectors[2]);
    return {};
}

template <bool HasB>
FutureHandle axpby_norm_squared(Request& request) {
    const Formula a = coefficient(request, "a");
    const Formula b = HasB ? coefficient(request, "b") : Formula{};
    const Vectors vectors{request, "x", "y"};
    request.expect({Type::float64});
    return entry::axpby_norm_squared(request.call, a, vectors[0], b, vectors[1], vectors[1]);
}

FutureHandle subtract_norm_squared(Request& request) {
    const Vectors vectors{request, "x", "y", "out"};
    request.expect({Type::float64});
    return entry::axpby_norm_squared(request.call, {}, vectors[0], -Formula{}, vectors[1], vectors[2]);
}

FutureHandle axpy_dot(Request& request) {
    const Formula a = coefficient(request, "a");
    const Vectors vectors{request, "x", "y", "z"};
    request.expect({vectors.dot_type(1, 2)});
    return entry::axpy_dot(request.call, a, vectors[0], vectors[1], vectors[2]);
}

FutureHandle cg_step(Request& request) {
    const Formula alpha = coefficient(request, "alpha");
    const Vectors vectors{request, "p", "ap", "x", "r"};
    request.expect({Type::float64, {2}});
    return entry::cg_step(request.call, alpha, vectors[0], vectors[1], vectors[2], vectors[3]);
}

FutureHandle dot_with_norms(Request& request) {
    const Vectors vectors{request, "x", "y"};
    Results results{vectors.dot_type(0, 1), {3}};
    if (results.type == Type::complex128) {
        results.convert = [](Bytes bytes) {
            DotWithNorms<std::complex<double>> sums;
            std::memcpy(static_cast<void*>(&sums), bytes.data(), sizeof(sums));
            return bytes_of<std::complex<double>>({sums.dot, sums.x_norm_squared, sums.y_norm_squared});
        };
    }
    request.expect(std::move(results));
    return entry::dot_with_norms(request.call, vectors[0], vectors[1]);
}

template <int Sums>
FutureHandle cg_sums(Request& request) {
    const Vectors vectors{request, "r", "ap", "p"};
    request.expect({Type::float64, {Sums}});
    return entry::cg_sums(request.call, Sums == 4, vectors[0], vectors[1], vectors[2]);
}

FutureHandle heavy_quark_residual(Request& request) {
    const Vectors vectors{request, "x", "r"};
    const std::int64_t site_size = request.value("site_size", integers).integer_or(0);
    request.expect({Type::float64});
    return entry::heavy_quark_residual(request.call, vectors[0], vectors[1], site_size);
}

constexpr Procedure procedures[] = {{"fill", fill, true},
                                    {"copy", copy, true},
                                    {"scale", scale, true},
                                    {"axpy", axpby<false>, true},
                                    {"axpby", axpby<true>, true},
                                    {"cg_direction", cg_direction, true},
                                    {"axpy_norm_squared", axpby_norm_squared<false>},
                                    {"axpby_norm_squared", axpby_norm_squared<true>},
                                    {"subtract_norm_squared", subtract_norm_squared},
                                    {"axpy_dot", axpy_dot},
                                    {"cg_step", cg_step},
                                    {"dot_with_norms", dot_with_norms},
                                    {"cg_three_sums", cg_sums<3>},
                                    {"cg_four_sums", cg_sums<4>},
                                    {"heavy_quark_residual", heavy_quark_residual}};

}  // namespace

std::span<const Procedure> solver_procedures() {
    return procedures;
}

}  // namespace sumac::fortran
