// The named results of a run, for a person or as JSON.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace tactus::detail {

class Figures {
public:
    using Tally = std::map<std::string, int>;
    using Texts = std::vector<std::string>;

    /// A table, whose rows all name the same columns. As JSON it is an array of objects.
    using Row = std::vector<std::pair<std::string, double>>;
    using Rows = std::vector<Row>;

    /// A value of any shape, as valid JSON.
    struct Json {
        std::string text;

        friend bool operator==(const Json&, const Json&) = default;
    };

    using Value = std::variant<std::int64_t, double, bool, std::string, Tally, Texts, Rows, Json>;

    /// Starts a group in the text form.
    void heading(std::string title) { heading_ = std::move(title); }

    void add(std::string key, Value value);
    template <std::integral Count>
        requires(!std::same_as<Count, bool>)
    void add(std::string key, Count count) {
        add(std::move(key), Value(static_cast<std::int64_t>(count)));
    }

    /// Adds the other's figures, under their own headings.
    void append(const Figures& other);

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

    nlohmann::ordered_json json() const;
    std::string to_json() const;
    std::string to_text() const;

    /// To standard output.
    void print(bool as_json) const;

    /// Empty if there is no such column.
    static std::vector<double> column(const Rows& rows, std::string_view name);

    // The lines of a table's text form.
    static std::string column_heads(const Row& row);
    static std::string cells(const Row& row);

private:
    struct Entry {
        std::string heading;
        std::string key;
        Value value;
    };

    std::string heading_;
    std::vector<Entry> entries_;
};

}  // namespace tactus::detail
