// scripts/bench placement: a real coordinator places 10,000 matches on 100 stand-in hosts.
//
// A stand-in holds a real lease and writes each match's row to PostgreSQL, as a host does, and runs
// no game. Each request has an idempotency key and a roster of 64, with latencies to four zones.
// The baseline sends the same requests straight to the stand-ins.
#include <future>

#include <fmt/core.h>

#include <tactus/app/figures.hpp>
#include <tactus/control/cluster/lease.hpp>
#include <tactus/control/http/client.hpp>
#include <tactus/control/http/server.hpp>
#include <tactus/control/storage/history/store.hpp>
#include <tactus/control/support/periodic_thread.hpp>
#include <tactus/net/io/address_text.hpp>

#include "cluster/rig.hpp"
#include "measurement.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int stand_ins = 100;
constexpr int zones = 4;
constexpr int placements = 10'000;
constexpr int backend_threads = 16;
constexpr Duration lease_period = 2s;

class StandIn {
public:
    StandIn(int zone, HistoryStore& history)
        : zone_(fmt::format("zone-{}", zone)),
          http_(Address::ipv4({127, 0, 0, 1}, 0), 1,
                [this, &history](const HttpRequest& request) {
                    const MatchId id{secure_random<std::uint64_t>()};
                    history.create(
                        {id, "arena", "arena", id_, zone_, request.headers.at("idempotency-key")});
                    ++matches;
                    return HttpResponse{201, "application/json",
                                        fmt::format(R"({{"zone": "{}"}})", zone_)};
                }),
          id_(make_host_id(http_.address())) {}

    std::string url() const { return "http://" + to_string(http_.address()); }

    HostLease lease() {
        return {.id = id_,
                .zone = zone_,
                .api = http_.address(),
                .addresses = {http_.address()},
                .maps = {{"arena", "arena", 1, 1, Load::players}},
                .shards = 16,
                .matches = matches,
                .max_matches = 1024,
                .seats = matches * Load::players,
                .renewal = ++renewals_};
    }

    std::atomic<int> matches{0};

private:
    std::string zone_;
    HttpServer http_;
    std::string id_;
    std::uint64_t renewals_ = 0;
};

/// The body of a request whose players are nearest to zone `nearest`.
std::string request_for(int nearest) {
    nlohmann::json roster(Load::players, nlohmann::json::object());
    for (int index = 0; index < Load::players; ++index) {
        roster[index] = {{"player", fmt::format("player-{}", index)}, {"team", 1 + index % 2}};
        for (int zone = 0; zone < zones; ++zone) {
            roster[index]["latency_ms"][fmt::format("zone-{}", zone)] =
                index + (zone == nearest ? 10 : 90);
        }
    }
    return nlohmann::json{{"map", "arena"}, {"roster", roster}}.dump();
}

/// Requests a second. Request N goes to URL N, counting round, and must end up in zone N.
double create_all(const std::vector<std::string>& urls, const std::string& key, int count) {
    std::array<std::string, zones> bodies;
    std::ranges::generate(bodies, [zone = 0]() mutable { return request_for(zone++); });
    std::atomic<int> next{0};
    const auto backend = [&] {
        std::map<std::string, HttpClient> clients;
        for (int index = next++; index < count; index = next++) {
            const std::string& url = urls[index % urls.size()];
            const HttpResponse answer =
                clients.try_emplace(url, url, key)
                    .first->second.request(
                        "POST", "/v1/matches", bodies[index % zones],
                        {{"Idempotency-Key", fmt::format("{}-{}", urls.size(), index)}});
            if (answer.status != 201 ||
                answer.body.find(fmt::format("zone-{}", index % zones)) == std::string::npos) {
                throw std::runtime_error("a match was misplaced: " + answer.body);
            }
        }
    };
    const Instant start = SystemClock().now();
    std::array<std::future<void>, backend_threads> backends;
    std::ranges::generate(backends, [&] { return std::async(std::launch::async, backend); });
    std::ranges::for_each(backends, &std::future<void>::get);
    return count / to_seconds(SystemClock().now() - start);
}

int run(bool json) {
    load_on_two_cores(0);
    ClusterRig rig("", {}, true);
    HistoryStore history(rig.postgres.url());
    Redis redis(RedisUrl::parse(rig.redis.url()));
    Leases leases(redis, lease_period);
    std::list<StandIn> hosts;
    std::vector<std::string> urls;
    urls.reserve(stand_ins);
    for (int index = 0; index < stand_ins; ++index) {
        urls.push_back(hosts.emplace_back(index % zones, history).url());
    }
    const PeriodicThread renewals("leases", lease_period / Leases::renewals_in_a_period, [&] {
        std::ranges::for_each(hosts, [&](StandIn& host) { leases.renew(host.lease()); });
    });
    const Member& coordinator = rig.add_coordinator();
    comes_true([&] { return coordinator.get("/v1/hosts").at("hosts").size() == stand_ins; });

    const double placed = create_all({coordinator.url()}, rig.keys.api, placements);
    const auto [fewest, most] = std::ranges::minmax_element(
        hosts, {}, [](const StandIn& host) { return host.matches.load(); });
    Figures figures;
    figures.add("placements_per_s", placed);
    figures.add("coordinator_cpu_us_each",
                1e6 * coordinator.metric("process_cpu_seconds_total") / placements);
    figures.add("matches_on_a_host_min", fewest->matches.load());
    figures.add("matches_on_a_host_max", most->matches.load());
    const double direct = create_all(urls, rig.keys.api, placements / 2);
    figures.add("direct_per_s", direct);
    figures.add("placed_over_direct", placed / direct);
    figures.print(json);
    return placed >= 500 ? 0 : 1;
}

}  // namespace
}  // namespace tactus::detail::bench

int main(int argc, char** argv) {
    return tactus::detail::bench::run_main(argc, argv, tactus::detail::bench::run);
}
