// The named results of a run, for a person or as JSON.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace tactus {

class Figures {
public:
    using Tally = std::map<std::string, int>;
    using Texts = std::vector<std::string>;
    using Value = std::variant<std::int64_t, double, std::string, Tally, Texts>;

    /// Starts a group in the text form.
    void heading(std::string title) { heading_ = std::move(title); }

    void add(std::string key, Value value);
    void add(std::string key, std::integral auto count) {
        add(std::move(key), Value(static_cast<std::int64_t>(count)));
    }

    /// Zero if there is nothing to divide by.
    void add_ratio(std::string key, auto part, auto whole) {
        add(std::move(key),
            whole == 0 ? 0.0 : static_cast<double>(part) / static_cast<double>(whole));
    }

    /// Null if there is no such figure.
    const Value* find(std::string_view key) const;

    /// The figure must exist and be a number.
    double number(std::string_view key) const;

    std::vector<std::string> keys() const;

    std::string to_json() const;
    std::string to_text() const;

    /// To standard output.
    void print(bool as_json) const;

private:
    struct Entry {
        std::string heading;
        std::string key;
        Value value;
    };

    std::string heading_;
    std::vector<Entry> entries_;
};

}  // namespace tactus
