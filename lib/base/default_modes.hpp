// The floating-point modes that Sumac's arithmetic on the host needs.
#pragma once

#include <cfenv>

namespace sumac::detail {

/// Sets IEEE 754's default modes for a scope. Linking any object built with -ffast-math flushes subnormals.
class DefaultModes {
public:
    DefaultModes() noexcept {
        fegetmode(&saved_);
        fesetmode(FE_DFL_MODE);  // NOLINT(performance-no-int-to-ptr)
    }
    DefaultModes(const DefaultModes&) = delete;
    DefaultModes& operator=(const DefaultModes&) = delete;
    ~DefaultModes() { fesetmode(&saved_); }

private:
    femode_t saved_{};
};

}  // namespace sumac::detail
