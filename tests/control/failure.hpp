// Checking what an error says.
#pragma once

#include <string>
#include <string_view>

#include <gtest/gtest.h>

#include <tactus/control/support/input_error.hpp>

namespace tactus::detail {

/// The message of the error that `action` throws.
template <class Error = InputError>
std::string failure_of(const auto& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "(no error)";
}

inline testing::AssertionResult mentions(std::string_view text, std::string_view part) {
    if (text.find(part) == std::string_view::npos) {
        return testing::AssertionFailure() << "<" << text << "> lacks <" << part << ">";
    }
    return testing::AssertionSuccess();
}

}  // namespace tactus::detail
