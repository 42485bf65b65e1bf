#include <fstream>

#include <fmt/format.h>

#include <tactus/control/host/matches/restart.hpp>
#include <tactus/control/host/metrics/metric_samples.hpp>
#include <tactus/control/host/notice_log.hpp>
#include <tactus/control/host/server.hpp>
#include <tactus/control/storage/history/database_check.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

/// A handler mostly waits for a shard's next wake, so there can be more than there are cores.
constexpr int http_threads = 8;

constexpr Duration tidy_interval = 50ms;
constexpr Duration review_interval = 200ms;
constexpr Duration balance_interval = 2s;
constexpr Duration clearing_interval = 1min;

constexpr std::string_view crash_folder_name = "crashes";

}  // namespace

Server::Server(const ServerConfig& config, MapsByName maps, const Keys& keys,
               HostedMaps::Loader map_loader, std::function<Keys()> key_loader)
    : key_loader_(std::move(key_loader)),
      keys_(keys),
      folder_(config.data_dir),
      history_(config.history.database_url(folder_.path())),
      cluster_(config.cluster.redis ? std::make_unique<ClusterLink>(config.cluster, keys_)
                                    : nullptr),
      own_checkpoints_(folder_.path() / "checkpoints"),
      // No ticket opens under this key. So nobody is told that their match is unknown, before the
      // host has seen to those that it was running.
      host_(config.host, ClusterKey(secure_random<Key>())),
      identity_(identify(config)),
      maps_(std::move(maps), std::move(map_loader)),
      matches_(host_),
      writer_(
          history_, config.history, folder_.path() / "spool",
          [this](const Superseded& news) { supersessions_.note(news.match, news.written_epoch); }),
      recorder_(config.recordings, folder_.path(), identity_.id),
      checkpointer_({host_, identity_.id, writer_, recorder_,
                     cluster_ ? static_cast<CheckpointStore&>(cluster_->cache) : own_checkpoints_,
                     cluster_ ? &cluster_->cache : nullptr, supersessions_, counters_}),
      status_(identity_, host_, matches_, checkpointer_, maps_, keys_, cluster_.get()),
      parts_{host_,          matches_,  maps_,
             checkpointer_,  status_,   history_,
             writer_,        recorder_, checkpointer_.checkpoints(),
             cluster_.get(), counters_},
      lifecycle_(parts_),
      migrator_(parts_, lifecycle_),
      travel_(parts_, lifecycle_),
      api_({parts_, lifecycle_, migrator_, travel_, keys_, [this] { return metrics(); },
            [this] { return reload(); }}),
      router_(keys_, history_, {config.requests_per_second, config.pages, config.demo},
              [this](const Call& call) { return api_.answer(call); }) {
    std::string last_reason;
    for (int shard = 0; shard < host_.shards(); ++shard) {
        const std::string& reason = host_.started(shard).fallback_reason;
        if (!reason.empty() && reason != last_reason) {
            log(LogLevel::warning, "shard " + std::to_string(shard) + ": " + reason);
        }
        last_reason = reason;
    }
    check_database(history_);
    if (!cluster_) {
        maintenance_.emplace(history_, config.history, config.webhook);
    }
    if (config.watchdog) {
        watchdog_.emplace(host_, identity_.id, folder_.path() / crash_folder_name, *config.watchdog,
                          [this](MatchId crashed_match) { report_crash(crashed_match); });
    }
    try {
        pick_up();
    } catch (const DatabaseError&) {
        log(LogLevel::warning, "earlier matches must wait for the database");
    }
    rekey();

    if (config.websocket.is_enabled) {
        websockets_.emplace(
            with_port({config.websocket.listen.value_or(host_.address())}, host_.address().port)[0],
            config.websocket, host_.queues());
    }
    http_.emplace(config.http, http_threads,
                  [this](const HttpRequest& request) { return router_.handle(request); });
    const Address api =
        with_port({config.cluster.api.value_or(config.http)}, http_->address().port)[0];
    status_.open(cluster_ ? reachable_address(api, cluster_->redis.url(), "cluster.api") : api);
    start_jobs(config);
    publish_addresses();
}

/// For a script that asked for port 0. The file appears whole, once the server is serving.
void Server::publish_addresses() const {
    const std::filesystem::path draft = folder_.path() / "addresses.tmp";
    std::ofstream(draft) << fmt::format(R"({{"udp": "{}", "http": "{}"}})",
                                        to_string(host_.address()), url())
                         << '\n';
    std::error_code ignored;
    std::filesystem::rename(draft, folder_.path() / "addresses.json", ignored);
}

HostLease Server::identify(const ServerConfig& config) const {
    HostLease self{.zone = config.cluster.zone,
                   .addresses = with_port(config.advertise, host_.address().port),
                   .has_port_per_shard = host_.network().has_port_per_shard(),
                   .shards = host_.shards(),
                   .max_matches = host_.shards() * config.host.shard.max_matches};
    if (self.addresses.empty()) {
        self.addresses = host_.network().addresses();
    }
    if (cluster_) {
        Address& first = self.addresses.front();
        first = reachable_address(first, cluster_->redis.url(), "--advertise");
    }
    // A lone host is the same one after a restart, and so finds its matches in the history.
    self.id = cluster_ ? make_host_id(self.addresses.front()) : "lone/" + folder_.name();
    return self;
}

void Server::start_jobs(const ServerConfig& config) {
    jobs_.emplace_back("tidy", tidy_interval, [this] { tidy(); });
    jobs_.emplace_back("travel", tidy_interval, [this] { travel_.see_travellers_off(); });
    jobs_.emplace_back("checkpoints", config.cluster.checkpoint_interval / Checkpointer::shares,
                       [this] { checkpointer_.run_round(); });
    jobs_.emplace_back("lease", config.cluster.lease / Leases::renewals_in_a_period,
                       [this] { status_.renew(); });
    jobs_.emplace_back("custody", review_interval, [this] {
        lifecycle_.review(supersessions_);
        pick_up();
        if (cluster_ && is_draining()) {
            migrator_.drain(is_stopping_);
        }
    });
    if (!cluster_) {
        jobs_.emplace_back("clearing", clearing_interval,
                           [this] { clear_finished(parts_, own_checkpoints_); });
    }
    if (config.balances_shards && host_.shards() > 1) {
        jobs_.emplace_back("balance", balance_interval, [this] { migrator_.balance(); });
    }
}

void Server::pick_up() {
    if (has_picked_up_) {
        return;
    }
    const std::vector<PastCrash> crashes = recent_crashes(folder_.path() / crash_folder_name);
    if (!cluster_) {
        pick_up_after_restart(parts_, lifecycle_, own_checkpoints_, crashes);
    }
    try {
        // The process that died may not have got its last words out.
        for (const PastCrash& crash : cluster_ ? crashes : std::vector<PastCrash>{}) {
            cluster_->cache.record_crash(crash.match, crash.host);
        }
        has_picked_up_ = true;
    } catch (const RedisError&) {
        has_picked_up_ = false;
    }
}

Server::~Server() {
    api_.begin_shutdown();
    is_stopping_ = true;
    http_.reset();
    jobs_.clear();
    watchdog_.reset();
    try {
        put_away_matches();
    } catch (const std::exception& error) {
        log(LogLevel::error, std::string("not every match was put away: ") + error.what());
    }
}

void Server::put_away_matches() {
    for (const std::shared_ptr<MatchEntry>& entry : checkpointer_.entries()) {
        if (const MatchLock match_lock(entry);
            match_lock && match_lock->is_persistent && !cluster_) {
            MatchCapture capture = checkpointer_.freeze(match_lock, Checkpoint::recovery);
            if (checkpointer_.commit(match_lock, capture) == StoreResult::stored) {
                lifecycle_.stop_and_redirect(match_lock, {DisconnectReason::server_shutdown});
            }
        }
    }
    for (int index = 0; index < host_.shards(); ++index) {
        host_.call(index, [](Shard& shard) {
            shard.each_match([&](Match& match) {
                if (match.status() < Match::Status::ended) {
                    match.end(DisconnectReason::server_shutdown, shard.now());
                }
            });
        });
    }
    for (int share = 0; share < Checkpointer::shares; ++share) {
        checkpointer_.run_round();
    }
    host_.stop();
    tidy();
    // While the lease lasts, nobody takes a match whose result is still on its way.
    if (!writer_.flush()) {
        log(LogLevel::warning, "history is left in the spool, until the next start on this folder");
    }
    status_.give_up_lease();
}

bool Server::is_drained() {
    if (!is_draining()) {
        return false;
    }
    // A shard keeps a match that has left until its players have been told where to.
    std::int64_t left = 0;
    for (int shard = 0; shard < host_.shards(); ++shard) {
        left += static_cast<std::int64_t>(host_.metrics(shard).matches.value());
    }
    if (cluster_) {
        return left == 0 && checkpointer_.size() == 0 && has_written_history();
    }
    return left <= std::ranges::count_if(checkpointer_.entries(), &MatchEntry::is_persistent);
}

/// Once the lease is given up, a match whose result is only in the spool would be marked crashed.
bool Server::has_written_history() {
    const WriterFigures figures = writer_.figures();
    if ((figures.database_up || figures.spool_bytes == 0) && writer_.flush()) {
        return true;
    }
    if (!std::exchange(waits_for_database_, true)) {
        log(LogLevel::warning, "the drain waits for " + history_.name() + " to take the spool");
    }
    return false;
}

int Server::reload() {
    int retuned = 0;
    try {
        const Keys keys = key_loader_ ? key_loader_() : *keys_.current();
        maps_.reload([&](const MapsByName& maps) {
            retuned = matches_.retune(maps);
            keys_.replace(keys);
            rekey();
        });
    } catch (const InputError& error) {
        log(LogLevel::error,
            std::string("not reloaded, so the old maps and keys stay: ") + error.what());
        throw;
    }
    status_.renew();
    log(LogLevel::info,
        "reloaded the maps and keys, and retuned " + std::to_string(retuned) + " match(es)");
    return retuned;
}

void Server::rekey() {
    const ClusterKey key = keys_.current()->cluster_key();
    for (int index = 0; index < host_.shards(); ++index) {
        host_.retry_until_done(index, [&](Shard& shard) { shard.rekey(key); });
    }
}

void Server::tidy() {
    host_.queues().each_notice([](const Notice& notice) { log(notice); });
    matches_.collect_retired([&](Match& match) { checkpointer_.settle(match); });
}

void Server::report_crash(MatchId crashed_match) {
    try {
        if (cluster_ && crashed_match != MatchId{}) {
            cluster_->cache.record_crash(crashed_match, identity_.id);
        }
    } catch (const RedisError& error) {
        log(LogLevel::error, error.what());
    }
    status_.give_up_lease();
}

std::string Server::url() const {
    return "http://" + to_string(http_->address());
}

std::string Server::metrics() const {
    MetricSamples samples;
    samples.add_host(counters_, status_.describe(), watchdog_ ? watchdog_->stuck_shards() : 0);
    samples.add(writer_.figures());
    samples.add(recorder_.figures());
    if (websockets_) {
        samples.add(websockets_->counters());
    }
    if (cluster_) {
        samples.add(cluster_->redis);
    } else {
        samples.add(maintenance_->figures());
    }
    return prometheus_text(&host_, samples.all());
}

}  // namespace tactus::detail
