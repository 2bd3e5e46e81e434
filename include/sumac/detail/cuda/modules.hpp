// The list of the program's CUDA modules that use Sumac, by which their kernels can be loaded ahead.
#pragma once

#include <sumac/detail/cuda/driver_context.hpp>

namespace sumac::detail {

/// The kernels of one source file. It is in the list for as long as it lives.
class KernelModule {
public:
    /// `kernel` is any of the module's.
    explicit KernelModule(void (*kernel)()) noexcept;
    KernelModule(const KernelModule&) = delete;
    KernelModule& operator=(const KernelModule&) = delete;
    ~KernelModule();

    /// Loads every kernel of every module into `driver_context`, which is current.
    static void load_all(const char* call, const DriverContext& driver_context);

private:
    void (*kernel_)();
    KernelModule* next_;
    unsigned long long loaded_in_ = ~0ULL;  // the number of the last context
};

}  // namespace sumac::detail
