// What stands behind one of Sumac's `N_Vector`s.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <type_traits>

#include <sumac/buffer.hpp>
#include <sumac/sundials.hpp>

namespace sumac::detail::nvector {

static_assert(std::is_same_v<sunrealtype, double>, "sumac: SUNDIALS must be built for double precision");

/// What a vector shares with its clones.
struct CloneGroup {
    ReducerPointer reducer;
    std::weak_ptr<void> reducer_is_there;
    std::int64_t local_length;
    std::int64_t global_length = 0;
    Buffer<double> local_sums{};  // on their way to the other ranks
    bool has_other_ranks = false;
    std::exception_ptr failure{};
    bool failure_is_spread = false;  // whether a global reduction has told the other ranks
    bool clone_has_failed = false;   // since a failure was last forgotten

    [[nodiscard]] const auto& live_reducer(const char* call) const {
        if (reducer_is_there.expired()) throw InvalidArgument{call, "the vector's reducer was destroyed or moved"};
        return reducer;
    }
};

/// It holds SUNDIALS's two structs too, so that this library needs none of SUNDIALS's, static or shared.
struct Content {
    std::remove_pointer_t<N_Vector> vector{};
    std::remove_pointer_t<N_Vector_Ops> operations{};
    std::shared_ptr<CloneGroup> group{};
    Buffer<double> storage{};
    double* data = nullptr;  // the storage, or the caller's memory
    Content* next_retired = nullptr;
};

/// Null unless `vector` is Sumac's.
Content* find_content(N_Vector vector) noexcept;

/// For a vector that is known to be Sumac's.
inline Content& content_of(N_Vector vector) noexcept {
    return *static_cast<Content*>(vector->content);
}

/// Each fills in its part of a vector's operations.
void set_updates(N_Vector_Ops operations) noexcept;
void set_reductions(N_Vector_Ops operations) noexcept;

}  // namespace sumac::detail::nvector
