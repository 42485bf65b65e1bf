#include <tactus/control/server.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus {
namespace {

/// A handler mostly waits for a shard's next wake, so there can be more than there are cores.
constexpr int http_threads = 8;
constexpr Duration tidy_interval = 50ms;

}  // namespace

Server::Server(const ServerConfig& config, std::map<std::string, HostedMap> maps, const Keys& keys)
    : host_(config.host, ClusterKey(keys.cluster)),
      matches_(host_),
      api_(host_, matches_, std::move(maps), keys, config.advertise),
      http_(config.http, http_threads,
            [this](const HttpRequest& request) { return api_.handle(request); }),
      housekeeper_([this](const std::stop_token& stop) {
          while (!stop.stop_requested()) {
              std::this_thread::sleep_for(tidy_interval);
              tidy();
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

void Server::tidy() {
    host_.exchange().each_notice([](const Notice& notice) { log(notice); });
    matches_.collect_retired();
}

}  // namespace tactus
