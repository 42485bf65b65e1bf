// A whole host: the shards, the API in front of them, and the threads that keep its matches safe.
// Given Redis it is a member of a cluster, and otherwise it is complete by itself.
#pragma once

#include <tactus/control/host/config/server_config.hpp>
#include <tactus/control/host/matches/watchdog.hpp>
#include <tactus/control/host/routes/host_api.hpp>
#include <tactus/control/http/server.hpp>
#include <tactus/control/http/websocket_server.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_folder.hpp>
#include <tactus/control/storage/data_folder.hpp>
#include <tactus/control/storage/history/maintenance.hpp>

namespace tactus::detail {

class Server {
public:
    /// Is serving when it returns, or throws std::runtime_error with advice.
    Server(const ServerConfig& config, MapsByName maps, const Keys& keys,
           HostedMaps::Loader map_loader = {}, std::function<Keys()> key_loader = {});

    /// Tells every player that the server is shutting down. A lone host's persistent matches are
    /// saved, and all others end. It takes under a second.
    ~Server();

    /// Reads the keys and the maps again: tuning applies to running matches, and all else to new
    /// ones. Returns how many matches were retuned. A bad file is logged and thrown, and nothing
    /// changes.
    int reload();

    /// Takes no more matches, and hands on those that it can.
    void drain() { status_.drain(); }
    bool is_draining() const { return status_.is_draining(); }

    /// It is draining, and no match is left that stopping would end. In a cluster its history
    /// must be in the database too, which this may wait for. For one thread.
    bool is_drained();

    const Host& host() const { return host_; }
    HostLease describe() const { return status_.describe(); }
    std::string url() const;
    bool has_pages() const { return router_.has_pages(); }

private:
    HostLease identify(const ServerConfig& config) const;
    void start_jobs(const ServerConfig& config);
    void publish_addresses() const;
    void pick_up();
    bool has_written_history();
    void rekey();
    void tidy();
    void report_crash(MatchId crashed_match);
    void put_away_matches();
    std::string metrics() const;

    std::function<Keys()> key_loader_;
    LiveKeys keys_;
    ControlCounters counters_;
    DataFolder folder_;
    HistoryStore history_;
    std::optional<HistoryMaintenance>
        maintenance_;  ///< In a cluster that is the coordinators' work.
    std::unique_ptr<ClusterLink> cluster_;
    CheckpointFolder own_checkpoints_;

    Host host_;
    const HostLease identity_;
    HostedMaps maps_;
    MatchDirectory matches_;
    Supersessions supersessions_;
    HistoryWriter writer_;
    Recorder recorder_;
    Checkpointer checkpointer_;
    HostStatus status_;
    const MatchLifecycle::Parts parts_;
    MatchLifecycle lifecycle_;
    Migrator migrator_;
    TravelService travel_;
    HostApi api_;
    Router router_;

    std::atomic<bool> has_picked_up_{false};
    std::atomic<bool> is_stopping_{false};
    bool waits_for_database_ = false;
    std::optional<Watchdog> watchdog_;
    std::optional<WebSocketServer> websockets_;
    std::optional<HttpServer> http_;
    std::list<PeriodicThread> jobs_;
};

}  // namespace tactus::detail
