#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tactus/app/figures.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/assert.hpp>

namespace tactus::detail {
namespace {

struct AsJson {
    nlohmann::ordered_json operator()(const auto& value) const { return value; }

    /// Rounded, since a measurement's further digits are noise.
    nlohmann::ordered_json operator()(double number) const {
        const std::string rounded = fmt::format("{:.{}g}", number, number < 1e6 ? 6 : 12);
        return json_number(std::strtod(rounded.c_str(), nullptr));
    }

    nlohmann::ordered_json operator()(const Figures::Json& json) const {
        return nlohmann::ordered_json::parse(json.text);
    }

    nlohmann::ordered_json operator()(const Figures::Rows& rows) const {
        auto objects = nlohmann::ordered_json::array();
        for (const Figures::Row& row : rows) {
            auto& object = objects.emplace_back(nlohmann::ordered_json::object());
            for (const auto& [name, number] : row) {
                object[name] = (*this)(number);
            }
        }
        return objects;
    }
};

struct AsText {
    std::string_view key;

    std::string operator()(std::int64_t count) const { return std::to_string(count); }
    std::string operator()(const std::string& text) const { return printable(text); }
    std::string operator()(const Figures::Json& json) const { return printable(json.text); }
    std::string operator()(bool flag) const { return flag ? "yes" : "no"; }

    std::string operator()(double number) const {
        return key.ends_with("_share") ? fmt::format("{:.3f}%", 100 * number)
                                       : fmt::format("{:.{}f}", number, number < 10 ? 2 : 1);
    }

    std::string operator()(const Figures::Tally& tally) const {
        Figures::Texts parts;
        for (const auto& [name, count] : tally) {
            parts.push_back(fmt::format("{} ({})", name, count));
        }
        return (*this)(parts);
    }

    std::string operator()(Figures::Texts texts) const {
        std::ranges::transform(texts, texts.begin(), printable);
        return texts.empty() ? "none" : fmt::format("{}", fmt::join(texts, "; "));
    }

    std::string operator()(const Figures::Rows& rows) const {
        std::string text = rows.empty() ? "none" : Figures::column_heads(rows.front());
        for (const Figures::Row& row : rows) {
            text += "\n" + Figures::cells(row);
        }
        return text;
    }
};

/// A share is printed with a percent sign, so its column heading leaves out "_share".
std::string head_of(std::string_view name) {
    return fmt::format("{:>8}", name.substr(0, name.rfind("_share")));
}

}  // namespace

void Figures::add(std::string key, Value value) {
    entries_.push_back({heading_, std::move(key), std::move(value)});
}

void Figures::append(const Figures& other) {
    entries_.insert(entries_.end(), other.entries_.begin(), other.entries_.end());
}

const Figures::Value* Figures::find(std::string_view key) const {
    const auto found = std::ranges::find(entries_, key, &Entry::key);
    return found == entries_.end() ? nullptr : &found->value;
}

double Figures::number(std::string_view key) const {
    const Value* value = find(key);
    require(value != nullptr, "the figure exists");
    const auto* count = std::get_if<std::int64_t>(value);
    return count != nullptr ? static_cast<double>(*count) : std::get<double>(*value);
}

std::vector<std::string> Figures::keys() const {
    std::vector<std::string> keys(entries_.size());
    std::ranges::transform(entries_, keys.begin(), &Entry::key);
    return keys;
}

nlohmann::ordered_json Figures::json() const {
    auto object = nlohmann::ordered_json::object();
    for (const Entry& entry : entries_) {
        object[entry.key] = std::visit(AsJson{}, entry.value);
    }
    return object;
}

std::string Figures::to_json() const {
    return dump_json(json(), 2) + '\n';
}

std::string Figures::to_text() const {
    std::size_t width = 0;
    for (const Entry& entry : entries_) {
        width = std::max(width, entry.key.size());
    }
    std::string text;
    std::string_view heading;
    for (const Entry& entry : entries_) {
        if (entry.heading != heading) {
            heading = entry.heading;
            text += entry.heading + "\n";
        }
        const std::string value = std::visit(AsText{entry.key}, entry.value);
        text += std::holds_alternative<Rows>(entry.value)
                    ? value + "\n"
                    : fmt::format("  {:<{}}  {}\n", entry.key, width, value);
    }
    return text;
}

std::vector<double> Figures::column(const Rows& rows, std::string_view name) {
    std::vector<double> values;
    for (const Row& row : rows) {
        const auto cell = std::ranges::find(row, name, &Row::value_type::first);
        if (cell != row.end()) {
            values.push_back(cell->second);
        }
    }
    return values;
}

std::string Figures::column_heads(const Row& row) {
    std::string line;
    for (const auto& [name, number] : row) {
        line += "  " + head_of(name);
    }
    return line;
}

std::string Figures::cells(const Row& row) {
    std::string line;
    for (const auto& [name, number] : row) {
        const bool is_count = number == std::floor(number) && !name.ends_with("_share");
        line +=
            fmt::format("  {:>{}}", is_count ? fmt::format("{:.0f}", number) : AsText{name}(number),
                        head_of(name).size());
    }
    return line;
}

void Figures::print(bool as_json) const {
    fmt::print("{}", as_json ? to_json() : to_text());
    if (std::fflush(stdout) != 0) {
        throw std::runtime_error("the result could not be written to standard output");
    }
}

}  // namespace tactus::detail
