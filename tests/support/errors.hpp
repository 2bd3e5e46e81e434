// Checks the type and the wording of an exception.
#pragma once

#include <string>
#include <string_view>

#include <gtest/gtest.h>

/// Whether `body` throws an `Exception` whose message contains `words`.
template <class Exception, class Body>
testing::AssertionResult throws(std::string_view words, const Body& body) {
    try {
        body();
    } catch (const Exception& error) {
        if (std::string_view{error.what()}.find(words) != std::string_view::npos) return testing::AssertionSuccess();
        return testing::AssertionFailure() << "the message is: " << error.what();
    }
    return testing::AssertionFailure() << "nothing was thrown";
}
