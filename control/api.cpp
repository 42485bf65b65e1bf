#include <charconv>

#include <nlohmann/json.hpp>

#include <tactus/control/api.hpp>
#include <tactus/control/input_error.hpp>
#include <tactus/control/log.hpp>
#include <tactus/control/map_catalog.hpp>
#include <tactus/control/metrics.hpp>
#include <tactus/control/text.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus {
namespace {

using Json = nlohmann::ordered_json;

constexpr int max_json_depth = 16;
constexpr std::uint64_t default_page = 100;
constexpr std::uint64_t max_page = 1000;

HttpResponse reply(int status, const Json& body) {
    return {status, "application/json",
            body.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"};
}

/// A request's JSON object, whose members must all be among `known`.
class Body {
public:
    Body(const HttpRequest& request, const std::vector<std::string>& known) {
        const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
            if (depth > max_json_depth) {
                throw HttpError(400, "the body is nested more than 16 deep");
            }
            return true;
        };
        const std::string example = "; send an object such as {\"" + known.front() + "\": \"...\"}";
        try {
            json_ = Json::parse(request.body, limit_depth);
        } catch (const Json::parse_error& error) {
            throw HttpError(
                400, "the body is not valid JSON, at byte " + std::to_string(error.byte) + example);
        } catch (const Json::out_of_range&) {
            throw HttpError(400, "the body holds a number that is too large");
        }
        if (!json_.is_object()) {
            throw HttpError(400, "the body is not a JSON object" + example);
        }
        for (const auto& [name, value] : json_.items()) {
            if (std::ranges::count(known, name) == 0) {
                const std::optional<std::string> meant = nearest(name, known);
                throw HttpError(400, "unknown member \"" + excerpt(name) + "\"" +
                                         (meant ? "; did you mean \"" + *meant + "\"?" : example));
            }
        }
    }

    std::string text(const std::string& name) const {
        if (!json_.contains(name) || !json_[name].is_string()) {
            throw HttpError(400, "the body needs \"" + name + "\", as a string");
        }
        return json_[name].get<std::string>();
    }

    bool flag(const std::string& name) const {
        if (json_.contains(name) && !json_[name].is_boolean()) {
            throw HttpError(400, "\"" + name + "\" must be true or false");
        }
        return json_.value(name, false);
    }

    int count(const std::string& name, int max) const {
        if (json_.contains(name) && (!json_[name].is_number_unsigned() ||
                                     json_[name].get<std::uint64_t>() > std::uint64_t(max))) {
            throw HttpError(
                400, "\"" + name + "\" must be a whole number from 0 to " + std::to_string(max));
        }
        return json_.value(name, 0);
    }

    std::string player() const {
        std::string name = text("player");
        if (name.empty() || name.size() > max_player_name_bytes) {
            throw HttpError(400, "\"player\" must be 1 to 64 bytes of UTF-8");
        }
        return name;
    }

private:
    Json json_;
};

std::optional<std::uint64_t> parse_number(std::string_view text, int base) {
    std::uint64_t value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value, base);
    return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

std::uint64_t query_number(const HttpRequest& request, const std::string& name, int base,
                           std::uint64_t fallback, std::string_view expected) {
    const auto given = request.query.find(name);
    const auto value = given == request.query.end() ? fallback : parse_number(given->second, base);
    if (!value) {
        throw HttpError(400, "\"" + name + "\" must be " + std::string(expected));
    }
    return *value;
}

/// Whether the path fits a pattern, in which `{id}` stands for one segment.
bool fits(std::string_view pattern, std::string_view path, std::string_view& id) {
    const std::size_t hole = pattern.find("{id}");
    if (hole == std::string_view::npos || !path.starts_with(pattern.substr(0, hole))) {
        return path == pattern;
    }
    id = path.substr(hole, path.find('/', hole) - hole);
    return path.substr(hole + id.size()) == pattern.substr(hole + 4);
}

Json to_json(const MatchSummary& match, const Address& host) {
    constexpr std::array statuses{"lobby", "active", "ended"};
    return {
        {"id", to_string(match.id)},         {"map", match.map->name()},
        {"game", match.map->game().name},    {"status", statuses[static_cast<int>(match.status)]},
        {"host", to_string(host)},           {"shard", match.shard},
        {"players", match.players},          {"seats_taken", match.seats_taken},
        {"max_players", match.map->seats()}, {"step", match.step.number},
        {"tick_ms", match.interval / 1ms},   {"tick_reason", name_of(match.tick_reason)}};
}

Json to_json(const PlayerSummary& player) {
    constexpr std::array statuses{"vacant", "reserved", "connected", "held"};
    Json json{{"player", player.tenant.player.name.view()},
              {"seat", player.seat.index},
              {"status", statuses[static_cast<int>(player.tenant.status)]},
              {"flagged", player.tenant.flagged}};
    if (player.tenant.status == Tenant::Status::connected) {
        json["address"] = to_string(player.address);
        json["rtt_ms"] = std::round(to_milliseconds(player.round_trip) * 10) / 10;
        json["loss"] = std::round(double{player.loss} * 1000) / 1000;
    }
    return json;
}

}  // namespace

Api::Api(Host& host, MatchDirectory& matches, HostedMaps& maps, const Keys& keys,
         std::vector<Address> advertise)
    : host_(host),
      matches_(matches),
      maps_(maps),
      api_key_hash_(sha256({bytes_of(keys.api)})),
      cluster_key_(keys.cluster),
      advertise_(std::move(advertise)) {}

HttpResponse Api::handle(const HttpRequest& request) {
    if (request.path.starts_with("/v1/") && !is_authorised(request)) {
        HttpResponse refusal = problem(401, "send the API key as: Authorization: Bearer KEY");
        refusal.headers["WWW-Authenticate"] = "Bearer";
        return refusal;
    }
    try {
        return dispatch(request);
    } catch (const ShardUnresponsive& error) {
        return problem(503, error.what());
    }
}

bool Api::is_authorised(const HttpRequest& request) const {
    constexpr std::string_view scheme = "bearer ";
    const auto header = request.headers.find("authorization");
    if (header == request.headers.end() || !lower_case(header->second).starts_with(scheme)) {
        return false;
    }
    // Hashes are compared, so that not even the key's length shows in the time taken.
    const std::string_view key = trimmed(std::string_view(header->second).substr(scheme.size()));
    return equal_secrets(sha256({bytes_of(key)}), api_key_hash_);
}

HttpResponse Api::dispatch(const HttpRequest& request) {
    static constexpr auto endpoints = std::to_array<Endpoint>({
        {"GET", "/healthz", &Api::health},
        {"GET", "/readyz", &Api::readiness},
        {"GET", "/metrics", &Api::metrics},
        {"GET", "/v1/maps", &Api::list_maps},
        {"POST", "/v1/reload", &Api::reload},
        {"GET", "/v1/matches", &Api::list_matches},
        {"POST", "/v1/matches", &Api::create_match},
        {"GET", "/v1/matches/{id}", &Api::get_match},
        {"DELETE", "/v1/matches/{id}", &Api::end_match},
        {"POST", "/v1/matches/{id}/tickets", &Api::issue_ticket},
        {"GET", "/v1/matches/{id}/players", &Api::list_players},
        {"POST", "/v1/matches/{id}/kick", &Api::kick},
    });
    std::string allowed;
    for (const Endpoint& endpoint : endpoints) {
        if (Call call{request, {}}; fits(endpoint.path, request.path, call.match)) {
            if (endpoint.method == request.method) {
                return (this->*endpoint.answer)(call);
            }
            allowed += (allowed.empty() ? "" : ", ") + std::string(endpoint.method);
        }
    }
    if (allowed.empty()) {
        return problem(404, "there is no route " + excerpt(request.path));
    }
    HttpResponse refusal = problem(405, "this route takes " + allowed);
    refusal.headers["Allow"] = allowed;
    return refusal;
}

std::vector<Address> Api::addresses_for(const HttpRequest& request) const {
    const Address bound = host_.address();
    std::vector<Address> addresses = advertise_;
    for (Address& address : addresses) {
        address.port = address.port == 0 ? bound.port : address.port;
    }
    if (!addresses.empty()) {
        return addresses;
    }
    if (!bound.is_wildcard()) {
        return host_.network().addresses();
    }
    // On every interface: the best guess is the one by which the backend came.
    const bool served = request.local.is_ipv4() || !bound.is_ipv4();
    return {served ? Address{request.local.ip, bound.port}
                   : Address::ipv4({127, 0, 0, 1}, bound.port)};
}

MatchSummary Api::visit(const Call& call, FunctionRef<void(Match&, Instant)> work) {
    const auto id = call.match.empty() ? std::nullopt : parse_number(call.match, 16);
    const std::optional<MatchSummary> match = id ? matches_.visit({*id}, work) : std::nullopt;
    if (!match) {
        throw HttpError(404, "there is no match \"" + excerpt(call.match) + "\"");
    }
    return *match;
}

HttpResponse Api::health(const Call&) {
    return {200, "text/plain", "ok\n"};
}

HttpResponse Api::readiness(const Call&) {
    if (stopping_) {
        return problem(503, "the server is shutting down");
    }
    for (int shard = 0; shard < host_.shards(); ++shard) {
        host_.call(shard, [](Shard&) {});
    }
    return {200, "text/plain", "ready\n"};
}

HttpResponse Api::metrics(const Call&) {
    return {200, "text/plain; version=0.0.4", prometheus_text(host_)};
}

HttpResponse Api::list_maps(const Call&) {
    Json maps = Json::array();
    const auto current = maps_.current();
    for (const auto& [name, hosted] : *current) {
        maps.push_back({{"name", name},
                        {"game", hosted.map->game().name},
                        {"max_players", hosted.map->seats()}});
    }
    return reply(200, {{"maps", maps}});
}

HttpResponse Api::create_match(const Call& call) {
    const Body body(call.request, {"map", "endless"});
    const std::string name = body.text("map");
    const auto maps = maps_.current();
    const auto hosted = maps->find(name);
    if (hosted == maps->end()) {
        std::vector<std::string> known;
        known.reserve(maps->size());
        for (const auto& entry : *maps) {
            known.push_back(entry.first);
        }
        throw HttpError(400, no_such_map(name, known));
    }
    const std::optional<MatchSummary> match = matches_.create(hosted->second, body.flag("endless"));
    if (!match) {
        throw HttpError(
            503,
            "this host has no room for another match: every shard is at its load or match limit");
    }
    HttpResponse response = reply(201, to_json(*match, addresses_for(call.request).front()));
    response.headers["Location"] = "/v1/matches/" + to_string(match->id);
    return response;
}

HttpResponse Api::list_matches(const Call& call) {
    const std::uint64_t limit =
        query_number(call.request, "limit", 10, default_page, "from 1 to 1000");
    if (limit < 1 || limit > max_page) {
        throw HttpError(400, "\"limit\" must be from 1 to 1000");
    }
    const MatchId after{query_number(call.request, "after", 16, 0, "a page's \"next\"")};
    std::vector<MatchSummary> page = matches_.list(after, limit + 1);
    const bool more = page.size() > limit;
    page.resize(std::min<std::size_t>(page.size(), limit));
    Json matches = Json::array();
    for (const MatchSummary& match : page) {
        if (match.status != Match::Status::ended) {
            matches.push_back(to_json(match, addresses_for(call.request).front()));
        }
    }
    return reply(200,
                 {{"matches", matches}, {"next", more ? Json(to_string(page.back().id)) : Json()}});
}

HttpResponse Api::get_match(const Call& call) {
    return reply(200,
                 to_json(visit(call, [](Match&, Instant) {}), addresses_for(call.request).front()));
}

HttpResponse Api::end_match(const Call& call) {
    const MatchSummary ended = visit(
        call, [](Match& match, Instant now) { match.end(DisconnectReason::match_ended, now); });
    return reply(200, to_json(ended, addresses_for(call.request).front()));
}

HttpResponse Api::issue_ticket(const Call& call) {
    const Body body(call.request, {"player", "team"});
    const PlayerInfo player{std::string_view(body.player()),
                            static_cast<Team>(body.count("team", max_teams - 1))};
    const std::uint64_t serial = secure_random<std::uint64_t>() | 1;
    std::optional<Tenancy> tenancy;
    const MatchSummary summary = visit(
        call, [&](Match& match, Instant now) { tenancy = match.reserve(player, serial, now); });
    if (!tenancy) {
        throw HttpError(409, summary.status == Match::Status::ended
                                 ? "the match has ended"
                                 : "the match is full: all " +
                                       std::to_string(summary.map->seats()) +
                                       " seats are taken, held or promised");
    }
    std::vector<Route> routes;
    for (Address address : addresses_for(call.request)) {
        address.port += static_cast<std::uint16_t>(host_.network().port_offset(summary.shard));
        routes.push_back({address, static_cast<std::uint8_t>(summary.shard)});
    }
    const Ticket ticket = Ticket::issue(cluster_key_, *tenancy, std::move(routes));
    return reply(201, {{"ticket", ticket.to_text()}, {"seat", tenancy->seat.index}});
}

HttpResponse Api::list_players(const Call& call) {
    Json players = Json::array();
    for (const PlayerSummary& player : matches_.players(visit(call, [](Match&, Instant) {}))) {
        players.push_back(to_json(player));
    }
    return reply(200, {{"players", players}});
}

int Api::reload_maps() {
    int retuned = 0;
    try {
        maps_.reload([&](const MapsByName& maps) { retuned = matches_.retune(maps); });
    } catch (const InputError& error) {
        log(LogLevel::error, std::string("not reloaded, so the old maps stay: ") + error.what());
        throw;
    }
    log(LogLevel::info, "reloaded the maps, and retuned " + std::to_string(retuned) + " match(es)");
    return retuned;
}

HttpResponse Api::reload(const Call&) {
    try {
        const int retuned = reload_maps();
        return reply(200, {{"maps", maps_.current()->size()}, {"matches_retuned", retuned}});
    } catch (const InputError& error) {
        return problem(422, error.what());
    }
}

HttpResponse Api::kick(const Call& call) {
    const std::string name = Body(call.request, {"player"}).player();
    Seat seat;
    visit(call, [&](Match& match, Instant now) {
        seat = match.roster().find(name);
        if (seat) {
            match.release(seat, DisconnectReason::kicked, now);
        }
    });
    if (!seat) {
        throw HttpError(404, "the match has no player " + string_literal(name));
    }
    return reply(200, {{"player", name}, {"seat", seat.index}});
}

}  // namespace tactus
