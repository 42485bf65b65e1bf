#include <sys/resource.h>

#include <tactus/control/coordinator/browser_locator.hpp>
#include <tactus/control/coordinator/coordinator.hpp>
#include <tactus/control/host/metrics/metric_samples.hpp>
#include <tactus/control/storage/history/database_check.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// A handler mostly waits for a host, and for seconds if the host has hung.
constexpr int coordinator_http_threads = 32;

/// A port that the system chose for TCP may be taken for UDP.
constexpr int max_port_tries = 8;

constexpr int browser_locator_threads = 2;

constexpr Duration locator_time_slice = 100ms;

/// A backend may send a burst of joins on a connection each. Half of the descriptors are left for
/// the hosts, the database and Redis.
int most_api_connections() {
    constexpr rlim_t wanted = 4096;
    rlimit limit{};
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < 2 * wanted) {
        limit.rlim_cur = std::min(2 * wanted, limit.rlim_max);
        setrlimit(RLIMIT_NOFILE, &limit);
        getrlimit(RLIMIT_NOFILE, &limit);
    }
    return std::max(static_cast<int>(std::min(limit.rlim_cur / 2, wanted)),
                    HttpLimits{}.max_connections);
}

}  // namespace

Coordinator::Coordinator(const ServerConfig& config, std::optional<Address> udp, const Keys& keys,
                         std::function<Keys()> key_loader)
    : key_loader_(std::move(key_loader)),
      keys_(keys),
      tls_(config.tls, expected_names(config, false)),
      history_(config.history.database),
      objects_(ObjectStore::open(config.storage)),
      copies_(history_, config.worlds),
      maintenance_(history_, config.history, config.webhook),
      cluster_(config.cluster, keys_, tls_),
      directory_(cluster_.leases),
      grace_(config.cluster.lease, SystemClock().now()),
      failover_(
          cluster_, directory_, copies_, grace_, [this] { renew_lease(); },
          config.cluster.recovery_timeout, counters_),
      api_(
          cluster_, directory_, copies_, objects_.get(), counters_, [this] { return metrics(); },
          [this] { reload(); }),
      router_(keys_, history_, {config.requests_per_second, config.pages, config.demo},
              [this](const Call& call) { return api_.answer(call); }) {
    check_database(history_);
    listen(config, udp);
    advertised_ = with_port(config.advertise, locator_address().port);
    resolved_.emplace(advertised_, config.resolver);
    if (resolved_->current().empty()) {
        own_address_ = reachable_address(locator_address(), cluster_.redis.url(), "--advertise");
    }
    id_ = make_host_id(locator_addresses().front());
    renew_lease();
    directory_.refresh();
    is_open_ = true;
    if (config.host.has_tunnels && locator_address() != http_->address()) {
        listen_for_browsers();
    }

    const Duration interval = config.cluster.lease / 8;
    jobs_.emplace_back("leases", interval, [this] {
        renew_lease();
        directory_.refresh();
    });
    if (has_names(advertised_)) {
        jobs_.emplace_back("names", config.resolve_interval, [this] { resolved_->refresh(); });
    }
    jobs_.emplace_back("recovery", interval, [this] { failover_.sweep(); });
    jobs_.emplace_back("locator", Duration{},
                       [this] { locator_->serve_until(SystemClock().now() + locator_time_slice); });
}

void Coordinator::listen(const ServerConfig& config, std::optional<Address> udp) {
    for (int tries = 1;; ++tries) {
        http_.emplace(
            config.http, coordinator_http_threads,
            [this](const HttpRequest& request) { return handle(request); },
            HttpLimits{.max_connections = most_api_connections(),
                       .deadline = config.request_deadline},
            Router::lanes(coordinator_http_threads),
            HttpTls{tls_.for_api(), config.tls.accepts_plain});
        try {
            locator_.emplace(udp.value_or(http_->address()), keys_, cluster_, directory_, history_,
                             counters_);
            return;
        } catch (const std::runtime_error&) {
            if (udp || config.http.port != 0 || tries == max_port_tries) {
                throw;
            }
        }
    }
}

void Coordinator::listen_for_browsers() {
    const auto locate = [this](const HttpRequest& request) {
        return answer_browser(request, *locator_, directory_)
            .value_or(problem(404, "this port is the locator's; the API is on another"));
    };
    try {
        browser_http_.emplace(locator_address(), browser_locator_threads, locate, HttpLimits{},
                              HttpLanes{}, HttpTls{tls_.for_browsers(), true});
    } catch (const std::runtime_error& error) {
        // The API may hold that port on an address that overlaps, and then answers for it.
        log(LogLevel::warning,
            std::string("browsers may not reach the locator, at its --udp address: ") +
                error.what());
    }
}

HttpResponse Coordinator::handle(const HttpRequest& request) {
    if (!is_open_) {
        return problem(503, "the coordinator is starting");
    }
    std::optional<HttpResponse> located = answer_browser(request, *locator_, directory_);
    return located ? std::move(*located) : router_.handle(request);
}

std::vector<Address> Coordinator::locator_addresses() const {
    std::vector<Address> addresses = resolved_->current();
    return addresses.empty() ? std::vector{own_address_} : std::move(addresses);
}

void Coordinator::renew_lease() {
    const std::scoped_lock lock(renewing_);
    bool was_intact = false;
    try {
        was_intact = cluster_.leases.renew_coordinator(
            id_, locator_addresses(),
            has_names(advertised_) ? std::span(advertised_) : std::span<PublicAddress>{});
    } catch (const RedisError&) {
        was_intact = false;
    }
    grace_.note_renewal(was_intact, cluster_.redis.failure_count(), SystemClock().now());
}

void Coordinator::reload() {
    try {
        tls_.reload();
    } catch (const InputError&) {
        reload_keys();
        throw;
    }
    reload_keys();
}

void Coordinator::reload_keys() {
    try {
        if (key_loader_) {
            keys_.replace(key_loader_());
            log(LogLevel::info, "reloaded the keys");
        }
    } catch (const InputError& error) {
        log(LogLevel::error, std::string("not reloaded, so the old keys stay: ") + error.what());
        throw;
    }
}

std::string Coordinator::url() const {
    return http_->url();
}

std::string Coordinator::metrics() {
    MetricSamples samples;
    samples.add_coordinator(counters_, directory_.hosts());
    samples.add(cluster_.redis);
    samples.add(tls_);
    samples.add(maintenance_.figures());
    return prometheus_text(nullptr, samples.all());
}

}  // namespace tactus::detail
