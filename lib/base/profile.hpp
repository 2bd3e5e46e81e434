// Names a call in a profiler's timeline.
#pragma once

namespace sumac::detail {

/// An NVTX range in the domain `sumac`, for a scope. With no profiler attached it costs two tests of a pointer.
class ProfiledCall {
public:
    explicit ProfiledCall(const char* call) noexcept;
    ProfiledCall(const ProfiledCall&) = delete;
    ProfiledCall& operator=(const ProfiledCall&) = delete;
    ~ProfiledCall();
};

}  // namespace sumac::detail
