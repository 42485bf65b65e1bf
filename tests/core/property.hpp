// RapidCheck properties that try the same cases in every run. TACTUS_PROPERTY_SEED picks others.
#pragma once

#include <cstdlib>
#include <sstream>

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

namespace tactus::detail {

/// A seed for each turn of a run. RapidCheck shrinks a failure by leaving turns out.
using Turns = std::vector<std::uint64_t>;

inline Turns any_turns(double most) {
    const auto turn = rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
    return *rc::gen::scale(most / 100, rc::gen::container<Turns>(turn));
}

/// From `low` to `high`, both included, however early the case.
inline int any_between(int low, int high) {
    return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

inline void check_property(int cases, void (*property)()) {
    const char* seed = std::getenv("TACTUS_PROPERTY_SEED");
    const rc::detail::TestParams params{.seed = seed != nullptr ? std::stoull(seed) : 1,
                                        .maxSuccess = cases};
    rc::detail::TestListenerAdapter silent;
    const auto result =
        rc::detail::checkProperty(rc::detail::toProperty(property), {}, params, silent, {});
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

}  // namespace tactus::detail
