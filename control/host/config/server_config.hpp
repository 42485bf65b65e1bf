// The settings of `tactus serve` and `tactus coordinator`.
#pragma once

#include <optional>

#include <tactus/control/cluster/public_address.hpp>
#include <tactus/control/cluster/settings.hpp>
#include <tactus/control/http/browser_settings.hpp>
#include <tactus/control/http/message.hpp>
#include <tactus/control/http/tls/live_tls.hpp>
#include <tactus/control/storage/history/settings.hpp>
#include <tactus/control/storage/objects/settings.hpp>
#include <tactus/control/storage/recordings/settings.hpp>
#include <tactus/control/storage/worlds/settings.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/shard/shard_pool.hpp>

namespace tactus::detail {

inline constexpr const char* default_data_dir = "tactus-data";

struct ServerConfig {
    ShardPoolSettings host;
    Address http = Address::ipv4({127, 0, 0, 1}, 8080);

    /// What tickets tell players to connect to, in order. Port 0 stands for the bound port.
    std::vector<PublicAddress> advertise;

    /// How a member of a cluster finds where its own names point, and how often.
    NameResolver resolver = resolve_with_system;
    Duration resolve_interval = 10s;

    std::filesystem::path maps;      ///< Empty: the bundled ones.
    std::filesystem::path pages;     ///< The same.
    std::filesystem::path data_dir;  ///< Empty: a temporary folder.
    LogLevel log_level = LogLevel::info;
    int requests_per_second = 10'000;
    Duration request_deadline = 5s;
    std::int64_t memory_limit_bytes = 0;  ///< Zero: only the system's limits count.
    bool balances_shards = true;

    /// How long a shard may be stuck before the process stops; zero is for ever. With none, crashes
    /// are not recorded either, which suits a server that shares its process.
    std::optional<Duration> watchdog;

    ClusterSettings cluster;
    HistorySettings history;
    WorldSettings worlds;
    WebhookSettings webhook;
    RecordingSettings recordings;
    StorageSettings storage;
    WebSocketSettings websocket;
    WebTransportSettings webtransport;
    TlsSettings tls;

    /// Only `tactus demo` has this. It gets the routes under /demo/, which need no key.
    std::function<HttpResponse(const HttpRequest&)> demo;
};

/// From flags or the environment, as typed. An empty one leaves the file's value.
struct ServerOverrides {
    std::string udp;
    std::string http;
    std::vector<std::string> advertise;
    std::string shards;
    std::string backend;
    std::string maps;
    std::string data_dir;
    std::string log_level;
    std::string redis;
    std::string database;
    std::string zone;
    std::string tls_certificate;
    std::string tls_key;
    std::string ca_file;
};

/// Relative paths in the file are taken from the file's own folder.
ServerConfig read_server_config(const ConfigTable& file);

void apply(const ServerOverrides& overrides, ServerConfig& config);

/// The file if one is named, then the overrides, and the webhook's and the object store's secrets
/// from the environment.
ServerConfig load_server_config(const std::string& file, const ServerOverrides& overrides);

/// With this port where they have 0.
std::vector<PublicAddress> with_port(std::vector<PublicAddress> addresses, std::uint16_t port);

/// Where other members reach a host's API, once that is bound to `bound_port`.
Address member_api_address(const ServerConfig& config, std::uint16_t bound_port);

ExpectedNames expected_names(const ServerConfig& config, bool is_host);

// For the readers of its tables. `text` is the key's value.
Address read_address(const ConfigTable& table, std::string_view key, const std::string& text);
std::filesystem::path read_path(const ConfigTable& table, std::string_view key,
                                const std::filesystem::path& fallback);

std::string_view name_of(Backend backend);

}  // namespace tactus::detail
