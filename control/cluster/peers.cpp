#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <tactus/control/cluster/peers.hpp>
#include <tactus/control/http/server.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// A match that is being moved stands still for this long if the other host has hung.
constexpr Duration peer_timeout = 3s;

constexpr std::size_t max_idle_per_peer = 4;

/// An unused connection is closed after this long, so that those to departed hosts do not pile up.
constexpr Duration idle_peer_lifetime = 30s;

/// A host that owes an answer for this long is probed. Its health check waits for nothing, so if
/// that takes `peer_silence` and fails, the host is stopped or cut off.
constexpr Duration suspicious_peer_wait = 300ms;
constexpr Duration peer_silence = 1s;

constexpr Rate mismatch_warning_rate{10s, 3};

std::optional<std::string> probe_peer(const std::string& url, const LiveTls& tls) {
    const Instant began = SystemClock().now();
    try {
        HttpClient(url, "", peer_silence, tls.trust_in_members().get()).request("GET", "/healthz");
    } catch (const std::runtime_error& error) {
        if (SystemClock().now() - began >= peer_silence * 9 / 10) {
            return error.what();
        }
    }
    return {};
}

}  // namespace

Peers::Health::Health(const std::string& url, const LiveTls& tls)
    : breaker([url, &tls] { return probe_peer(url, tls); }) {}

std::shared_ptr<Peers::Health> Peers::health_of(const std::string& url) {
    const Instant now = SystemClock().now();
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Health>& health = health_[url];
    if (!health) {
        health = std::make_shared<Health>(url, tls_);
    }
    if (health.use_count() == 1) {
        health->last_progress = now;
    } else if (now - health->last_progress.load() >= suspicious_peer_wait) {
        health->breaker.suspect();
    }
    return health;
}

Duration Peers::patience() {
    return RequestDeadline::limit(peer_timeout);
}

Peers::Idle Peers::acquire(const std::string& url) {
    const std::shared_ptr<const TlsTrust> trust = tls_.trust_in_members();
    const std::scoped_lock lock(mutex_);
    while (auto idle = idle_.extract(url)) {
        if (idle.mapped().trust == trust) {
            return std::move(idle.mapped());
        }
    }
    return {std::make_unique<HttpClient>(url, "", peer_timeout, trust.get()), {}, trust};
}

void Peers::release(const std::string& url, Idle connection) {
    const Instant now = connection.since = SystemClock().now();
    const std::scoped_lock lock(mutex_);
    if (idle_.count(url) < max_idle_per_peer) {
        idle_.emplace(url, std::move(connection));
    }
    if (now >= next_sweep_) {
        next_sweep_ = now + idle_peer_lifetime;
        std::erase_if(
            idle_, [&](const auto& idle) { return now - idle.second.since > idle_peer_lifetime; });
        std::erase_if(health_, [](const auto& peer) {
            return peer.second.use_count() == 1 && !peer.second->breaker.is_probing();
        });
    }
}

void Peers::fail_for_mismatch(const std::string& cause) {
    const std::scoped_lock lock(mutex_);
    if (mismatch_warnings_.allow(mismatch_warning_rate, SystemClock().now())) {
        log(LogLevel::warning, "a call to another member failed: " + cause);
    }
    throw PeerMismatch(cause);
}

HttpResponse Peers::request(const Address& api, std::string_view method, std::string_view target,
                            std::string_view body, HttpHeaders headers) {
    const std::string url = (tls_.trust_in_members() ? "https://" : "http://") + to_string(api);
    headers["Authorization"] = "Bearer " + peer_key(keys_.current()->cluster);
    const std::shared_ptr<Health> health = health_of(url);
    if (const std::optional<std::string> outage = health->breaker.outage()) {
        throw PeerClosed(*outage);
    }
    Idle connection = acquire(url);
    connection.client->set_timeout(patience());
    HttpResponse response;
    try {
        response = connection.client->request(method, target, body, std::move(headers));
    } catch (const TlsRefused& error) {
        fail_for_mismatch(error.what());
    } catch (const NotConnected& error) {
        health->breaker.suspect();
        throw PeerClosed(error.what());
    } catch (const std::runtime_error& error) {
        health->breaker.suspect();
        throw PeerUnreachable(error.what());
    }
    health->last_progress = SystemClock().now();
    release(url, std::move(connection));
    if (response.status == 401) {
        throw PeerClosed(to_string(api) +
                         " has another cluster key; give every member the same one");
    }
    if (response.status == 400 && detail_of(response) == https_only_detail) {
        fail_for_mismatch(to_string(api) + " takes HTTPS only; give this member a certificate too");
    }
    return response;
}

HttpResponse Peers::pass_on(const Address& api, const HttpRequest& original,
                            std::string_view target) {
    RequestDeadline::check();
    // The host gives up a little sooner than we do, so that its own reason reaches the caller.
    HttpHeaders headers{{deadline_header, std::to_string(patience() * 9 / 10 / 1ms)}};
    if (const auto key = original.headers.find("idempotency-key"); key != original.headers.end()) {
        headers.insert(*key);
    }
    HttpResponse response = request(api, original.method, target, original.body, headers);
    std::erase_if(response.headers, [](const auto& header) { return header.first != "location"; });
    return response;
}

HttpResponse Peers::ask_to_resume(const Address& api, MatchId match, std::uint32_t epoch,
                                  std::optional<Step> frozen_at) {
    nlohmann::json body{{"epoch", epoch}};
    if (frozen_at) {
        body["frozen_at"] = frozen_at->number;
    }
    return request(api, "POST", "/peer/v1/matches/" + to_string(match) + "/resume", body.dump());
}

std::optional<TravelDestination> Peers::send(const Address& api, MatchId match,
                                             const Traveller& traveller) {
    const PlayerInfo& player = traveller.player;
    const nlohmann::json body{
        {"build", traveller.build},
        {"serial", traveller.serial},
        {"player", player.name.view()},
        {"team", player.team},
        {"luggage", percent_encoded(text_of({player.luggage.begin(), player.luggage.end()}))}};
    const HttpResponse answer =
        request(api, "POST", "/peer/v1/matches/" + to_string(match) + "/arrivals", body.dump());
    if (answer.status != 201) {
        return {};
    }
    const auto seat = nlohmann::json::parse(answer.body);
    return TravelDestination{{match, {seat.at("seat")}, traveller.serial}, seat.at("shard")};
}

void Peers::settle(const Address& api, const SeatGrant& seat, bool has_left) {
    const nlohmann::json body{{"serial", seat.serial}, {"outcome", has_left ? "left" : "stayed"}};
    request(api, "POST", "/peer/v1/matches/" + to_string(seat.match) + "/arrivals", body.dump());
}

std::string detail_of(const HttpResponse& problem) {
    const auto json = nlohmann::json::parse(problem.body, nullptr, false);
    return json.contains("detail") && json["detail"].is_string()
               ? json["detail"].get<std::string>()
               : fmt::format("status {}", problem.status);
}

}  // namespace tactus::detail
