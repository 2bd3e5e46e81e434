// Makes a reducer on all its ranks together, and waits for its work.
#include <sumac/reducer.hpp>

#include <exception>

#include "base/text.hpp"

namespace sumac::detail::reducers {

AnyReducer::AnyReducer(const AnyBackend& backend, ReducerOptions options, MakeLocal make_local)
    : options_{std::move(options)} {
    constexpr const char* name = "Reducer";
    const Exchange::Seconds deadline = options_.deadline.value_or(Exchange::Seconds::max());
    const bool has_time = deadline.count() > 0;
    exchange_ = allocating(name, [&] {
        return Exchange::open(options_.communicator.get(), options_.exchange_alone,
                              has_time ? deadline : Exchange::Seconds::max());
    });
    std::exception_ptr failure;
    try {
        allocating(name, [&] {
            if (!has_time)
                throw InvalidArgument{name, text("the deadline is ", deadline.count(), " s; it must be above 0")};
            const auto* const gpu = std::get_if<Cuda>(&backend);
            context_ = gpu != nullptr ? make_cuda_context(*gpu, options_.completion)
                                      : std::make_shared<CpuContext>(std::get<Cpu>(backend));
            if (!exchange_) return;
            local_ = make_local(AnyReducer{context_, {options_.accuracy, options_.completion}});
            exchange_->attach({context_, &context_->queue()}, any_backend());
            // A kernel that waits for another rank would otherwise hold up the first call of each kind.
            load_kernels();
        });
    } catch (...) {
        if (!exchange_) throw;
        failure = std::current_exception();
    }
    if (exchange_) allocating(name, [&] { exchange_->agree(name, failure); });
}

void AnyReducer::flush() {
    if (exchange_) run_call(*context_, "flush", [&] { exchange_->flush(); });
}

void AnyReducer::synchronize() {
    run_call(*shared_context(), "synchronize", [&] {
        context_->synchronize();
        if (!exchange_ || !context_->is_gpu()) return;
        // The kernels of dropped global calls have ended now, and may have errors to show.
        exchange_->flush();
        context_->queue().settle_all();
    });
}

void AnyReducer::load_kernels() {
    run_call(*shared_context(), "load_kernels", [&] { context_->load_kernels("load_kernels"); });
}

AnyBackend AnyReducer::any_backend() const {
    if (shared_context()->is_gpu()) return static_cast<const CudaContext&>(*context_).backend();
    return static_cast<const CpuContext&>(*context_).backend();
}

}  // namespace sumac::detail::reducers
