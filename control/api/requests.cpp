#include <cmath>

#include <fmt/format.h>

#include <tactus/control/api/requests.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/protocol/crypto.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t max_idempotency_key_bytes = 255;

ZoneLatencies read_latencies(const Body& entry) {
    ZoneLatencies latencies;
    const Json given = entry.object("latency_ms");
    for (const auto& [zone, latency] : given.items()) {
        if (!latency.is_number() || latency.get<double>() < 0) {
            entry.fail("latency_ms",
                       "must give each zone a number of milliseconds, such as "
                       "{\"eu-west\": 23}");
        }
        latencies[zone] = latency.get<double>();
    }
    return latencies;
}

std::optional<std::uint64_t> query_number(const HttpRequest& request, const std::string& name,
                                          int base, std::uint64_t fallback) {
    const auto given = request.query.find(name);
    return given == request.query.end() ? fallback : parse_unsigned(given->second, base);
}

std::string query_text(const HttpRequest& request, const std::string& name) {
    const auto given = request.query.find(name);
    return given == request.query.end() ? "" : given->second;
}

/// One spelling for rules that mean the same: 20 for 20.0, and no empty objects.
nlohmann::json normal_form(nlohmann::json rules) {
    constexpr double largest_exact = 0x1p53;
    if (rules.is_number_float()) {
        const auto number = rules.get<double>();
        const bool is_whole = number == std::trunc(number) && std::abs(number) < largest_exact;
        return is_whole ? nlohmann::json(static_cast<std::int64_t>(number)) : rules;
    }
    for (auto part = rules.begin(); rules.is_structured() && part != rules.end();) {
        *part = normal_form(std::move(*part));
        const bool is_idle = rules.is_object() && part->is_object() && part->empty();
        part = is_idle ? rules.erase(part) : std::next(part);
    }
    return rules;
}

MatchOptions read_options(const Body& body) {
    MatchOptions options;
    if (std::optional<Tags> tags = tags_from(body.texts("tags"))) {
        options.tags = std::move(*tags);
    } else {
        body.fail("tags", "must be " + std::string(what_tags_are));
    }
    if (body.has("seed")) {
        options.seed = body.count("seed", UINT64_MAX);
    }
    if (const nlohmann::json rules = normal_form(body.object("rules")); !rules.empty()) {
        options.rules = rules.dump();
    }
    return options;
}

/// Those of both creating and joining, and then `more`.
Body::Names match_members_and(const Body::Names& more) {
    Body::Names names{"map",   "endless", "fill_to", "roster", "zone",
                      "build", "tags",    "seed",    "rules",  "exclusive"};
    names.insert(names.end(), more.begin(), more.end());
    return names;
}

TeamRequest read_teams(const Body& body, std::span<const SeatRequest> party) {
    const TeamRequest read{body.flag("same_team"),
                           static_cast<int>(body.count("teams", max_teams - 1))};
    std::set<int> named;
    for (const SeatRequest& seat : party) {
        named.insert(seat.team);
    }
    named.erase(0);
    if (read.is_same_team && named.size() > 1) {
        body.fail("same_team", "cannot go with a roster that names several teams");
    }
    if (read.teams > 0 && !named.empty() && *named.rbegin() > read.teams) {
        body.fail("teams",
                  fmt::format("is {}, and the roster names team {}", read.teams, *named.rbegin()));
    }
    return read;
}

}  // namespace

std::string read_idempotency_key(const HttpRequest& request) {
    const auto header = request.headers.find("idempotency-key");
    if (header == request.headers.end()) {
        return "";
    }
    const std::string& key = header->second;
    if (key.empty() || key.size() > max_idempotency_key_bytes || !is_visible_ascii(key)) {
        throw HttpError(400, "Idempotency-Key must be 1 to 255 ASCII characters, with no spaces");
    }
    return key;
}

std::string fingerprint_of(const Json& body) {
    const std::string sorted = nlohmann::json(body).dump();
    // Databases hold this text from earlier releases, so its spelling must stay, space included.
    return fmt::format(R"({{"sha256": "{:02x}"}})", fmt::join(sha256({bytes_of(sorted)}), ""));
}

HttpError key_used_for_another_body() {
    return {422, "this Idempotency-Key first came with another body; use a new key"};
}

SeatRequest SeatRequest::read(const Body& body) {
    return {body.player(), static_cast<int>(body.count("team", max_teams - 1)),
            body.has("data") ? std::optional(body.object("data").dump()) : std::nullopt};
}

MatchRequest MatchRequest::read(const HttpRequest& request) {
    return read(request, Body(request, match_members_and({"fork_recording", "fork_step"})));
}

MatchRequest MatchRequest::read(const HttpRequest& request, const Body& body) {
    MatchRequest read{.placement = {.map = body.text("map"), .zone = body.text_if_any("zone")},
                      .is_endless = body.flag("endless"),
                      .options = read_options(body),
                      .is_exclusive = body.flag("exclusive"),
                      .idempotency_key = read_idempotency_key(request)};
    if (read.placement.map.empty()) {
        body.fail("map", "must name a map");
    }
    if (body.has("fill_to")) {
        read.fill_to = static_cast<int>(body.count("fill_to", max_seats));
    }
    if (body.has("build")) {
        read.placement.build = parse_unsigned(body.text("build"), 16);
        if (!read.placement.build) {
            body.fail("build", "must be 16 hex digits, as GET /v1/maps gives them");
        }
    }
    if (body.has("fork_recording")) {
        read.fork = {body.text("fork_recording")};
    }
    if (read.fork && read.options.seed) {
        body.fail("seed",
                  "cannot go with \"fork_recording\", whose world has its own random numbers");
    }
    if (body.has("fork_step")) {
        if (!read.fork) {
            body.fail("fork_step",
                      "needs \"fork_recording\", the name of the recording that has it");
        }
        read.fork->step = {static_cast<std::int64_t>(body.count("fork_step", max_step_number))};
    }
    std::set<std::string> names;
    for (const Body& entry : body.objects("roster", {"player", "team", "data", "latency_ms"})) {
        read.roster.push_back(SeatRequest::read(entry));
        read.placement.players.push_back(read_latencies(entry));
        if (!names.insert(read.roster.back().player).second) {
            entry.fail("player", "is in the roster twice");
        }
    }
    if (!read.idempotency_key.empty()) {
        read.fingerprint = fingerprint_of(body.json());
    }
    return read;
}

void MatchRequest::check_repeats(const std::string& first_fingerprint) const {
    if (first_fingerprint != fingerprint) {
        throw key_used_for_another_body();
    }
}

std::vector<std::string> MatchRequest::players() const {
    std::vector<std::string> names(roster.size());
    std::ranges::transform(roster, names.begin(), &SeatRequest::player);
    return names;
}

JoinRequest JoinRequest::read(const HttpRequest& request) {
    constexpr std::uint64_t longest_latency_ms = 60'000;
    const Body body(request, match_members_and({"same_team", "teams", "max_latency_ms"}));
    JoinRequest read{MatchRequest::read(request, body)};
    if (read.match.roster.empty()) {
        body.fail("roster", R"(must list the party, such as [{"player": "ada"}])");
    }
    read.teams = read_teams(body, read.match.roster);
    if (body.has("max_latency_ms")) {
        read.match.placement.max_latency_ms =
            static_cast<double>(body.count("max_latency_ms", longest_latency_ms));
    }
    return read;
}

bool JoinRequest::allows_zone(const std::string& zone) const {
    const PlacementRequest& placement = match.placement;
    return (placement.zone.empty() || placement.zone == zone) &&
           (!placement.max_latency_ms ||
            median_latency(placement.players, zone) <= *placement.max_latency_ms);
}

bool JoinRequest::allows(const MatchOptions& options, bool is_persistent) const {
    if (match.options.is_custom()) {
        return options == match.options;
    }
    return options.tags == match.options.tags && options.is_found_by_tags(is_persistent);
}

Tags read_tag_query(const HttpRequest& request) {
    if (request.query.contains("tags")) {
        throw HttpError(400, R"(the filter is called "tag", as in tag=ranked,eu)");
    }
    std::string joined = query_text(request, "tag");
    for (const auto& [name, value] : request.replaced_query) {
        joined += name == "tag" ? "," + value : "";
    }
    std::optional<Tags> tags = tags_from(split_tags(joined));
    if (!tags) {
        throw HttpError(400, fmt::format("\"tag\" must be {}, joined by commas", what_tags_are));
    }
    return std::move(*tags);
}

PageRequest PageRequest::read(const HttpRequest& request) {
    const std::uint64_t limit = query_number(request, "limit", 10, default_page).value_or(0);
    if (limit < 1 || limit > max_page) {
        throw HttpError(400, "\"limit\" must be from 1 to 1000");
    }
    const std::optional<std::uint64_t> after = query_number(request, "after", 16, 0);
    if (!after) {
        throw HttpError(400, R"("after" must be a page's "next")");
    }
    PageRequest page{{*after}, limit, {}, query_text(request, "map"), read_tag_query(request)};
    if (const std::string status = query_text(request, "status"); !status.empty()) {
        const auto named = std::ranges::find(match_state_names, status);
        if (named == match_state_names.end()) {
            throw HttpError(400, fmt::format("\"status\" must be one of {}",
                                             fmt::join(match_state_names, ", ")));
        }
        page.status = static_cast<MatchState>(named - match_state_names.begin());
    }
    return page;
}

bool is_called(const HostLease& host, std::string_view name) {
    const std::optional<PublicAddress> address = parse_public_address(name);
    return host.id == name ||
           (address &&
            (address->is_named() ? std::ranges::count(host.advertised, *address) > 0
                                 : std::ranges::count(host.addresses, address->address) > 0));
}

}  // namespace tactus::detail
