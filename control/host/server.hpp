// A whole host: the shards, the API in front of them, and the threads that keep its matches safe.
// Given Redis it is a member of a cluster, and otherwise it is complete by itself.
#pragma once

#include <tactus/control/host/browser_access.hpp>
#include <tactus/control/host/config/server_config.hpp>
#include <tactus/control/host/control_threads.hpp>
#include <tactus/control/host/host_uploads.hpp>
#include <tactus/control/host/matches/restart.hpp>
#include <tactus/control/host/matches/watchdog.hpp>
#include <tactus/control/host/routes/host_api.hpp>
#include <tactus/control/http/server.hpp>
#include <tactus/control/storage/checkpoints/checkpoint_folder.hpp>
#include <tactus/control/storage/data_folder.hpp>
#include <tactus/control/storage/history/maintenance.hpp>

namespace tactus::detail {

class Server {
public:
    /// Is serving when it returns, or throws std::runtime_error with advice.
    Server(const ServerConfig& config, MapsByName maps, const Keys& keys,
           HostedMaps::Loader map_loader = {}, std::function<Keys()> key_loader = {});

    ~Server() { stop(); }

    /// Saves the persistent worlds, whose players keep trying to reconnect, and ends all other
    /// matches. False if anything could not be saved; the log then says what. A second call does
    /// nothing.
    bool stop() noexcept;

    /// Reads the keys and the maps again: tuning applies to running matches, and all else to new
    /// ones. Returns how many matches were retuned. A bad file is logged and thrown, and nothing
    /// changes. Certificates are read again too, and stand or fall apart from the rest.
    int reload();

    /// Takes no more matches, and hands on those that it can.
    void drain() { status_.drain(); }
    bool is_draining() const { return status_.is_draining(); }

    /// It is draining, and no match is left that stopping would end. The object store must have
    /// its files too, and in a cluster the database its history, which this may wait for. For one
    /// thread.
    bool is_drained();

    const ShardPool& shard_pool() const { return shard_pool_; }
    HostLease describe() const { return status_.describe(); }
    std::string url() const;
    bool has_pages() const { return router_.has_pages(); }

private:
    HostLease identify(const ServerConfig& config) const;
    std::filesystem::path cordon_file(const ServerConfig& config) const;
    int reload_maps_and_keys();
    CheckpointStore& checkpoints();
    ReconnectCache* cache() { return cluster_ ? &cluster_->cache : nullptr; }
    Redis* redis() { return cluster_ ? &cluster_->redis : nullptr; }
    void review_ownership();
    void start_jobs(const ServerConfig& config);
    void publish_addresses() const;
    void report_past_crashes();
    void resume_worlds();
    bool has_written_history();
    void rekey();
    void tidy();
    void report_crash(MatchId crashed_match);
    std::vector<Outage> outages();
    std::string metrics() const;

    const ControlThreads threads_;
    std::function<Keys()> key_loader_;
    LiveKeys keys_;
    LiveTls tls_;
    ControlCounters counters_;
    DataFolder folder_;
    HistoryStore history_;
    std::unique_ptr<ObjectStore> objects_;     ///< Null if all stays local.
    std::unique_ptr<EventQueue> event_queue_;  ///< Null if events go to the database.
    WorldCopies copies_;
    std::optional<HistoryMaintenance>
        maintenance_;  ///< In a cluster that is the coordinators' work.
    std::unique_ptr<ClusterLink> cluster_;
    CheckpointFolder own_checkpoints_;

    MemoryBudget memory_;  ///< It outlives the shards, whose matches are charged to it.
    ShardPool shard_pool_;
    BrowserAccess browsers_;
    std::unique_ptr<ResolvedAddresses> resolved_;  ///< Null but in a cluster, with a name.
    const HostLease identity_;
    HostedMaps maps_;
    MatchRegistry registry_;
    LiveMatches matches_;
    HostStatus status_;

    Supersessions supersessions_;
    HistoryWriter writer_;
    WorldCopier copier_;
    Recorder recorder_;
    std::unique_ptr<HostUploads> uploads_;  ///< Null if all stays local.
    SeatIndex seats_;
    ShardCaptures captures_;
    Checkpointer checkpointer_;

    MatchBuilder builder_;
    MatchLifecycle lifecycle_;
    MatchStarter starter_;
    OwnershipAudit audit_;
    Restart restart_;  ///< Used only by a lone host.
    ShardMigrator shard_migrator_;
    std::unique_ptr<HostMigrator> host_migrator_;  ///< Null on a lone host.
    ClusterLocks locks_;
    JoinKeys join_keys_;
    FirstWorld first_world_;
    TravelService travel_;

    HostApi api_;
    Router router_;

    bool has_started_ = false;  ///< It has dealt with what the last process on its folder left.
    Instant clearing_due_;      ///< When a lone host next removes ended matches' checkpoints.
    bool has_stopped_ = false;
    bool waits_for_database_ = false;
    std::optional<Watchdog> watchdog_;
    std::optional<HttpServer> http_;
    std::list<PeriodicThread> jobs_;
};

}  // namespace tactus::detail
