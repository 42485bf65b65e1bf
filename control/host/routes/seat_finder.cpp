#include <fmt/core.h>

#include <tactus/control/host/routes/seat_finder.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr int not_this_hosts = 421;

/// None if the host is unknown or silent, or does not have the match.
std::optional<HttpResponse> ask_host(ClusterLink& cluster, const std::string& host,
                                     const std::string& target, const std::string& body) {
    const std::optional<Address> api = cluster.leases.last_api(host);
    if (!api) {
        return {};
    }
    try {
        HttpResponse answer = cluster.peers.pass_on(*api, {.method = "POST", .body = body}, target);
        return answer.status != not_this_hosts ? std::optional(std::move(answer)) : std::nullopt;
    } catch (const PeerUnreachable&) {
        return {};
    }
}

}  // namespace

OwnerSilent::OwnerSilent(MatchRecord record)
    : SeatsUnknown(fmt::format("a player may have a seat in the match {}, which {}",
                               to_string(record.id),
                               record.waiting.empty() ? "is between hosts" : "waits for a host")),
      match(std::move(record)) {}

HttpResponse already_seated(const HeldSeat& seat) {
    HttpResponse response =
        problem(409, fmt::format("{} holds a seat in the match {}; give them a ticket for that, or "
                                 "kick them from it",
                                 string_literal(seat.player), to_string(seat.match)));
    Json body = Json::parse(response.body);
    body["player"] = seat.player;
    body["match"] = to_string(seat.match);
    response.body = reply(response.status, body).body;
    return response;
}

ClusterLocks::Lock SeatFinder::lock(std::span<const std::string> players, bool needs_redis,
                                    const std::string& key) const {
    std::vector<std::string> names;
    for (const std::string& player : players) {
        names.push_back("player:" + player);
    }
    if (!key.empty()) {
        names.push_back("key:" + key);
    }
    using Reach = ClusterLocks::Reach;
    try {
        return {locks, names, needs_redis ? Reach::cluster : Reach::cluster_if_up};
    } catch (const RedisError& error) {
        throw SeatsUnknown(fmt::format("{} needs Redis: {}",
                                       key.empty() ? "\"exclusive\"" : "an Idempotency-Key",
                                       error.what()));
    }
}

std::vector<MatchId> SeatFinder::likely_matches(std::span<const std::string> players) const {
    std::map<MatchId, int> counts;
    for (const std::string& player : players) {
        for (const MatchId match : index.matches_of(player)) {
            ++counts[match];
        }
    }
    try {
        if (cluster != nullptr && cluster->redis.is_up()) {
            std::map<MatchId, int> recorded;
            for (const MatchId match : cluster->cache.matches_of_each(players)) {
                ++recorded[match];
            }
            counts.merge(recorded);
        }
    } catch (const RedisError& error) {
        log(LogLevel::debug, error.what());
    }
    std::vector<MatchId> matches;
    matches.reserve(counts.size());
    for (const auto& [match, count] : counts) {
        matches.push_back(match);
    }
    std::ranges::stable_sort(matches, std::greater(), [&](MatchId match) { return counts[match]; });
    return matches;
}

std::set<MatchId> SeatFinder::recorded_matches(std::span<const std::string> players) const {
    std::set<MatchId> matches;
    for (const std::string& player : players) {
        std::ranges::copy(index.matches_of(player), std::inserter(matches, matches.end()));
    }
    if (cluster == nullptr) {
        return matches;
    }
    std::ranges::copy(cluster->cache.matches_of_each(players),
                      std::inserter(matches, matches.end()));
    // Until the next renewal notes a loss, the missing lease shows it.
    if (!cluster->leases.is_held_by(status.identity().id) ||
        status.has_lost_redis_since(SystemClock().now() - rewriting_time)) {
        throw SeatsUnknown(
            "Redis has just been away or emptied, and does not yet know every player's "
            "seats");
    }
    return matches;
}

std::vector<HeldSeat> SeatFinder::held_by(std::span<const std::string> players,
                                          MatchId except) const {
    std::set<MatchId> unasked = recorded_matches(players);
    // A world may wait for a host for longer than its seat records last.
    for (const std::string& player : players) {
        std::ranges::copy(answers.history.matches_not_left_by(player),
                          std::inserter(unasked, unasked.end()));
    }
    std::set<MatchId> asked{except};
    std::vector<HeldSeat> seats;
    // A traveller's new seat is recorded before the old one is left. So whoever has just left a
    // match is found by reading the records again.
    for (bool has_asked = true; has_asked;) {
        has_asked = false;
        for (const MatchId match : unasked) {
            if (asked.insert(match).second) {
                has_asked = true;
                for (std::string& player : seated_in(match, players)) {
                    seats.push_back({std::move(player), match});
                }
            }
        }
        if (has_asked) {
            unasked = recorded_matches(players);
        }
    }
    return seats;
}

void SeatFinder::expect_recorded(const MatchLock& locked) const {
    if (cluster != nullptr && locked->seats_due == Instant{}) {
        throw SeatsUnknown("Redis did not record the seat, so it cannot be kept exclusive");
    }
}

std::vector<std::string> SeatFinder::seated_here(const MatchLock& locked,
                                                 std::span<const std::string> players) const {
    std::vector<bool> is_seated(players.size());
    answers.matches.visit(locked->id, [&](const Match& match, Instant) {
        for (std::size_t place = 0; place < players.size(); ++place) {
            is_seated[place] = static_cast<bool>(match.roster().find(players[place]));
        }
    });
    std::vector<std::string> seated;
    for (std::size_t place = 0; place < players.size(); ++place) {
        if (is_seated[place]) {
            seated.push_back(players[place]);
        }
    }
    if (seated.size() < players.size() && !answers.checkpoint_as_owner(locked)) {
        throw SeatsUnknown("no checkpoint of the match " + to_string(locked->id) +
                           " could be stored, so a recovery might give back a seat that was left");
    }
    return seated;
}

std::vector<std::string> SeatFinder::seated_in(MatchId match,
                                               std::span<const std::string> players) const {
    if (const MatchLock locked = registry.lock(match)) {
        return seated_here(locked, players);
    }
    const Json question{{"players", std::vector(players.begin(), players.end())}};
    const std::optional<HttpResponse> answer = ask_owner(match, "seats", question.dump());
    if (answer && answer->status != 200) {
        throw SeatsUnknown(fmt::format("the host of the match {} did not say who has its seats: {}",
                                       to_string(match), detail_of(*answer)));
    }
    return answer ? Json::parse(answer->body).at("players").get<std::vector<std::string>>()
                  : std::vector<std::string>{};
}

HttpResponse SeatFinder::confirm_seats(const Call& call) const {
    const std::vector<std::string> players = Body(call.request, {"players"}).texts("players");
    const MatchLock locked = registry.lock(call.match());
    return locked ? reply(200, {{"players", seated_here(locked, players)}})
                  : problem(not_this_hosts, "this host does not run the match");
}

std::optional<HttpResponse> SeatFinder::ask_owner(MatchId match, const std::string& route,
                                                  const std::string& body) const {
    const std::string& self = status.identity().id;
    const std::string target = "/peer/v1/matches/" + to_string(match) + "/" + route;
    std::set<std::string> asked{self};
    std::optional<CheckpointLabel> label;
    // Twice, for a match that moves or ends while it is being asked.
    for (int tries = 0; cluster != nullptr && tries < 2; ++tries) {
        label = cluster->cache.label(match);
        if (label && label->map.empty()) {
            return {};
        }
        if (label && asked.insert(label->host).second) {
            if (std::optional<HttpResponse> answer =
                    ask_host(*cluster, label->host, target, body)) {
                return answer;
            }
        }
    }
    const std::optional<MatchSummary> here = answers.matches.find(match);
    if (here && here->status == Match::Status::ended) {
        return {};
    }
    std::optional<MatchRecord> record = answers.history.find(match);
    if (!record && label) {
        throw OwnerSilent(MatchRecord{{match, label->map}});
    }
    // Lone hosts that share a database have players of their own.
    const bool is_ours =
        record && (record->host == self || record->host == no_host ||
                   (cluster != nullptr && !record->host.starts_with(lone_host_prefix)));
    if (!is_ours || is_final(record->state)) {
        return {};
    }
    if (cluster != nullptr && !asked.contains(record->host)) {
        if (std::optional<HttpResponse> answer = ask_host(*cluster, record->host, target, body)) {
            return answer;
        }
    }
    throw OwnerSilent(std::move(*record));
}

}  // namespace tactus::detail
