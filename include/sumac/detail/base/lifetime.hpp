// Lets whoever points to an object find out that it has been destroyed.
#pragma once

#include <memory>

namespace sumac::detail {

/// A member whose `watch()` expires when its owner is destroyed, moved from or assigned to.
class Lifetime {
public:
    Lifetime() = default;
    Lifetime(Lifetime&& other) noexcept { other.token_.reset(); }
    ~Lifetime() = default;

    Lifetime& operator=(Lifetime&& other) noexcept {
        token_.reset();
        other.token_.reset();
        return *this;
    }

    [[nodiscard]] std::weak_ptr<void> watch() {
        if (!token_) token_ = std::make_shared<char>();
        return token_;
    }

private:
    std::shared_ptr<void> token_;
};

}  // namespace sumac::detail
