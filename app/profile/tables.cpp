#include <fmt/format.h>

#include <tactus/app/profile/tables.hpp>
#include <tactus/control/api/body.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t most_table_rows = 20;

/// Its first column is set to the left, and the rest to the right.
class TextTable {
public:
    using Cells = std::vector<std::string>;

    explicit TextTable(Cells heads) : rows_{std::move(heads)} {}

    void add(Cells cells) {
        if (rows_.size() > most_table_rows) {
            ++left_out_;
        } else {
            rows_.push_back(std::move(cells));
        }
    }

    /// Empty if it has no rows.
    std::string text() const {
        std::vector<std::size_t> widths(rows_.front().size());
        for (const Cells& cells : rows_) {
            for (std::size_t column = 0; column < cells.size(); ++column) {
                widths[column] = std::max(widths[column], cells[column].size());
            }
        }
        std::string lines;
        for (const Cells& cells : rows_) {
            lines += fmt::format("\n  {:<{}}", cells.front(), widths.front());
            for (std::size_t column = 1; column < cells.size(); ++column) {
                lines += fmt::format("  {:>{}}", cells[column], widths[column]);
            }
        }
        lines += left_out_ > 0 ? fmt::format("\n  and {} more; --json has all", left_out_) : "";
        return rows_.size() > 1 ? lines + "\n" : "";
    }

private:
    std::vector<Cells> rows_;
    std::size_t left_out_ = 0;
};

std::string text_at(const Json& row, const char* key) {
    return printable(row.at(key).get<std::string>());
}

double number_at(const Json& row, const char* key) {
    return row.at(key).get<double>();
}

/// The tables of one direction. Each rate is for one player.
class TrafficTables {
public:
    TrafficTables(const Json& profile, std::string direction)
        : profile_(profile),
          direction_(std::move(direction)),
          seconds_(std::max(number_at(profile, "player_seconds"), 1e-3)),
          bytes_(profile.at("bytes_" + direction_).get<double>()) {}

    std::string title(std::string_view words) const {
        return fmt::format("\n{}: {:.0f} bytes a second, in {:.1f} packets\n", words,
                           bytes_ / seconds_,
                           profile_.at("packets_" + direction_).get<double>() / seconds_);
    }

    std::string kinds() const {
        TextTable table = table_of("kind");
        for (const Json& row : profile_.at("kinds")) {
            table.add(cells_of(text_at(row, "kind"), row));
        }
        return table.text();
    }

    std::string category(std::string_view name, std::string head) const {
        TextTable table = table_of(std::move(head));
        for (const Json& row : profile_.at("traffic")) {
            if (text_at(row, "direction") == direction_ && text_at(row, "category") == name) {
                const std::string field = text_at(row, "field");
                table.add(cells_of(text_at(row, "name") + (field.empty() ? "" : "." + field), row));
            }
        }
        return table.text();
    }

private:
    static TextTable table_of(std::string head) {
        return TextTable({std::move(head), "bytes/s", "share", "sent/s", "bits each"});
    }

    TextTable::Cells cells_of(std::string name, const Json& row) const {
        const double bytes = number_at(row, "bytes");
        const double count = number_at(row, "count");
        return {std::move(name), fmt::format("{:.1f}", bytes / seconds_),
                fmt::format("{:.1f}%", 100 * bytes / bytes_),
                fmt::format("{:.1f}", count / seconds_),
                count > 0 ? fmt::format("{:.1f}", 8 * bytes / count) : ""};
    }

    const Json& profile_;
    std::string direction_;
    double seconds_;
    double bytes_;
};

TextTable::Cells misprediction_cells(std::string name, const Json& row) {
    return {std::move(name),
            row.at("count").dump(),
            fmt::format("{:.4g}", number_at(row, "mean_size")),
            fmt::format("{:.4g}", number_at(row, "max_size")),
            row.at("first_step").dump(),
            row.at("seat").dump()};
}

std::string misprediction_tables(const Json& profile) {
    const auto table_of = [](std::string head, std::string seat_head) {
        return TextTable({std::move(head), "times", "mean size", "max size", "first step",
                          std::move(seat_head)});
    };
    TextTable fields = table_of("mispredicted field", "first seat");
    TextTable unpredicted = table_of("changed by the server alone", "first seat");
    for (const Json& row : profile.at("mispredicted_fields")) {
        (row.at("predicted") == true ? fields : unpredicted)
            .add(misprediction_cells(text_at(row, "kind") + "." + text_at(row, "field"), row));
    }
    TextTable entities = table_of("entity and field", "seat");
    for (const Json& row : profile.at("mispredictions")) {
        if (row.at("predicted") == true) {
            entities.add(
                misprediction_cells(fmt::format("{} {}, {}", text_at(row, "kind"),
                                                row.at("entity").dump(), text_at(row, "field")),
                                    row));
        }
    }
    const std::string reporting =
        profile.contains("players_reporting")
            ? fmt::format(", as {} of the players report", profile.at("players_reporting").dump())
            : "";
    return fmt::format("\nMispredictions{}{}\n{}{}{}", reporting,
                       fields.text().empty() ? ": none" : "", fields.text(), entities.text(),
                       unpredicted.text());
}

}  // namespace

std::string profile_tables(const Json& profile) {
    const double seconds = number_at(profile, "seconds");
    if (number_at(profile, "player_seconds") == 0) {
        return fmt::format("Profile of {:.1f} s, in which nobody played\n", seconds);
    }
    const TrafficTables down(profile, "down");
    const TrafficTables up(profile, "up");
    return fmt::format("Profile of {:.1f} s, with {:.1f} players on average\n", seconds,
                       number_at(profile, "player_seconds") / seconds) +
           down.title("To each player") + down.kinds() + down.category("entity", "field") +
           down.category("event", "event") + down.category("protocol", "protocol") +
           up.title("From each player") + up.category("input", "input") +
           up.category("command", "command") + up.category("protocol", "protocol") +
           misprediction_tables(profile);
}

void print_profile(const Json& profile, bool as_json) {
    fmt::print("{}", as_json ? dump_json(profile, 2) + '\n' : profile_tables(profile));
    if (std::fflush(stdout) != 0) {
        throw std::runtime_error("the result could not be written to standard output");
    }
}

}  // namespace tactus::detail
