// A scenario's [expect] table, and judging a report by it.
#pragma once

#include <optional>

#include <tactus/app/figures.hpp>
#include <tactus/control/support/toml/table.hpp>
#include <tactus/sim/world/game_type.hpp>

namespace tactus::detail {

struct Expectation {
    struct Bounds {
        double min = 0;
        double max = 0;
    };

    std::string figure;
    /// Within a tally, the name. Within the outcome, the field's path: "wins.0".
    std::string part;
    std::variant<Bounds, bool, std::string> wanted;
};

/// `maps` are the names that `players_by_map` may have.
std::vector<Expectation> read_expectations(const ConfigTable& table, const GameType& game,
                                           std::span<const std::string> maps);

/// A line of text for each expectation that the report does not meet.
Figures::Texts unmet_among(std::span<const Expectation> expectations, const Figures& report);

}  // namespace tactus::detail
