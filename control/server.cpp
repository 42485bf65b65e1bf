#include <tactus/control/server.hpp>
#include <tactus/control/travel.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus {
namespace {

/// A handler mostly waits for a shard's next wake, so there can be more than there are cores.
constexpr int http_threads = 8;
constexpr Duration tidy_interval = 50ms;

}  // namespace

Server::Server(const ServerConfig& config, MapsByName maps, const Keys& keys,
               HostedMaps::Loader reloader)
    : host_(config.host, ClusterKey(keys.cluster)),
      maps_(std::move(maps), std::move(reloader)),
      matches_(host_),
      api_(host_, matches_, maps_, keys, config.advertise),
      http_(config.http, http_threads,
            [this](const HttpRequest& request) { return api_.handle(request); }),
      housekeeper_([this](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
              std::this_thread::sleep_for(tidy_interval);
              tidy();
              see_travellers_off();
          }
      }) {
    std::string last_reason;
    for (int shard = 0; shard < host_.shards(); ++shard) {
        const std::string& reason = host_.started(shard).fallback_reason;
        if (!reason.empty() && reason != last_reason) {
            log(LogLevel::warning, "shard " + std::to_string(shard) + ": " + reason);
        }
        last_reason = reason;
    }
}

Server::~Server() {
    api_.begin_shutdown();
    host_.stop();
    tidy();
}

std::string Server::url() const {
    return "http://" + to_string(http_.address());
}

void Server::see_travellers_off() {
    try {
        unfinished_ = unfinished_ ? unfinished_ : host_.exchange().next_departure();
        for (; unfinished_; unfinished_ = host_.exchange().next_departure()) {
            arrange_travel(*unfinished_, *maps_.current(), matches_);
        }
    } catch (const ShardUnresponsive& error) {
        log(LogLevel::warning, std::string("a player's travel must wait: ") + error.what());
    }
}

void Server::tidy() {
    host_.exchange().each_notice([](const Notice& notice) { log(notice); });
    matches_.collect_retired();
}

}  // namespace tactus
