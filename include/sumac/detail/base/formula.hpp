// A coefficient with its type erased: a number, or the arithmetic that gives one from numbers in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <sumac/error.hpp>
#include <sumac/scalar.hpp>

namespace sumac::detail {

/// `value`, or a number or quotient in memory with the sign of `value`.
struct Factor {
    Parts<double> value{1, 0};
    const double* numerator = nullptr;
    const double* denominator = nullptr;
    int numerator_parts = 0;  // 0 if there is none
    int denominator_parts = 0;

    [[nodiscard]] bool may_be_complex() const {
        return value.imag != 0 || numerator_parts == 2 || denominator_parts == 2;
    }

    [[nodiscard]] Factor operator-() const {
        Factor negated = *this;
        negated.value = {-value.real, -value.imag};
        return negated;
    }
};

/// It has the numbers of the C API's `sumac_operator`. A comparison gives 1 or 0.
enum class Operator : std::uint8_t {
    number,
    negate,  // these take one number
    conj,
    real,
    imag,
    abs,
    sqrt,
    complex_sqrt,
    add,  // these take two
    subtract,
    multiply,
    divide,
    less,
    less_equal,
    equal,
    choose,  // this takes a comparison and two numbers
};

/// One number for all members of a batch, or one for each, `stride` numbers apart.
struct Numbers {
    std::int64_t size = 1;
    std::int64_t stride = 1;

    friend bool operator==(const Numbers&, const Numbers&) = default;
};

struct Step {
    Operator operation = Operator::number;
    bool on_host = false;  // the numerators are the host's, and the call copies them
    Factor factor{};
    Numbers numerators{};
    Numbers denominators{};
};

inline constexpr std::size_t longest_formula = 256;

/// Steps in postfix order. One step, which is the usual case, allocates nothing.
class Formula {
public:
    Formula() = default;
    Formula(const Factor& factor) : first_{.factor = factor} {}  // NOLINT(google-explicit-constructor)
    explicit Formula(const Step& step) : first_{step} {}

    [[nodiscard]] std::size_t size() const { return 1 + rest_.size(); }
    [[nodiscard]] const Step& operator[](std::size_t k) const { return k == 0 ? first_ : rest_[k - 1]; }

    /// Whether `factor` is all there is to it.
    [[nodiscard]] bool is_factor() const {
        return rest_.empty() && first_.operation == Operator::number && !first_.on_host &&
               first_.numerators.size == 1 && first_.denominators.size == 1;
    }

    [[nodiscard]] const Factor& factor() const { return first_.factor; }

    void append(const Step& step) {
        allocating("Resident", [&] { rest_.push_back(step); });
    }

    /// `operation` on this formula and the `others`.
    template <class... Others>
    [[nodiscard]] Formula apply(Operator operation, const Others&... others) const {
        return allocating("Resident", [&] {
            Formula whole = *this;
            whole.rest_.reserve(size() + (0 + ... + others.size()));
            (whole.append_all(others), ...);
            whole.append({operation});
            return whole;
        });
    }

    [[nodiscard]] Formula operator-() const {
        if (!rest_.empty() || first_.on_host || first_.operation != Operator::number) return apply(Operator::negate);
        Formula negated{first_};
        negated.first_.factor = -first_.factor;
        return negated;
    }

private:
    void append_all(const Formula& other) {
        for (std::size_t k = 0; k < other.size(); ++k) append(other[k]);
    }

    Step first_;
    std::vector<Step> rest_;
};

/// Throws `InvalidArgument` unless `size` numbers are rows of `width`, with a column `k`.
void require_column(std::int64_t k, std::int64_t width, std::int64_t size);

}  // namespace sumac::detail
