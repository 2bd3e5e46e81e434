// Makes a reducer on all its ranks together, and waits for its work.
#include <sumac/reducer.hpp>

#include <exception>

namespace sumac::detail::reducers {

AnyReducer::AnyReducer(const AnyBackend& backend, ReducerOptions options, MakeLocal make_local)
    : options_{std::move(options)} {
    constexpr const char* name = "Reducer";
    exchange_ = allocating(name, [&] { return Exchange::open(options_.communicator.get()); });
    std::exception_ptr failure;
    try {
        allocating(name, [&] {
            const auto* const gpu = std::get_if<Cuda>(&backend);
            context_ = gpu != nullptr ? make_cuda_context(*gpu, options_.completion)
                                      : std::make_shared<CpuContext>(std::get<Cpu>(backend));
            if (!exchange_) return;
            local_ = make_local(AnyReducer{context_, {options_.accuracy, options_.completion}});
            exchange_->attach({context_, &context_->queue()});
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
        if (exchange_) exchange_->flush();
        context_->synchronize();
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
