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

std::optional<std::uint64_t> query_number(const HttpRequest& request, const std::string& name,
                                          int base, std::uint64_t fallback) {
    const auto given = request.query.find(name);
    return given == request.query.end() ? fallback : parse_unsigned(given->second, base);
}

}  // namespace

SeatRequest SeatRequest::read(const Body& body) {
    return {body.player(), static_cast<int>(body.count("team", max_teams - 1)),
            body.has("data") ? std::optional(body.object("data").dump()) : std::nullopt};
}

MatchRequest MatchRequest::read(const HttpRequest& request) {
    const Body body(request, {"map", "endless", "fill_to", "roster", "zone", "build",
                              "fork_recording", "fork_step"});
    MatchRequest read{.placement = {.map = body.text("map"), .zone = body.text_if_any("zone")},
                      .is_endless = body.flag("endless"),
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
        throw HttpError(422, "this Idempotency-Key first came with another body; use a new key");
    }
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
    return {{*after}, limit};
}

bool is_called(const HostLease& host, std::string_view name) {
    const std::optional<PublicAddress> address = parse_public_address(name);
    return host.id == name ||
           (address &&
            (address->is_named() ? std::ranges::count(host.advertised, *address) > 0
                                 : std::ranges::count(host.addresses, address->address) > 0));
}

}  // namespace tactus::detail
