// Makes, uses and frees the reducers, futures and buffers of the C API.
#include "bindings/c/handles.hpp"

#include <chrono>
#include <cmath>
#include <cstring>
#include <exception>

#include "bindings/c/arguments.hpp"
#include "bindings/c/status.hpp"
#include "runtime/shared_state.hpp"

using namespace sumac;
using namespace sumac::c;

namespace {

using Seconds = detail::Exchange::Seconds;

/// The caller's side of a copy.
detail::VectorView values_for(const sumac_buffer* buffer, const sumac_vector& values) {
    const detail::VectorView checked = SUMAC_VECTOR(values);
    detail::require_type("", checked, detail::only(detail::Type{required("buffer", buffer).type}));
    detail::require_addressable("", checked);
    return checked;
}

/// A handle on the state of `future`, which stays the caller's.
struct Borrowed : detail::FutureHandle {
    explicit Borrowed(sumac_future* future)
        : FutureHandle{&required("future", reinterpret_cast<detail::SharedState*>(future))} {}
    ~Borrowed() { static_cast<void>(release()); }
};

detail::AnyReducer& used(sumac_reducer* reducer) {
    return *required("reducer", reducer).used;
}

detail::AnyBackend to_backend(const sumac_reducer_options& options) {
    if (options.backend == SUMAC_BACKEND_CUDA) return Cuda{static_cast<CUstream_st*>(options.stream)};
    if (options.backend != SUMAC_BACKEND_CPU) refuse("backend is ", options.backend, ", which is not a sumac_backend");
    if (options.stream != nullptr) refuse("a stream is given, and backend is not SUMAC_BACKEND_CUDA");
    return Cpu{options.threads};
}

void make_reducer(const sumac_reducer_options* given, sumac_reducer** reducer,
                  const std::shared_ptr<Communicator>& communicator) {
    ReducerOptions chosen{.communicator = communicator};
    if (given != nullptr && given->deadline != 0) chosen.deadline = Seconds{given->deadline};
    detail::AnyBackend backend;
    std::unique_ptr<sumac_reducer> handle;
    try {
        required("reducer", reducer);
        const sumac_reducer_options options = or_defaults(given);
        chosen.accuracy = to_accuracy(options.accuracy, Accuracy::double_precision);
        chosen.completion = to_enum("completion", options.completion, Completion::event);
        backend = to_backend(options);
        handle = std::make_unique<sumac_reducer>();
        handle->local = std::make_unique<sumac_reducer>();
    } catch (...) {
        // The other ranks are making theirs, and wait for this one.
        const Seconds deadline = chosen.deadline > Seconds::zero() ? *chosen.deadline : Seconds::max();
        if (const auto exchange = detail::Exchange::open(communicator.get(), false, deadline))
            exchange->agree("Reducer", std::current_exception());
        throw;
    }
    const auto make_local = [](detail::AnyReducer&& local) {
        return std::make_shared<detail::AnyReducer>(std::move(local));
    };
    handle->used = &handle->owned.emplace(backend, chosen, make_local);
    handle->local->used = &handle->used->any_local();
    *reducer = handle.release();
}

}  // namespace

sumac_status sumac::c::create_reducer(const char* function, const sumac_reducer_options* options,
                                      sumac_reducer** reducer,
                                      detail::FunctionRef<std::shared_ptr<Communicator>()> communicator) noexcept {
    if (reducer != nullptr) *reducer = nullptr;
    return guarded(function, [&] { make_reducer(options, reducer, communicator()); });
}

int32_t sumac_cuda_available() {
    return cuda_available() ? 1 : 0;
}

sumac_status sumac_reducer_create(const sumac_reducer_options* options, sumac_reducer** reducer) {
    return create_reducer(__func__, options, reducer, [] { return std::shared_ptr<Communicator>{}; });
}

sumac_status sumac_reducer_free(sumac_reducer* reducer) {
    return guarded(__func__, [&] {
        if (reducer != nullptr && !reducer->owned)
            refuse("this reducer was lent by sumac_reducer_local, and goes with its owner");
        delete reducer;
    });
}

sumac_status sumac_reducer_synchronize(sumac_reducer* reducer) {
    return guarded(__func__, [&] { used(reducer).synchronize(); });
}

sumac_status sumac_reducer_load_kernels(sumac_reducer* reducer) {
    return guarded(__func__, [&] { used(reducer).load_kernels(); });
}

sumac_status sumac_reducer_flush(sumac_reducer* reducer) {
    return guarded(__func__, [&] { used(reducer).flush(); });
}

sumac_status sumac_reducer_rank(sumac_reducer* reducer, int32_t* rank) {
    return guarded(__func__, [&] { required("rank", rank) = used(reducer).rank(); });
}

sumac_status sumac_reducer_ranks(sumac_reducer* reducer, int32_t* ranks) {
    return guarded(__func__, [&] { required("ranks", ranks) = used(reducer).ranks(); });
}

sumac_status sumac_reducer_local(sumac_reducer* reducer, sumac_reducer** local) {
    return guarded(__func__, [&] {
        required("local", local) = nullptr;
        *local = local_of(&required("reducer", reducer));
    });
}

sumac_status sumac_future_ready(sumac_future* future, int32_t* ready) {
    return guarded(__func__, [&] {
        required("ready", ready) = 0;
        *ready = Borrowed{future}.ready() ? 1 : 0;
    });
}

sumac_status sumac_future_wait_for(sumac_future* future, double seconds, int32_t* ready) {
    return guarded(__func__, [&] {
        required("ready", ready) = 0;
        if (std::isnan(seconds)) refuse("seconds is NaN");
        *ready = Borrowed{future}.wait_for(std::chrono::duration<double>{seconds}) ? 1 : 0;
    });
}

sumac_status sumac_future_get(sumac_future* future, void* results, int64_t bytes) {
    const char* function = nullptr;
    const sumac_status checked = guarded(__func__, [&] {
        function = Borrowed{future}.state().c_function;
        detail::require_on_host("", {"results", results, bytes, 1, 1});
    });
    if (checked != SUMAC_SUCCESS) return checked;

    std::span<const std::byte> found;
    const sumac_status waited = guarded(function, [&] { found = Borrowed{future}.results(); });
    if (waited != SUMAC_SUCCESS || results == nullptr) return waited;

    return guarded(__func__, [&] {
        if (bytes != std::ssize(found))
            refuse("bytes is ", bytes, ", and this future of ", function, " holds ", found.size());
        if (!found.empty()) std::memcpy(results, found.data(), found.size());
    });
}

sumac_status sumac_future_free(sumac_future* future) {
    const detail::FutureHandle dropped{reinterpret_cast<detail::SharedState*>(future)};
    return SUMAC_SUCCESS;
}

sumac_status sumac_buffer_create(sumac_reducer* reducer, int64_t size, sumac_type type, sumac_buffer** buffer) {
    return guarded(__func__, [&] {
        required("buffer", buffer) = nullptr;
        detail::Allocation allocation{used(reducer).any_backend(), size,
                                      detail::require_type("", "the buffer", detail::Type{type}).bytes};
        *buffer = std::make_unique<sumac_buffer>(std::move(allocation), type).release();
    });
}

sumac_status sumac_buffer_free(sumac_buffer* buffer) {
    return guarded(__func__, [&] { delete buffer; });
}

sumac_status sumac_buffer_vector(sumac_buffer* buffer, sumac_vector* vector) {
    return guarded(__func__, [&] {
        const auto& [allocation, type] = required("buffer", buffer);
        required("vector", vector) = {allocation.data(), allocation.size(), type};
    });
}

sumac_status sumac_buffer_copy_from(sumac_buffer* buffer, sumac_vector values, int64_t offset) {
    return guarded(__func__, [&] {
        const detail::VectorView from = values_for(buffer, values);
        buffer->allocation.write(from.data, from.size, offset);
    });
}

sumac_status sumac_buffer_copy_to(const sumac_buffer* buffer, sumac_vector values, int64_t offset) {
    return guarded(__func__, [&] {
        const detail::VectorView to = values_for(buffer, values);
        buffer->allocation.read(values.data, to.size, offset);
    });
}
