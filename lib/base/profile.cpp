// Opens and closes NVTX ranges.
#include "base/profile.hpp"

#ifdef SUMAC_WITH_CUDA
#include <nvtx3/nvToolsExt.h>
#endif

#include "base/cached.hpp"

namespace sumac::detail {
#ifdef SUMAC_WITH_CUDA
namespace {

nvtxDomainHandle_t domain() noexcept {
    return cached([] { return nvtxDomainCreateA("sumac"); });
}

}  // namespace

ProfiledCall::ProfiledCall(const char* call) noexcept {
    nvtxEventAttributes_t attributes{};
    attributes.version = NVTX_VERSION;
    attributes.size = NVTX_EVENT_ATTRIB_STRUCT_SIZE;
    attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
    attributes.message.ascii = call;
    nvtxDomainRangePushEx(domain(), &attributes);
}

ProfiledCall::~ProfiledCall() {
    nvtxDomainRangePop(domain());
}
#else
ProfiledCall::ProfiledCall(const char* /*call*/) noexcept {}
ProfiledCall::~ProfiledCall() = default;
#endif

}  // namespace sumac::detail
