#include <tactus/control/coordinator/coordinator.hpp>
#include <tactus/control/host/metrics/metric_samples.hpp>
#include <tactus/control/storage/history/database_check.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// A handler mostly waits for a host, and for seconds if the host has hung.
constexpr int coordinator_http_threads = 32;

/// A port that the system chose for TCP may be taken for UDP.
constexpr int max_port_tries = 8;

constexpr Duration locator_time_slice = 100ms;

}  // namespace

Coordinator::Coordinator(const ServerConfig& config, std::optional<Address> udp, const Keys& keys,
                         std::function<Keys()> key_loader)
    : key_loader_(std::move(key_loader)),
      keys_(keys),
      history_(config.history.database),
      copies_(history_, config.worlds),
      maintenance_(history_, config.history, config.webhook),
      cluster_(config.cluster, keys_),
      directory_(cluster_.leases),
      grace_(config.cluster.lease, SystemClock().now()),
      failover_(
          cluster_, directory_, copies_, grace_, [this] { renew_lease(); },
          config.cluster.recovery_timeout, counters_),
      api_(
          cluster_, directory_, copies_, counters_, [this] { return metrics(); },
          [this] { reload_keys(); }),
      router_(keys_, history_, {config.requests_per_second, config.pages, config.demo},
              [this](const Call& call) { return api_.answer(call); }) {
    check_database(history_);
    listen(config.http, udp, config.request_deadline);
    advertised_ = with_port(config.advertise, locator_address().port);
    if (advertised_.empty()) {
        advertised_ = {reachable_address(locator_address(), cluster_.redis.url(), "--advertise")};
    }
    id_ = make_host_id(advertised_.front());
    renew_lease();
    directory_.refresh();
    is_open_ = true;

    const Duration interval = config.cluster.lease / 8;
    jobs_.emplace_back("leases", interval, [this] {
        renew_lease();
        directory_.refresh();
    });
    jobs_.emplace_back("recovery", interval, [this] { failover_.sweep(); });
    jobs_.emplace_back("locator", Duration{},
                       [this] { locator_->serve_until(SystemClock().now() + locator_time_slice); });
}

void Coordinator::listen(const Address& http, std::optional<Address> udp, Duration deadline) {
    const auto handle = [this](const HttpRequest& request) {
        return is_open_ ? router_.handle(request) : problem(503, "the coordinator is starting");
    };
    for (int tries = 1;; ++tries) {
        http_.emplace(http, coordinator_http_threads, handle, HttpLimits{.deadline = deadline},
                      Router::lanes(coordinator_http_threads));
        try {
            locator_.emplace(udp.value_or(http_->address()), keys_, cluster_, directory_, history_,
                             counters_);
            return;
        } catch (const std::runtime_error&) {
            if (udp || http.port != 0 || tries == max_port_tries) {
                throw;
            }
        }
    }
}

void Coordinator::renew_lease() {
    const std::scoped_lock lock(renewing_);
    bool was_intact = false;
    try {
        was_intact = cluster_.leases.renew_coordinator(id_, advertised_);
    } catch (const RedisError&) {
        was_intact = false;
    }
    grace_.note_renewal(was_intact, cluster_.redis.failure_count(), SystemClock().now());
}

void Coordinator::reload_keys() {
    if (key_loader_) {
        keys_.replace(key_loader_());
        log(LogLevel::info, "reloaded the keys");
    }
}

std::string Coordinator::url() const {
    return "http://" + to_string(http_->address());
}

std::string Coordinator::metrics() {
    MetricSamples samples;
    samples.add_coordinator(counters_, directory_.hosts());
    samples.add(cluster_.redis);
    samples.add(maintenance_.figures());
    return prometheus_text(nullptr, samples.all());
}

}  // namespace tactus::detail
