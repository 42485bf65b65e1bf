#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tactus/app/simulator/expectations.hpp>
#include <tactus/app/simulator/simulation_counts.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/protocol/reasons.hpp>

namespace tactus::detail {
namespace {

using Bounds = Expectation::Bounds;

constexpr double unbounded = 1e19;

Bounds read_bounds(const ConfigTable& table, const std::string& key) {
    if (!table.is_table(key)) {
        const double exact = table.number(key, 0, -unbounded, unbounded);
        return {exact, exact};
    }
    const ConfigTable bounds = table.table(key);
    if (bounds.keys().empty()) {
        table.fail(key, "this expects nothing; give a min, a max or both");
    }
    const double min = bounds.number("min", -unbounded, -unbounded, unbounded);
    return {min, bounds.number("max", unbounded, min, unbounded)};
}

[[noreturn]] void fail_as_unknown(const ConfigTable& table, const std::string& key,
                                  std::string_view problem, std::span<const std::string> known) {
    const std::optional<std::string> meant = nearest(key, known);
    table.fail(key, fmt::format(
                        "{}; {}", problem,
                        printable(meant ? "did you mean " + *meant + "?"
                                        : fmt::format("choose among {}", fmt::join(known, ", ")))));
}

/// The table under `key`, which must name something.
ConfigTable parts_under(const ConfigTable& table, const std::string& key) {
    ConfigTable parts = table.table(key);
    if (parts.keys().empty()) {
        table.fail(key, "this expects nothing; give a key under it, or remove it");
    }
    return parts;
}

std::vector<std::string> disconnect_reason_names() {
    std::vector<std::string> names;
    names.reserve(disconnect_reason_count);
    for (int number = 0; number < disconnect_reason_count; ++number) {
        names.emplace_back(name_of(static_cast<DisconnectReason>(number)));
    }
    return names;
}

/// Reads [expect.outcome] by the fields of the game's Outcome.
class OutcomeReader {
public:
    OutcomeReader(const Layout& layout, std::vector<Expectation>& found)
        : layout_(layout), found_(found) {}

    /// `prefix` is the table's path and a dot, or nothing.
    void read(const ConfigTable& table, const std::string& prefix) {
        const std::vector<std::string> members = members_of(prefix);
        for (const std::string& key : table.keys()) {
            if (std::ranges::count(members, key) == 0) {
                fail_as_unknown(table, key, "the game's Outcome has no such field", members);
            }
            read_member(table, key, prefix + key);
        }
    }

private:
    const LeafField* leaf_at(const std::string& path) const {
        const auto found = std::ranges::find(layout_.leaves, path, &LeafField::path);
        return found == layout_.leaves.end() ? nullptr : &*found;
    }

    bool is_a(ValueType type, const std::string& path) const {
        return leaf_at(path) != nullptr && leaf_at(path)->value_type == type;
    }

    std::vector<std::string> members_of(const std::string& prefix) const {
        std::vector<std::string> members;
        for (const LeafField& leaf : layout_.leaves) {
            if (leaf.path.starts_with(prefix)) {
                const std::size_t end = leaf.path.find('.', prefix.size());
                std::string member = leaf.path.substr(prefix.size(), end - prefix.size());
                if (members.empty() || members.back() != member) {
                    members.push_back(std::move(member));
                }
            }
        }
        return members;
    }

    void read_member(const ConfigTable& table, const std::string& key, const std::string& path) {
        const bool is_64_bits =
            is_a(ValueType::bits, path + ".low") && is_a(ValueType::bits, path + ".high");
        if (is_a(ValueType::boolean, path)) {
            found_.push_back({"outcome", path, table.boolean(key, false)});
        } else if (is_a(ValueType::text_size, path + ".size") || is_a(ValueType::entity, path)) {
            found_.push_back({"outcome", path, table.text(key, "")});
        } else if (leaf_at(path) != nullptr || is_64_bits) {
            found_.push_back({"outcome", path, read_bounds(table, key)});
        } else if (!table.is_table(key) && leaf_at(path + ".0") != nullptr) {
            read_numbers(table, key, path);
        } else {
            read(parts_under(table, key), path + ".");
        }
    }

    /// A whole array or list of numbers.
    void read_numbers(const ConfigTable& table, const std::string& key, const std::string& path) {
        const bool is_list = is_a(ValueType::list_size, path + ".size");
        const std::size_t room = members_of(path + ".").size() - (is_list ? 1 : 0);
        const std::vector<double> numbers =
            table.numbers(key, is_list ? 0 : room, room, -unbounded, unbounded);
        for (std::size_t index = 0; index < numbers.size(); ++index) {
            found_.push_back({"outcome", fmt::format("{}.{}", path, index),
                              Bounds{numbers[index], numbers[index]}});
        }
        if (const auto size = static_cast<double>(numbers.size()); is_list) {
            found_.push_back({"outcome", path + ".size", Bounds{size, size}});
        }
    }

    const Layout& layout_;
    std::vector<Expectation>& found_;
};

/// Null if a list is too short to have it.
nlohmann::json outcome_field(nlohmann::json value, std::string_view path) {
    while (!path.empty()) {
        const std::string part(path.substr(0, path.find('.')));
        path.remove_prefix(std::min(path.size(), part.size() + 1));
        const std::optional<std::uint64_t> index = parse_unsigned(part);
        nlohmann::json inner;
        if (value.is_object()) {
            inner = value[part];
        } else if (value.is_array() && !index) {
            inner = value.size();
        } else if (value.is_array() && *index < value.size()) {
            inner = value[*index];
        }
        value = std::move(inner);
    }
    return value;
}

nlohmann::json found_for(const Expectation& expectation, const Figures& report) {
    const Figures::Value& figure = *report.find(expectation.figure);
    if (const auto* tally = std::get_if<Figures::Tally>(&figure)) {
        return tally->contains(expectation.part) ? tally->at(expectation.part) : 0;
    }
    if (const auto* json = std::get_if<Figures::Json>(&figure)) {
        return outcome_field(nlohmann::json::parse(json->text), expectation.part);
    }
    if (const auto* text = std::get_if<std::string>(&figure)) {
        return *text;
    }
    const bool* flag = std::get_if<bool>(&figure);
    return flag != nullptr ? nlohmann::json(*flag)
                           : nlohmann::json(report.number(expectation.figure));
}

std::string number_text(double number) {
    return number == std::trunc(number) ? fmt::format("{:.0f}", number)
                                        : fmt::format("{:.6g}", number);
}

/// What was expected in place of what was found. None if the two agree.
std::optional<std::string> wanted_instead(const Expectation& expectation,
                                          const nlohmann::json& found) {
    if (const auto* text = std::get_if<std::string>(&expectation.wanted)) {
        return found == *text ? std::nullopt : std::optional(*text);
    }
    if (const bool* flag = std::get_if<bool>(&expectation.wanted)) {
        return found == *flag ? std::nullopt : std::optional(fmt::to_string(*flag));
    }
    const auto [min, max] = std::get<Bounds>(expectation.wanted);
    const double number = found.is_number() ? found.get<double>() : NAN;
    if (number >= min && number <= max) {
        return {};
    }
    const bool is_high = number > max || min == -unbounded;
    return (min == max ? ""
            : is_high  ? "at most "
                       : "at least ") +
           number_text(is_high ? max : min);
}

}  // namespace

std::vector<Expectation> read_expectations(const ConfigTable& table, const GameType& game,
                                           std::span<const std::string> maps) {
    const Figures blank = SimulationCounts{}.report();
    std::vector<Expectation> expectations;
    for (const std::string& key : table.keys()) {
        const Figures::Value* figure = blank.find(key);
        if (figure == nullptr) {
            const std::optional<std::string> meant = nearest(key, blank.keys());
            table.fail(key,
                       meant ? "the report has no such figure; did you mean " + *meant + "?"
                             : "the report has no such number; run the scenario to see them all");
        }
        if (key == "outcome") {
            if (game.outcome.layout().leaves.empty()) {
                table.fail(key, "the game " + game.name + " declares no Outcome; remove this");
            }
            OutcomeReader(game.outcome.layout(), expectations).read(parts_under(table, key), "");
        } else if (std::holds_alternative<Figures::Tally>(*figure)) {
            const std::vector<std::string> reasons = disconnect_reason_names();
            const bool is_by_map = key == "players_by_map";
            const std::span<const std::string> names = is_by_map ? maps : reasons;
            const ConfigTable tally = parts_under(table, key);
            for (const std::string& name : tally.keys()) {
                if (std::ranges::count(names, name) == 0) {
                    fail_as_unknown(tally, name,
                                    is_by_map ? "there is no such map" : "there is no such reason",
                                    names);
                }
                expectations.push_back({key, name, read_bounds(tally, name)});
            }
        } else if (std::holds_alternative<std::string>(*figure)) {
            expectations.push_back({key, {}, table.text(key, "")});
        } else if (std::holds_alternative<bool>(*figure)) {
            expectations.push_back({key, {}, table.boolean(key, false)});
        } else {
            expectations.push_back({key, {}, read_bounds(table, key)});
        }
    }
    return expectations;
}

Figures::Texts unmet_among(std::span<const Expectation> expectations, const Figures& report) {
    Figures::Texts unmet;
    for (const Expectation& expectation : expectations) {
        const nlohmann::json found = found_for(expectation, report);
        if (const std::optional<std::string> wanted = wanted_instead(expectation, found)) {
            const std::string found_text = found.is_null()     ? "absent"
                                           : found.is_string() ? found.get<std::string>()
                                           : found.is_number() ? number_text(found.get<double>())
                                                               : found.dump();
            unmet.push_back(fmt::format("{}{}{} is {}, expected {}", expectation.figure,
                                        expectation.part.empty() ? "" : ".", expectation.part,
                                        found_text, *wanted));
        }
    }
    return unmet;
}

}  // namespace tactus::detail
