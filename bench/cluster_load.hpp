// A cluster of real processes, with `tactus loadgen` playing full arena matches on its first host.
#pragma once

#include <fmt/core.h>

#include <tactus/app/figures.hpp>

#include "cluster/rig.hpp"
#include "measurement.hpp"

namespace tactus::detail::bench {

class ClusterLoad {
public:
    /// Returns once every bot has joined. A second host stands by. All settings are the defaults.
    ClusterLoad(int matches, Duration length, const std::string& maps = TACTUS_MAPS_DIR)
        : host(rig.add_host({"--shards", "1", "--backend", "uring", "--maps", maps})),
          bots_(rig.folder,
                {"loadgen", "--url", coordinator.url(), "--map", "arena", "--json", "--matches",
                 std::to_string(matches), "--seconds", std::to_string(length / 1s)},
                rig.variables()) {
        const std::string all_in =
            fmt::format("{0} of {0} players joined", matches * Load::players);
        const auto have_joined = [&] { return bots_.err().find(all_in) != std::string::npos; };
        if (!comes_true([&] { return have_joined() || bots_.has_ended(); }) || !have_joined()) {
            throw std::runtime_error("the bots did not join: " + bots_.err() + rig.logs());
        }
        spare = &rig.add_host({"--shards", "1", "--backend", "uring", "--maps", maps});
        const nlohmann::json running = coordinator.get("/v1/matches");
        for (const nlohmann::json& match : running.at("matches")) {
            paths.push_back("/v1/matches/" + match.at("id").get<std::string>());
        }
    }

    /// Waits for the bots, and adds what they saw. True if none lost their seat.
    bool finish(const std::string& prefix, Figures& figures) {
        const bool all_stayed = bots_.status() == 0;
        const auto report = nlohmann::json::parse(bots_.out());
        figures.add(prefix + "_snapshot_gap_ms_max",
                    report.at("snapshot_gap_ms_max").get<double>());
        figures.add(prefix + "_players_lost", report.at("disconnects").get<int>());
        return all_stayed;
    }

    ClusterRig rig{"[shards]\npin = false", {}, true};
    Member& coordinator = rig.add_coordinator();
    Member& host;
    Member* spare = nullptr;
    std::vector<std::string> paths;

private:
    Child bots_;
};

}  // namespace tactus::detail::bench
