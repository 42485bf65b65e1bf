#include <tactus/app/demo/matches.hpp>

namespace tactus::detail {
namespace {

constexpr int most_bots_in_a_match = 11;
constexpr std::size_t most_demo_matches = 16;

/// Its matches are filled by server bots. Other games' bots connect, as players do.
constexpr std::string_view game_with_server_bots = "outpost";

int bots_for(const RemoteMap& map) {
    return std::clamp(map.max_players / 2, 1, most_bots_in_a_match);
}

}  // namespace

std::vector<std::string> DemoMatches::running(const RemoteMap& map) {
    matches_.remove_if([&](const DemoMatch& match) { return api_.has_ended(match.id); });
    if (map.game == game_with_portals) {
        adopt_matches_of(map);
    }
    std::vector<std::string> ids;
    for (const DemoMatch& match : matches_) {
        if (match.map == map.name) {
            ids.push_back(match.id);
        }
    }
    if (map.game == game_with_portals) {
        // The order in which the server offers them to a traveller.
        std::ranges::sort(ids);
    }
    return ids;
}

std::string DemoMatches::start(const RemoteMap& map) {
    if (matches_.size() >= most_demo_matches) {
        throw HttpError(409, "every match of the demo is full");
    }
    const bool has_server_bots = map.game == game_with_server_bots;
    Json request{{"map", map.name}};
    if (has_server_bots) {
        request["fill_to"] = map.max_players;
    }
    auto id = api_.post("matches", request).at("id").get<std::string>();
    matches_.push_back({map.name, id, has_server_bots ? nullptr : send_bots(map, id)});
    return id;
}

/// Whoever comes by the front page must meet those who came by a portal.
void DemoMatches::adopt_matches_of(const RemoteMap& map) {
    const auto is_bot = [](const Json& player) {
        return player.at("player").get<std::string>().starts_with("bot-");
    };
    for (Json after = ""; after.is_string();) {
        const auto id_before = after.get<std::string>();
        const Json page = api_.get(id_before.empty() ? "matches" : "matches?after=" + id_before);
        for (const Json& match : page.at("matches")) {
            const auto id = match.at("id").get<std::string>();
            if (match.at("map") != map.name ||
                std::ranges::count(matches_, id, &DemoMatch::id) > 0) {
                continue;
            }
            const Json players = api_.get("matches/" + id + "/players").at("players");
            const bool takes_bots = std::none_of(players.begin(), players.end(), is_bot) &&
                                    match.at("seats_taken") < map.max_players - bots_for(map);
            matches_.push_back({map.name, id, takes_bots ? send_bots(map, id) : nullptr});
        }
        after = page.at("next");
    }
}

std::unique_ptr<LoadRun> DemoMatches::send_bots(const RemoteMap& map, const std::string& id) const {
    const LoadPlan plan{.map = map.name, .players = bots_for(map)};
    auto bots = std::make_unique<LoadRun>(api_.url, api_.key, plan, games_, signals_);
    bots->adopt_match(id);
    return bots;
}

}  // namespace tactus::detail
