#include <fstream>

#include <nlohmann/json.hpp>

#include <tactus/control/host/matches/shutdown.hpp>
#include <tactus/control/host/metrics/metric_samples.hpp>
#include <tactus/control/host/notice_log.hpp>
#include <tactus/control/host/server.hpp>
#include <tactus/control/storage/history/database_check.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration tidy_interval = 50ms;
constexpr Duration review_interval = 200ms;
constexpr Duration lone_review_interval = 500ms;
constexpr Duration balance_interval = 2s;
constexpr Duration clearing_interval = 1min;

constexpr std::string_view crash_folder_name = "crashes";

}  // namespace

Server::Server(const ServerConfig& config, MapsByName maps, const Keys& keys,
               HostedMaps::Loader map_loader, std::function<Keys()> key_loader)
    : threads_(config.host.shards),
      key_loader_(std::move(key_loader)),
      keys_(keys),
      tls_(config.tls, expected_names(config, true)),
      folder_(config.data_dir),
      history_(config.history.database_url(folder_.path())),
      objects_(ObjectStore::open(config.storage)),
      event_queue_(config.storage.takes_events
                       ? std::make_unique<EventQueue>(folder_.path() / "events",
                                                      config.storage.events_limit_bytes)
                       : nullptr),
      copies_(history_, config.worlds),
      cluster_(config.cluster.redis ? std::make_unique<ClusterLink>(config.cluster, keys_, tls_)
                                    : nullptr),
      own_checkpoints_(folder_.path() / "checkpoints"),
      memory_(MemoryLimits(config.memory_limit_bytes), threads_.requests + threads_.checkpoints - 1,
              threads_.checkpoints),
      // No ticket opens under this first key, so no player is told that their match is unknown
      // before the host has resumed those that it was running.
      shard_pool_(config.host, ClusterKey(secure_random<Key>())),
      browsers_(config.websocket, config.webtransport, shard_pool_.address(),
                shard_pool_.network().has_port_per_shard() ? shard_pool_.shards() : 1,
                shard_pool_.queues(), keys_, tls_),
      resolved_(cluster_ && has_names(config.advertise)
                    ? std::make_unique<ResolvedAddresses>(
                          with_port(config.advertise, shard_pool_.address().port), config.resolver)
                    : nullptr),
      identity_(identify(config)),
      maps_(std::move(maps), std::move(map_loader)),
      registry_(shard_pool_.shards()),
      matches_(shard_pool_, registry_),
      status_(identity_, shard_pool_, registry_, maps_, keys_, memory_, cluster_.get(),
              resolved_.get()),
      writer_(
          history_, config.history, folder_.path() / "spool",
          [this](const Superseded& news) { supersessions_.note(news.match, news.written_epoch); },
          threads_.history, event_queue_.get()),
      copier_(copies_, writer_, supersessions_, counters_),
      recorder_(config.recordings, folder_.path(), identity_.id, threads_.recordings),
      uploads_(objects_ ? std::make_unique<HostUploads>(*objects_, recorder_, event_queue_.get(),
                                                        history_, writer_, threads_.uploads)
                        : nullptr),
      seats_(cache(), &status_),
      captures_(shard_pool_, counters_),
      checkpointer_(captures_, registry_, {checkpoints(), copier_, writer_, recorder_, seats_},
                    supersessions_, counters_, identity_, cluster_ != nullptr,
                    threads_.checkpoints),
      builder_(maps_, recorder_, memory_, config.cluster.checkpoint_interval),
      lifecycle_(shard_pool_, registry_, checkpointer_, identity_),
      starter_(registry_, builder_, lifecycle_, checkpointer_, copies_, writer_, checkpoints(),
               counters_, identity_, !cluster_),
      audit_(registry_, lifecycle_, starter_, copies_, checkpoints(), cache(), counters_,
             identity_),
      restart_(registry_, starter_, audit_, own_checkpoints_, folder_.path() / crash_folder_name,
               copies_, writer_, maps_, counters_, identity_),
      shard_migrator_(shard_pool_, registry_, matches_, builder_, lifecycle_, counters_),
      host_migrator_(cluster_ ? std::make_unique<HostMigrator>(registry_, lifecycle_, checkpointer_,
                                                               *cluster_, history_, writer_,
                                                               counters_, identity_)
                              : nullptr),
      locks_(redis()),
      join_keys_(redis()),
      first_world_{registry_, history_, cluster_.get(), locks_, identity_},
      travel_(shard_pool_, registry_, matches_, checkpointer_, starter_, maps_, history_,
              cluster_.get(), first_world_, identity_),
      api_{.registry = registry_,
           .restart = restart_,
           .answers = {matches_, checkpointer_, checkpoints(), copies_, history_, writer_,
                       identity_, status_},
           .admin = {shard_pool_, status_, maps_, [this] { return metrics(); },
                     [this] { return reload(); }, [this] { return outages(); }},
           .queries = {api_.answers, matches_, seats_},
           .changes = {api_.answers, matches_, checkpointer_, shard_migrator_, host_migrator_.get(),
                       cluster_.get(), history_, identity_},
           .profiles = {api_.answers, matches_},
           .recordings = {recorder_, registry_, history_, cluster_.get(), objects_.get()},
           .finder = {api_.answers, registry_, seats_, status_, cluster_.get(), locks_,
                      config.cluster.lease / 2 + 2 * config.cluster.checkpoint_interval},
           .tickets = {api_.answers, api_.recordings, registry_, matches_, starter_, status_, maps_,
                       history_, keys_, shard_pool_.network(), builder_, browsers_, api_.finder},
           .joins = {api_.answers, api_.tickets, api_.finder, first_world_, registry_, matches_,
                     status_, locks_, join_keys_},
           .peers = {starter_, travel_, status_, !cluster_},
           .event_files = {event_queue_ ? objects_.get() : nullptr, event_queue_.get()}},
      router_(keys_, history_, {config.requests_per_second, config.pages, config.demo},
              [this](const Call& call) { return api_.answer(call); }) {
    std::string last_reason;
    for (int shard = 0; shard < shard_pool_.shards(); ++shard) {
        const std::string& reason = shard_pool_.started(shard).fallback_reason;
        if (!reason.empty() && reason != last_reason) {
            log(LogLevel::warning, "shard " + std::to_string(shard) + ": " + reason);
        }
        last_reason = reason;
    }
    status_.keep_cordon_in(cordon_file(config));
    check_database(history_);
    if (!cluster_) {
        maintenance_.emplace(history_, config.history, config.webhook);
    }
    if (config.watchdog) {
        watchdog_.emplace(shard_pool_, identity_.id, folder_.path() / crash_folder_name,
                          *config.watchdog,
                          [this](MatchId crashed_match) { report_crash(crashed_match); });
    }
    starter_.may_have_unknown_worlds() = !cluster_ && !folder_.is_new();
    try {
        cluster_ ? report_past_crashes() : resume_worlds();
    } catch (const DatabaseError&) {
        log(LogLevel::warning, restart_.why_unready().empty()
                                   ? "earlier matches must wait for the database"
                                   : "not ready: " + restart_.why_unready());
    }
    rekey();

    http_.emplace(
        config.http, threads_.requests,
        [this](const HttpRequest& request) { return router_.handle(request); },
        HttpLimits{.deadline = config.request_deadline}, Router::lanes(threads_.requests),
        HttpTls{tls_.for_api(), config.tls.accepts_plain});
    status_.open(member_api_address(config, http_->address().port));
    start_jobs(config);
    publish_addresses();
}

/// For a script that asked for port 0. The file appears whole, once the server is serving.
void Server::publish_addresses() const {
    const std::filesystem::path draft = folder_.path() / "addresses.tmp";
    std::ofstream(draft) << dump_json({{"udp", to_string(shard_pool_.address())}, {"http", url()}})
                         << '\n';
    std::error_code ignored;
    std::filesystem::rename(draft, folder_.path() / "addresses.json", ignored);
}

HostLease Server::identify(const ServerConfig& config) const {
    HostLease self{.zone = config.cluster.zone,
                   .has_port_per_shard = shard_pool_.network().has_port_per_shard(),
                   .shards = shard_pool_.shards(),
                   .max_matches = shard_pool_.shards() * config.host.shard.max_matches,
                   .webtransport_port = browsers_.webtransport_port(),
                   .api_has_tls = config.tls.own.is_given()};
    const std::vector<PublicAddress> advertised =
        with_port(config.advertise, shard_pool_.address().port);
    if (has_names(advertised)) {
        self.advertised = advertised;
    }
    self.addresses = resolved_ ? resolved_->current() : numeric_among(advertised);
    if (self.addresses.empty()) {
        self.addresses = shard_pool_.network().addresses();
    }
    if (cluster_) {
        Address& first = self.addresses.front();
        first = reachable_address(first, cluster_->redis.url(), "--advertise");
    }
    // A lone host is the same one after a restart, and so finds its matches in the history.
    self.id = cluster_ ? make_host_id(self.addresses.front())
                       : std::string(lone_host_prefix) + folder_.name();
    return self;
}

/// Members that share a data folder may come back to each other's parts of it, so theirs go by
/// address.
std::filesystem::path Server::cordon_file(const ServerConfig& config) const {
    if (!cluster_ || config.data_dir.empty()) {
        return folder_.path() / "cordoned";
    }
    return config.data_dir / ("cordoned-" + to_string(identity_.main_address()));
}

void Server::start_jobs(const ServerConfig& config) {
    jobs_.emplace_back("tidy", tidy_interval, [this] { tidy(); });
    jobs_.emplace_back("travel", tidy_interval, [this] { travel_.serve_travellers(); });
    for (int thread = 0; thread < threads_.checkpoints; ++thread) {
        jobs_.emplace_back("checkpoints", config.cluster.checkpoint_interval / Checkpointer::shares,
                           [this, thread] { checkpointer_.run_round(thread); });
    }
    jobs_.emplace_back("copies", tidy_interval, [this] { copier_.store_queued(); });
    jobs_.emplace_back("lease", config.cluster.lease / Leases::renewals_in_a_period,
                       [this] { status_.renew(); });
    jobs_.emplace_back("ownership", cluster_ ? review_interval : lone_review_interval,
                       [this] { review_ownership(); });
    if (resolved_) {
        jobs_.emplace_back("names", config.resolve_interval, [this] { resolved_->refresh(); });
    }
    if (config.balances_shards && shard_pool_.shards() > 1) {
        jobs_.emplace_back("balance", balance_interval, [this] { shard_migrator_.balance(); });
    }
}

void Server::review_ownership() {
    audit_.stop_superseded(supersessions_.take());
    if (writer_.is_database_up()) {
        audit_.resolve_doubt();
    }
    if (cluster_) {
        report_past_crashes();
    } else {
        resume_worlds();
    }
    if (host_migrator_ && is_draining()) {
        host_migrator_->drain([this] { return status_.is_stopping(); });
    }
}

CheckpointStore& Server::checkpoints() {
    return cluster_ ? static_cast<CheckpointStore&>(cluster_->cache) : own_checkpoints_;
}

/// The process that died may not have told the cluster which match crashed it.
void Server::report_past_crashes() {
    try {
        for (const PastCrash& crash : has_started_
                                          ? std::vector<PastCrash>{}
                                          : recent_crashes(folder_.path() / crash_folder_name)) {
            cluster_->cache.record_crash(crash.match, crash.host);
        }
        has_started_ = true;
    } catch (const RedisError&) {
        return;  // The next review tries again.
    }
}

void Server::resume_worlds() {
    if (!has_started_) {
        restart_.resume_after_start();
        has_started_ = true;
        rekey();
    } else if (!is_draining() && restart_.may_have_worlds()) {
        restart_.resume_waiting();
    }
    if (const Instant now = SystemClock().now(); now >= clearing_due_) {
        clearing_due_ = now + clearing_interval;
        restart_.clear_finished();
    }
}

bool Server::stop() noexcept {
    if (std::exchange(has_stopped_, true)) {
        return true;
    }
    status_.begin_shutdown();
    http_.reset();
    jobs_.clear();
    watchdog_.reset();
    const std::vector<std::string> losses =
        Shutdown(shard_pool_, registry_, lifecycle_, writer_).run();
    shard_pool_.queues().each_notice([](const Notice& notice) { log(notice); });
    for (const std::string& loss : losses) {
        log(LogLevel::error, loss);
    }
    // Only now, since while the lease lasts nobody takes a match whose result is still on its way.
    status_.give_up_lease();
    if (uploads_) {
        uploads_->finish();
    }
    return losses.empty();
}

bool Server::is_drained() {
    if (!is_draining()) {
        return false;
    }
    // A shard keeps a match that has left until its players have been told where to.
    std::int64_t left = 0;
    for (int shard = 0; shard < shard_pool_.shards(); ++shard) {
        left += static_cast<std::int64_t>(shard_pool_.metrics(shard).matches.value());
    }
    const bool is_idle =
        cluster_ ? left == 0 && registry_.live_count() == 0 && has_written_history()
                 : left <= std::ranges::count_if(registry_.live(), &MatchEntry::is_persistent);
    return is_idle && (!uploads_ || uploads_->are_done());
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
    // A certificate that is about to expire must not wait for a map to be mended, nor the reverse.
    std::optional<InputError> bad_certificate;
    try {
        tls_.reload();
    } catch (const InputError& error) {
        bad_certificate = error;
    }
    const int retuned = reload_maps_and_keys();
    if (bad_certificate) {
        throw InputError(bad_certificate->what());
    }
    return retuned;
}

int Server::reload_maps_and_keys() {
    int retuned = 0;
    try {
        const Keys keys = key_loader_ ? key_loader_() : *keys_.current();
        const auto former = maps_.current();
        maps_.reload([&](const MapsByName& maps) {
            retuned = matches_.retune(maps);
            for (const auto& [name, old] : *former) {
                const auto now = maps.find(name);
                if (now == maps.end() || now->second.map->hash() != old.map->hash() ||
                    now->second.settings != old.settings) {
                    memory_.forget_sizes(name);
                }
            }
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
    if (!restart_.why_unready().empty()) {
        return;
    }
    const ClusterKey key = keys_.current()->cluster_key();
    for (int index = 0; index < shard_pool_.shards(); ++index) {
        shard_pool_.retry_until_done(index, [&](Shard& shard) { shard.rekey(key); });
    }
}

void Server::tidy() {
    shard_pool_.queues().each_notice([](const Notice& notice) { log(notice); });
    lifecycle_.collect_retired();
    builder_.give_back_memory(SystemClock().now());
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
    return http_->url();
}

std::vector<Outage> Server::outages() {
    std::vector<Outage> outages = dependency_outages(redis(), history_);
    if (const int stuck = watchdog_ ? watchdog_->stuck_shards() : 0; stuck > 0) {
        outages.push_back({"shards", std::to_string(stuck) + " shard(s) have stopped waking"});
    }
    if (std::string reason = restart_.why_unready(); !reason.empty()) {
        outages.push_back({"worlds", std::move(reason)});
    }
    return outages;
}

std::string Server::metrics() const {
    MetricSamples samples;
    samples.add_host(counters_, status_.describe(), watchdog_ ? watchdog_->stuck_shards() : 0);
    samples.add(writer_.figures());
    samples.add(recorder_.figures());
    if (uploads_) {
        samples.add(uploads_->figures());
    }
    samples.add_websockets(browsers_.websockets());
    samples.add_webtransport(browsers_.webtransport());
    samples.add(tls_);
    if (cluster_) {
        samples.add(cluster_->redis);
    } else {
        samples.add(maintenance_->figures());
    }
    return prometheus_text(&shard_pool_, samples.all());
}

}  // namespace tactus::detail
