// A whole coordinator: the API in front of a cluster's hosts, the locator, and recovery. It keeps
// nothing that it cannot read again, so any number may run, and any may be killed.
#pragma once

#include <tactus/control/coordinator/coordinator_api.hpp>
#include <tactus/control/coordinator/failover.hpp>
#include <tactus/control/coordinator/locator.hpp>
#include <tactus/control/host/config/server_config.hpp>
#include <tactus/control/http/server.hpp>
#include <tactus/control/storage/history/maintenance.hpp>
#include <tactus/control/support/periodic_thread.hpp>

namespace tactus::detail {

class Coordinator {
public:
    /// The locator listens at `udp`, or else at the API's address and port. The coordinator is
    /// serving when this returns, even if Redis or the database is away. Throws std::runtime_error
    /// with advice.
    Coordinator(const ServerConfig& config, std::optional<Address> udp, const Keys& keys,
                std::function<Keys()> key_loader = {});

    /// Reads the keys and the certificates again. If either is bad it is logged and thrown as an
    /// InputError, and the old ones of that kind stay.
    void reload();

    std::string url() const;
    Address locator_address() const { return locator_->address(); }

private:
    void listen(const ServerConfig& config, std::optional<Address> udp);
    void listen_for_browsers();
    HttpResponse handle(const HttpRequest& request);
    std::vector<Address> locator_addresses() const;
    void reload_keys();
    void renew_lease();
    std::string metrics();

    std::function<Keys()> key_loader_;
    LiveKeys keys_;
    LiveTls tls_;
    ControlCounters counters_;
    HistoryStore history_;
    std::unique_ptr<ObjectStore> objects_;  ///< Null if all stays on the hosts.
    WorldCopies copies_;
    HistoryMaintenance maintenance_;
    ClusterLink cluster_;
    HostDirectory directory_;
    OutageGrace grace_;
    Failover failover_;
    CoordinatorApi api_;
    Router router_;

    std::string id_;
    std::vector<PublicAddress> advertised_;
    std::optional<ResolvedAddresses> resolved_;
    Address own_address_;  ///< Stands in for names that have no address yet.
    std::mutex renewing_;
    std::atomic<bool> is_open_{false};

    std::optional<Locator> locator_;
    std::optional<HttpServer> http_;
    std::optional<HttpServer> browser_http_;  ///< At the locator's address, if the API is not.
    std::list<PeriodicThread> jobs_;
};

}  // namespace tactus::detail
