// The matches in which the demo seats people, and the bots that play in them.
#pragma once

#include <list>

#include <tactus/app/demo/api.hpp>
#include <tactus/app/loadgen/load_run.hpp>

namespace tactus::detail {

/// Portals join this game's maps, so the server makes matches of them too.
inline constexpr std::string_view game_with_portals = "realm";

/// For one thread at a time.
class DemoMatches {
public:
    /// All three must outlive it.
    DemoMatches(DemoApi& api, Games games, const Signals& signals)
        : api_(api), games_(games), signals_(signals) {}

    /// The ids of the map's running matches, in the order in which to fill them.
    std::vector<std::string> running(const RemoteMap& map);

    /// Returns its id. The game ends it by its own rules. Throws an HttpError if there are too
    /// many.
    std::string start(const RemoteMap& map);

private:
    struct DemoMatch {
        std::string map;
        std::string id;
        std::unique_ptr<LoadRun> bots;  ///< Null where the demo has none to run.
    };

    void adopt_matches_of(const RemoteMap& map);
    std::unique_ptr<LoadRun> send_bots(const RemoteMap& map, const std::string& id) const;

    DemoApi& api_;
    Games games_;
    const Signals& signals_;
    std::list<DemoMatch> matches_;
};

}  // namespace tactus::detail
