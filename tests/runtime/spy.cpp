// The functions to which the linker sends the library's CUDA calls. CMakeLists.txt reads their names from here.
#include "runtime/spy.hpp"

#include <cuda_runtime_api.h>

#include "cuda/driver.hpp"
#include "support/allocations.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, bugprone-macro-parentheses)
// NOLINTBEGIN(readability-named-parameter)
#define SUMAC_SPY(name, ...)                           \
    extern "C" cudaError_t __real_##name(__VA_ARGS__); \
    extern "C" cudaError_t __wrap_##name(__VA_ARGS__)

namespace {

// The phantom is a second context on the real GPU.
CUcontext phantom = nullptr;

bool on_phantom() {
    CUcontext current = nullptr;
    return phantom != nullptr && SUMAC_DRIVER(cuCtxGetCurrent)(&current) == CUDA_SUCCESS && current == phantom;
}

long live = 0;

void note_use(const char* name) {
    if (on_phantom()) spy::strays().insert(name);
}

template <class Make>
cudaError_t make(const char* name, const Make& real) {
    note_use(name);
    if (!may_allocate()) return cudaErrorMemoryAllocation;
    const cudaError_t status = real();
    live += status == cudaSuccess ? 1 : 0;
    return status;
}

cudaError_t destroyed(const char* name, cudaError_t status) {
    note_use(name);
    --live;
    return status;
}

}  // namespace

SUMAC_SPY(cudaGetDeviceCount, int* count) {
    const cudaError_t status = __real_cudaGetDeviceCount(count);
    if (status == cudaSuccess) ++*count;
    return status;
}

SUMAC_SPY(cudaSetDevice, int device) {
    if (device != spy::phantom_gpu()) return __real_cudaSetDevice(device);
    if (phantom == nullptr) phantom = spy::new_context();
    return static_cast<cudaError_t>(SUMAC_DRIVER(cuCtxSetCurrent)(phantom));
}

SUMAC_SPY(cudaGetDevice, int* device) {
    if (!on_phantom()) return __real_cudaGetDevice(device);
    *device = spy::phantom_gpu();
    return cudaSuccess;
}

SUMAC_SPY(cudaMalloc, void** memory, std::size_t bytes) {
    return make("cudaMalloc", [&] { return __real_cudaMalloc(memory, bytes); });
}

SUMAC_SPY(cudaHostAlloc, void** memory, std::size_t bytes, unsigned flags) {
    return make("cudaHostAlloc", [&] { return __real_cudaHostAlloc(memory, bytes, flags); });
}

SUMAC_SPY(cudaEventCreateWithFlags, cudaEvent_t* event, unsigned flags) {
    return make("cudaEventCreateWithFlags", [&] { return __real_cudaEventCreateWithFlags(event, flags); });
}

SUMAC_SPY(cudaGraphInstantiate, cudaGraphExec_t* instance, cudaGraph_t graph, unsigned long long flags) {
    return make("cudaGraphInstantiate", [&] { return __real_cudaGraphInstantiate(instance, graph, flags); });
}

SUMAC_SPY(cudaStreamCreateWithFlags, cudaStream_t* stream, unsigned flags) {
    return make("cudaStreamCreateWithFlags", [&] { return __real_cudaStreamCreateWithFlags(stream, flags); });
}

#define SUMAC_SPY_ON_END(name, Handle)                  \
    SUMAC_SPY(name, Handle handle) {                    \
        return destroyed(#name, __real_##name(handle)); \
    }

SUMAC_SPY_ON_END(cudaFree, void*)
SUMAC_SPY_ON_END(cudaFreeHost, void*)
SUMAC_SPY_ON_END(cudaEventDestroy, cudaEvent_t)
SUMAC_SPY_ON_END(cudaGraphExecDestroy, cudaGraphExec_t)
SUMAC_SPY_ON_END(cudaStreamDestroy, cudaStream_t)

// A default stream is that of the current GPU, so each of these would go astray on the phantom.
#define SUMAC_SPY_ON_USE(name, arguments, ...) \
    SUMAC_SPY(name, __VA_ARGS__) {             \
        note_use(#name);                       \
        return __real_##name arguments;        \
    }

SUMAC_SPY_ON_USE(cudaLaunchKernelExC, (a, b, c), const cudaLaunchConfig_t* a, const void* b, void** c)
SUMAC_SPY_ON_USE(cudaLaunchKernel, (a, b, c, d, e, f), const void* a, dim3 b, dim3 c, void** d, size_t e,
                 cudaStream_t f)
SUMAC_SPY_ON_USE(cudaFuncGetAttributes, (a, b), cudaFuncAttributes* a, const void* b)
SUMAC_SPY_ON_USE(cudaMemsetAsync, (a, b, c, d), void* a, int b, size_t c, cudaStream_t d)
SUMAC_SPY_ON_USE(cudaMemcpyAsync, (a, b, c, d, e), void* a, const void* b, size_t c, cudaMemcpyKind d, cudaStream_t e)
SUMAC_SPY_ON_USE(cudaEventRecord, (a, b), cudaEvent_t a, cudaStream_t b)
SUMAC_SPY_ON_USE(cudaStreamIsCapturing, (a, b), cudaStream_t a, cudaStreamCaptureStatus* b)
SUMAC_SPY_ON_USE(cudaStreamBeginCapture, (a, b), cudaStream_t a, cudaStreamCaptureMode b)
SUMAC_SPY_ON_USE(cudaStreamEndCapture, (a, b), cudaStream_t a, cudaGraph_t* b)
SUMAC_SPY_ON_USE(cudaStreamQuery, (a), cudaStream_t a)
SUMAC_SPY_ON_USE(cudaStreamSynchronize, (a), cudaStream_t a)
SUMAC_SPY_ON_USE(cudaGraphLaunch, (a, b), cudaGraphExec_t a, cudaStream_t b)
// NOLINTEND(readability-named-parameter)
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, bugprone-macro-parentheses)

int spy::phantom_gpu() {
    int count = 0;
    __real_cudaGetDeviceCount(&count);
    return count;
}

CUcontext spy::new_context() {
    // Its name and arguments differ between toolkits, and the driver keeps this form.
    const auto create = sumac::detail::driver_function<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2");
    CUcontext context = nullptr;
    if (create(&context, 0, 0) == CUDA_SUCCESS) SUMAC_DRIVER(cuCtxPopCurrent)(&context);
    return context;
}

std::set<std::string>& spy::strays() {
    static std::set<std::string> calls;
    return calls;
}

long spy::live_objects() {
    return live;
}
