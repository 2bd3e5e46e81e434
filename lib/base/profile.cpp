// Opens and closes NVTX ranges.
#include <sumac/detail/base/profile.hpp>

#include <nvtx3/nvToolsExt.h>

#include "base/cached.hpp"

namespace sumac::detail {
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

}  // namespace sumac::detail
