// What every operation does around its work: it checks the vectors, and keeps exceptions out of SUNDIALS.
#pragma once

#include <cstdint>
#include <exception>
#include <initializer_list>
#include <variant>

#include <sumac/range.hpp>

#include "bindings/sundials/content.hpp"

namespace sumac::detail::nvector {

/// One argument of an operation: a vector, an array of them, or an array of arrays.
struct Argument {
    const char* name;
    const N_Vector* vectors = nullptr;
    N_Vector* const* arrays = nullptr;
    int array_count = 1;
    int count = 1;
    int depth = 0;
    bool is_written = false;

    Argument(const char* label, const N_Vector& vector) : name{label}, vectors{&vector} {}

    Argument(const char* label, const N_Vector* array, int length)
        : name{label}, vectors{array}, count{length}, depth{1} {}

    Argument(const char* label, N_Vector* const* nested, int outer, int inner)
        : name{label}, arrays{nested}, array_count{outer}, count{inner}, depth{2} {}

    /// Null if an array on the way to it is.
    [[nodiscard]] N_Vector at(int array, int index) const {
        const N_Vector* const chosen = arrays != nullptr ? arrays[array] : vectors;
        return chosen != nullptr ? chosen[index] : nullptr;
    }
};

inline Argument written(Argument argument) {
    argument.is_written = true;
    return argument;
}

using Arguments = std::initializer_list<Argument>;

/// An operation in progress. It has failed if its vectors do not fit together, one of them keeps an earlier failure,
/// or its work throws. All its vectors then keep that failure.
class Call {
public:
    Call(const char* name, Arguments arguments) noexcept;

    [[nodiscard]] const char* name() const { return name_; }
    [[nodiscard]] bool failed() const { return failed_; }
    [[nodiscard]] int status() const { return failed_ ? -1 : 0; }

    /// The group of the first of Sumac's vectors. It and the next two are for the body of `attempt`.
    [[nodiscard]] CloneGroup& group() const { return *group_; }

    /// The elements of an argument. After a failure they have a negative size. A reduction refuses that, and so fails
    /// on the other ranks too, which would otherwise wait for this one.
    [[nodiscard]] PointerRange<double> operator[](N_Vector vector) const {
        return {failed_ ? nullptr : content_of(vector).data, length()};
    }

    [[nodiscard]] std::int64_t length() const { return failed_ ? -1 : group_->local_length; }

    /// Calls `body(reducer)`, even after a failure, unless no vector has a reducer.
    template <class Body>
    void attempt(const Body& body) noexcept {
        try {
            if (group_ != nullptr) std::visit([&](auto* reducer) { body(*reducer); }, group_->live_reducer(name_));
        } catch (...) {
            fail(std::current_exception());
        }
    }

    /// Says that a global reduction follows, which tells the other ranks of any failure.
    void spread_failure() noexcept;

    /// Throws `InvalidArgument` if `pointer` is null.
    void require_given(const char* name, const void* pointer) const;

private:
    void check(const Argument& argument) const;
    void check_overlaps(const Argument& output) const;
    void fail(const std::exception_ptr& failure) noexcept;

    const char* name_;
    Arguments arguments_;
    CloneGroup* group_ = nullptr;
    bool failed_ = false;
    bool spreads_ = false;
};

/// Calls `body(reducer, call)` for an operation that stays on this rank, unless it has failed. Returns its status.
template <class Body>
int perform(const char* name, Arguments arguments, const Body& body) noexcept {
    Call call{name, arguments};
    if (!call.failed()) call.attempt([&](auto& reducer) { body(reducer, call); });
    return call.status();
}

}  // namespace sumac::detail::nvector
