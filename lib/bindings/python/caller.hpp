// What every call from Python does around its entry: it finds a reducer, orders the streams, and keeps the arrays.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include <sumac/detail/base/function_ref.hpp>

#include "bindings/python/future.hpp"

namespace sumac::python {

/// The name of the capsule in which a `std::shared_ptr<Communicator>` comes from the MPI module.
inline constexpr const char* communicator_capsule = "sumac.communicator";

class Caller {
public:
    using Entry = detail::FunctionRef<detail::FutureHandle(const detail::Call&)>;

    /// With a communicator in `options`, its calls are global.
    Caller(int threads, ReducerOptions options) : threads_{threads}, options_{std::move(options)} {}

    [[nodiscard]] bool is_global() const { return options_.communicator != nullptr; }

    /// The calls in which this rank has taken part.
    [[nodiscard]] std::uint64_t calls() const { return calls_; }

    /// Runs `entry` where `arrays` are, of which any but the first may be null. It runs without the GIL.
    /// The results go to `into`, or if that is null to the host.
    Future start(std::string_view name, std::span<const Array* const> arrays, const Array* into, Entry entry);

    Future start(std::string_view name, std::initializer_list<const Array*> arrays, const Array* into, Entry entry) {
        return start(name, std::span{arrays.begin(), arrays.size()}, into, entry);
    }

    /// Tells the other ranks of a call that failed before `start` took part in it.
    void refuse(std::string_view name);

private:
    std::shared_ptr<SharedReducer> global_reducer(const char* name, Place place);

    int threads_;
    ReducerOptions options_;
    nb::object stream_owner_;                // of the stream that `global_` keeps to
    std::shared_ptr<SharedReducer> global_;  // made at the first call, where its arrays are
    std::uint64_t calls_ = 0;
    bool is_connecting_ = false;
    int made_at_depth_ = fork_depth();
};

void bind_calls(nb::class_<Caller>& caller);
void bind_fusions(nb::class_<Caller>& caller);

}  // namespace sumac::python
