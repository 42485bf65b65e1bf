// A value or the reason that there is none, for layers that are built without exceptions.
#pragma once

#include <optional>
#include <string>
#include <utility>

namespace tactus {

/// What went wrong, in words for the user.
struct Problem {
    std::string text;
};

}  // namespace tactus

namespace tactus::detail {

template <class T>
class [[nodiscard]] Result {
public:
    Result(T value) : value_(std::move(value)) {}
    Result(Problem problem) : problem_(std::move(problem.text)) {}

    explicit operator bool() const { return value_.has_value(); }
    T& operator*() { return *value_; }
    T* operator->() { return &*value_; }
    const std::string& problem() const { return problem_; }

private:
    std::optional<T> value_;
    std::string problem_;
};

}  // namespace tactus::detail
