// A pseudo-terminal, for a program to write a little to.
#pragma once

#include <array>
#include <cstdlib>
#include <string>

#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

class Terminal {
public:
    Terminal() { EXPECT_TRUE(screen_ >= 0 && grantpt(screen_) == 0 && unlockpt(screen_) == 0); }
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;
    ~Terminal() { close(screen_); }

    [[nodiscard]] std::string path() const { return ptsname(screen_); }

    /// The start of what a program that has ended wrote to it.
    [[nodiscard]] std::string shown() const {
        std::array<char, 256> text{};
        const ssize_t length = read(screen_, text.data(), text.size());
        return {text.data(), length < 0 ? 0 : static_cast<std::size_t>(length)};
    }

private:
    int screen_ = posix_openpt(O_RDWR | O_NOCTTY);
};
