#include <thread>

#include <fmt/core.h>

#include <tactus/control/api/answers.hpp>
#include <tactus/control/api/history_routes.hpp>
#include <tactus/control/api/recording_finder.hpp>
#include <tactus/control/api/requests.hpp>
#include <tactus/control/api/server_status.hpp>
#include <tactus/control/coordinator/coordinator_api.hpp>
#include <tactus/control/coordinator/match_lister.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// Hosts that may turn one new match down before the caller is told.
constexpr int max_placement_tries = 4;

/// A request may follow its match through a move or two.
constexpr int max_owner_tries = 5;
constexpr Duration owner_retry_pause = 20ms;

constexpr int misdirected = 421;

/// For this long after a match's end, its host may have events that the object store lacks.
constexpr Duration last_events_wait = 10min;

std::string target_with_query(const HttpRequest& request) {
    std::string target = request.path;
    char separator = '?';
    for (const auto& [name, value] : request.query) {
        target += fmt::format("{}{}={}", std::exchange(separator, '&'), percent_encoded(name),
                              percent_encoded(value));
    }
    return target;
}

HttpResponse between_hosts(const std::string& redis_outage) {
    HttpResponse response =
        problem(503, redis_outage.empty() ? "the match's host does not answer; if it has died, the "
                                            "match will be on another within seconds"
                                          : "the match's host does not answer, and no other can "
                                            "take the match yet" +
                                                redis_outage);
    response.headers["Retry-After"] = "1";
    return response;
}

}  // namespace

HttpResponse CoordinatorApi::answer(const Call& call) {
    switch (call.operation) {
        case Operation::readiness: return readiness();
        case Operation::metrics: return {200, "text/plain; version=0.0.4", metrics_()};
        case Operation::status:
            return describe_status(dependency_outages(&cluster_.redis, history_), &directory_);
        case Operation::list_maps: return describe_maps(fresh_hosts());
        case Operation::list_games: return describe_games(fresh_hosts());
        case Operation::list_hosts: return describe_hosts(fresh_hosts());
        case Operation::reload: return reload(call);
        case Operation::list_shards:
        case Operation::cordon:
        case Operation::drain: return tell_host(call);
        case Operation::create_match: return create_match(call);
        case Operation::join: return join(call);
        case Operation::list_matches:
            return MatchLister{cluster_, directory_, history_}.list(call.request);
        case Operation::find_player: return find_player(call);
        case Operation::list_recordings: return list_recordings(call);
        case Operation::events: return list_events(call);
        case Operation::get_recording:
            return recording_response(
                call.subject, RecordingFinder{&cluster_, history_, objects_}.fetch(call.subject));
        case Operation::resume:
        case Operation::join_on_host:
        case Operation::rejoin:
        case Operation::confirm_seats:
        case Operation::arrive: return problem(404, "a coordinator runs no matches");
        case Operation::get_match:
        case Operation::end_match:
        case Operation::issue_ticket:
        case Operation::admit_spectator:
        case Operation::list_players:
        case Operation::get_level:
        case Operation::get_world:
        case Operation::get_profile:
        case Operation::start_profile:
        case Operation::stop_profile:
        case Operation::kick:
        case Operation::command:
        case Operation::move: return ask_owner(call);
        case Operation::health:
        case Operation::past_matches:
        case Operation::match_history:
        case Operation::sessions:
        case Operation::outbox: break;
    }
    return problem(500, "the router should have answered this route itself");
}

HttpResponse CoordinatorApi::pass_on(const Address& api, const HttpRequest& request) {
    return cluster_.peers.pass_on(api, request, request.path);
}

std::vector<HostLease> CoordinatorApi::fresh_hosts() {
    if (cluster_.redis.is_up()) {
        directory_.refresh();
    }
    return directory_.hosts();
}

std::optional<std::string> CoordinatorApi::cached_owner(MatchId match) {
    try {
        const auto label = cluster_.redis.is_up() ? cluster_.cache.label(match) : std::nullopt;
        return label ? std::optional(label->host) : std::nullopt;
    } catch (const RedisError&) {
        return {};
    }
}

std::string CoordinatorApi::redis_outage() const {
    const std::string outage = cluster_.redis.outage();
    return outage.empty() ? "" : "; " + outage;
}

HttpResponse CoordinatorApi::readiness() {
    // Readiness does not require Redis or the database to be up: they are down for every
    // coordinator at once, and most calls work without one of them.
    if (!cluster_.redis.is_up() && directory_.hosts().empty()) {
        return problem(
            503, cluster_.redis.url().name() + " is away, and no host is known" + redis_outage());
    }
    return {200, "text/plain", "ready\n"};
}

HttpResponse CoordinatorApi::reload(const Call& call) {
    std::string failures;
    try {
        reload_keys_();
    } catch (const InputError& error) {
        failures = fmt::format("; this coordinator: {}", error.what());
    }
    int retuned = 0;
    for (const HostLease& host : fresh_hosts()) {
        try {
            const HttpResponse answer = pass_on(host.api, call.request);
            if (answer.status == 200) {
                retuned += Json::parse(answer.body).value("matches_retuned", 0);
            } else {
                failures += fmt::format("; {}: {}", host.id, detail_of(answer));
            }
        } catch (const PeerUnreachable& error) {
            failures += fmt::format("; {}: {}", host.id, error.what());
        }
    }
    if (!failures.empty()) {
        return problem(422, "not every member reloaded" + failures);
    }
    const Json maps = Json::parse(describe_maps(fresh_hosts()).body)["maps"];
    return reply(200, {{"maps", maps.size()}, {"matches_retuned", retuned}});
}

HttpResponse CoordinatorApi::tell_host(const Call& call) {
    const bool only_looks = call.operation == Operation::list_shards;
    const std::string name =
        only_looks ? call.subject : Body::if_any(call.request, {"host", "cordoned"}).text("host");
    const std::vector<HostLease> hosts = only_looks ? directory_.hosts() : fresh_hosts();
    const auto host =
        std::ranges::find_if(hosts, [&](const HostLease& one) { return is_called(one, name); });
    if (host == hosts.end()) {
        return problem(404, "there is no host \"" + excerpt(name) + "\"; see GET /v1/hosts");
    }
    HttpResponse response = pass_on(host->api, call.request);
    if (!only_looks) {
        fresh_hosts();
    }
    return response;
}

HttpResponse CoordinatorApi::create_match(const Call& call) {
    MatchRequest creation = MatchRequest::read(call.request);
    const auto first_with_key = [&] {
        return creation.idempotency_key.empty() ? std::nullopt
                                                : history_.find_by_key(creation.idempotency_key);
    };
    std::string last_refusal;
    for (int tries = 0; tries < max_placement_tries; ++tries) {
        if (const std::optional<MatchRecord> first = first_with_key()) {
            return repeat_creation(call, creation, *first);
        }
        const std::optional<HostDirectory::Choice> host = directory_.place(creation.placement);
        if (!host) {
            break;
        }
        creation.placement.avoided_hosts.insert(host->id);
        try {
            HttpResponse answer = pass_on(host->api, call.request);
            if (answer.status != 503 && answer.status != misdirected) {
                counters_.placements += answer.status == 201 ? 1 : 0;
                return answer;
            }
            last_refusal = detail_of(answer);
        } catch (const PeerClosed& error) {
            last_refusal = error.what();
        } catch (const PeerUnreachable& error) {
            last_refusal = error.what();
            // Only an idempotency key keeps the next host from making a second match.
            if (creation.idempotency_key.empty()) {
                return problem(503, "the match may or may not have been made: " + last_refusal);
            }
        }
    }
    return refuse_creation(creation.placement, last_refusal);
}

HttpResponse CoordinatorApi::join(const Call& call) {
    const JoinRequest wanted = JoinRequest::read(call.request);
    JoinRouter::Outcome outcome = joins_.join(call.request, wanted);
    if (outcome.answer) {
        counters_.placements += outcome.answer->status == 201 ? 1 : 0;
        return std::move(*outcome.answer);
    }
    PlacementRequest placement = wanted.match.placement;
    placement.avoided_hosts = std::move(outcome.avoided_hosts);
    return refuse_creation(placement, outcome.last_refusal);
}

HttpResponse CoordinatorApi::repeat_creation(const Call& call, const MatchRequest& creation,
                                             const MatchRecord& first) {
    creation.check_repeats(first.request);
    if (is_final(first.state)) {
        return reply(200, describe_record(first));
    }
    const std::optional<Address> api = directory_.api_of(first.host);
    const HttpResponse answer = api ? pass_on(*api, call.request) : between_hosts(redis_outage());
    return answer.status == misdirected ? between_hosts(redis_outage()) : answer;
}

HttpResponse CoordinatorApi::refuse_creation(const PlacementRequest& wanted,
                                             const std::string& last_refusal) {
    const std::vector<HostLease> hosts = directory_.hosts();
    std::set<std::string> maps;
    for (const HostLease& host : hosts) {
        for (const MapOffer& offer : host.maps) {
            maps.insert(offer.name);
        }
    }
    if (!maps.empty() && !maps.contains(wanted.map)) {
        return problem(400, no_such_map(wanted.map, std::vector(maps.begin(), maps.end())));
    }
    ++counters_.placements_refused;
    return problem(503, "no host can take the match: " + explain_refusal(hosts, wanted) +
                            (last_refusal.empty() ? "" : "; the last said: " + last_refusal) +
                            redis_outage());
}

HttpResponse CoordinatorApi::find_player(const Call& call) {
    std::set<std::string> owners;
    try {
        for (const MatchId match : cluster_.cache.matches_of(call.subject)) {
            if (const std::optional<CheckpointLabel> label = cluster_.cache.label(match)) {
                owners.insert(label->host);
            }
        }
    } catch (const RedisError&) {
        for (const HostLease& host : directory_.hosts()) {
            owners.insert(host.id);
        }
    }
    Json seats = Json::array();
    for (const std::string& owner : owners) {
        const std::optional<Address> api = directory_.api_of(owner);
        const Json answer = Json::parse(api ? pass_on(*api, call.request).body : "{}");
        std::ranges::copy(answer.value("seats", Json::array()), std::back_inserter(seats));
    }
    return reply(200, {{"player", call.subject}, {"seats", seats}});
}

HttpResponse CoordinatorApi::list_recordings(const Call& call) {
    if (!history_.find(call.match())) {
        throw call.no_such_match();
    }
    return reply(
        200, {{"recordings", RecordingFinder{&cluster_, history_, objects_}.list(call.match())}});
}

HttpResponse CoordinatorApi::list_events(const Call& call) {
    if (objects_ == nullptr || !objects_->settings().takes_events) {
        return serve_events(history_, call.request, call.subject);
    }
    // The match's host can add the events that it has yet to upload.
    const std::optional<MatchRecord> record = history_.find(call.match());
    if (record && (!record->ended_at || wall_time_now() - *record->ended_at < last_events_wait)) {
        const std::vector<HostLease> hosts = directory_.hosts();
        const auto owner = std::ranges::find(hosts, record->host, &HostLease::id);
        try {
            if (owner != hosts.end()) {
                return cluster_.peers.pass_on(owner->api, call.request,
                                              target_with_query(call.request));
            }
        } catch (const PeerUnreachable& error) {
            log(LogLevel::debug,
                std::string("events are read without their host: ") + error.what());
        }
    }
    return serve_events(history_, call.request, call.subject, {objects_});
}

HttpResponse CoordinatorApi::ask_owner(const Call& call) {
    const MatchId match = call.match();
    // Redis is asked first, so that the database is needed only when the match is hard to find.
    std::optional<std::string> owner = cached_owner(match);
    std::optional<MatchRecord> record;
    for (int tries = 0; tries < max_owner_tries; ++tries, owner.reset()) {
        if (!owner || !directory_.is_live(*owner)) {
            record = history_.find(match);
            if (!record) {
                throw call.no_such_match();
            }
            if (is_final(record->state)) {
                return answer_from_record(call, *record);
            }
            if (!record->waiting.empty()) {
                return answer_for_waiting(call, *record, cluster_.cache, copies_);
            }
            owner = record->host;
        }
        const std::optional<Address> api = directory_.api_of(*owner);
        if (!api) {
            break;
        }
        try {
            if (HttpResponse answer = pass_on(*api, call.request); answer.status != misdirected) {
                return answer;
            }
        } catch (const PeerMismatch& error) {
            return problem(503, error.what());
        } catch (const PeerUnreachable&) {
            break;  // The request may have been carried out, so it is not sent again.
        }
        std::this_thread::sleep_for(tries * owner_retry_pause);
    }
    record = call.operation == Operation::get_match ? history_.find(match) : std::nullopt;
    return record ? reply(200, describe_record(*record)) : between_hosts(redis_outage());
}

}  // namespace tactus::detail
