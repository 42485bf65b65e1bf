// `tactus worlds list`, `export` and `check`, which change nothing.
#include <iostream>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <tactus/app/studio/output.hpp>
#include <tactus/app/worlds/world_store.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_json.hpp>
#include <tactus/control/storage/worlds/world_replacement.hpp>
#include <tactus/control/support/json.hpp>

namespace tactus::detail {
namespace {

using WorldRows = nlohmann::ordered_json;

WorldRows world_row(const MatchRecord& world, const std::optional<CopyLabel>& latest) {
    const bool waits = !world.waiting.empty();
    return {{"id", to_string(world.id)},
            {"map", world.map},
            {"status", waits ? "waiting" : match_state_names[static_cast<int>(world.state)]},
            {"host", world.host},
            {"epoch", world.epoch},
            {"copied_at", latest ? WorldRows(to_string(latest->time)) : WorldRows()},
            {"waiting", waits ? WorldRows(world.waiting) : WorldRows()}};
}

WorldRows copy_row(const CopyLabel& copy) {
    return {{"copy", copy.number},
            {"time", to_string(copy.time)},
            {"reason", name_of(copy.reason)},
            {"epoch", copy.moment.epoch},
            {"step", copy.moment.step.number},
            {"build", fmt::format("{:016x}", copy.build)},
            {"bytes", copy.bytes}};
}

/// As one JSON object, or as a table with a column for each key.
void print_rows(const char* name, const WorldRows& rows, bool as_json) {
    if (as_json || rows.empty()) {
        fmt::print("{}\n",
                   as_json ? dump_json({{name, rows}}) : fmt::format("there are no {}", name));
        return;
    }
    std::vector<std::string> lines(rows.size() + 1);
    for (const auto& column : rows.front().items()) {
        std::vector<std::string> cells{column.key()};
        for (const WorldRows& row : rows) {
            const WorldRows& value = row.at(column.key());
            cells.push_back(value.is_string() ? printable(value.get<std::string>())
                            : value.is_null() ? "-"
                                              : value.dump());
        }
        const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
        for (std::size_t line = 0; line < lines.size(); ++line) {
            lines[line] += fmt::format("{:{}}  ", cells[line], width);
        }
    }
    for (const std::string& line : lines) {
        fmt::print("{}\n", trimmed(line));
    }
}

}  // namespace

int ListWorldsCommand::run(Games /*games*/) const {
    WorldStore store(location);
    WorldRows rows = WorldRows::array();
    if (world.empty()) {
        for (const MatchRecord& record : store.worlds(with_ended)) {
            rows.push_back(world_row(record, store.copies.latest(record.id)));
        }
    } else {
        for (const CopyLabel& copy : store.copies.labels(store.find(world))) {
            rows.push_back(copy_row(copy));
        }
    }
    print_rows(world.empty() ? "worlds" : "copies", rows, json);
    return 0;
}

int ExportWorldCommand::run(Games /*games*/) const {
    WorldStore store(location);
    const SavedMatch saved = store.read(store.find(world), copy);
    const std::string text =
        checkpoint_to_json(saved, epoch_began(store.history, saved.match, saved.epoch));
    if (!output.empty()) {
        write_output(output, text);
    } else if (!(std::cout << text << std::flush)) {
        throw std::runtime_error("cannot write to standard output");
    }
    return 0;
}

int CheckWorldsCommand::run(Games games) const {
    WorldStore store(location);
    WorldRows rows = WorldRows::array();
    std::string text;
    bool all_fit = true;
    const MatchId wanted = world.empty() ? MatchId{} : store.find(world);
    for (const MatchRecord& record : store.worlds(!world.empty())) {
        const MatchId id = record.id;
        if (!world.empty() && id != wanted) {
            continue;
        }
        std::vector<std::string> changes;
        std::string refusal;
        try {
            changes = store.dry_run(store.read(id), games);
        } catch (const BadCheckpoint& error) {
            refusal = error.what();
            all_fit = false;
        }
        rows.push_back({{"id", to_string(id)},
                        {"fits", refusal.empty()},
                        {"changes", changes},
                        {"refusal", refusal.empty() ? WorldRows() : WorldRows(refusal)}});
        text += fmt::format("{}: {}\n", to_string(id),
                            !refusal.empty()  ? "would be refused: " + printable(refusal)
                            : changes.empty() ? "would be restored as it is"
                                              : "would be migrated:");
        for (const std::string& change : changes) {
            text += "  " + printable(change) + "\n";
        }
    }
    fmt::print("{}", json           ? dump_json({{"worlds", rows}}) + "\n"
                     : text.empty() ? "there are no worlds\n"
                                    : text);
    return all_fit ? 0 : 1;
}

}  // namespace tactus::detail
