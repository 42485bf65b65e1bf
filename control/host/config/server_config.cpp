#include <charconv>

#include <fmt/format.h>

#include <tactus/control/cluster/cluster_config.hpp>
#include <tactus/control/host/config/dpdk_config.hpp>
#include <tactus/control/host/config/listener_config.hpp>
#include <tactus/control/host/config/server_config.hpp>
#include <tactus/control/host/config/xdp_config.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/toml/durations.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/shard/cpus.hpp>

namespace tactus::detail {
namespace {

constexpr std::array<std::string_view, 5> backend_names{"auto", "uring", "socket", "dpdk", "xdp"};
constexpr std::array<std::string_view, 3> zero_copy_names{"auto", "on", "off"};

std::string not_an_address(std::string_view text) {
    return fmt::format(
        "\"{}\" is not an address and port; write it as 127.0.0.1:7777 or [::1]:7777",
        excerpt(text));
}

std::string not_a_public_address(std::string_view text) {
    return fmt::format(
        "\"{}\" is not an address or a DNS name; write it as 203.0.113.7:7777, [2001:db8::7]:7777 "
        "or play.example:7777",
        excerpt(text));
}

/// What is wrong with a list of addresses for tickets, if anything.
std::optional<std::string> fault_in(const std::vector<PublicAddress>& advertised) {
    if (advertised.size() > Ticket::max_routes) {
        return fmt::format("a ticket holds {} addresses at most; list fewer", Ticket::max_routes);
    }
    if (std::ranges::any_of(advertised, [](const PublicAddress& one) {
            return !one.is_named() && one.address.is_wildcard();
        })) {
        return "players cannot connect to 0.0.0.0 or [::]; give this host's public address";
    }
    return {};
}

void read_shards(const ConfigTable& table, ShardPoolSettings& host) {
    const std::vector<int> allowed = allowed_cpus();
    for (const double cpu : table.numbers("cpus", 0, max_shards, 0, 1023)) {
        if (std::ranges::count(allowed, cpu) == 0) {
            table.fail("cpus", fmt::format("this process may not use CPU {}; choose among {}", cpu,
                                           fmt::join(allowed, ", ")));
        }
        host.cpus.push_back(static_cast<int>(cpu));
    }
    const auto one_each =
        host.cpus.empty() ? std::min(usable_cpu_count(), max_shards) : std::ssize(host.cpus);
    host.shards = static_cast<int>(table.integer("count", one_each, 1, max_shards));
    host.pin = table.boolean("pin", host.pin);
    host.realtime = table.boolean("realtime", host.realtime);
    host.steer = table.boolean("steer", host.steer);
    ShardSettings& shard = host.shard;
    shard.wake_interval = table.integer("wake_us", shard.wake_interval / 1us, 100, 10'000) * 1us;
    shard.max_matches = static_cast<int>(
        table.integer("max_matches", shard.max_matches, 1, MatchTable::max_capacity));
}

void read_gateway(const ConfigTable& table, GatewaySettings& gateway) {
    gateway.hellos_per_address_per_second = static_cast<int>(table.integer(
        "hellos_per_address_per_second", gateway.hellos_per_address_per_second, 1, 1'000'000));
    gateway.key_exchanges_per_wake = static_cast<int>(
        table.integer("key_exchanges_per_wake", gateway.key_exchanges_per_wake, 1, 1000));
}

RecordingSettings read_recordings(const ConfigTable& table) {
    RecordingSettings settings;
    const auto read_mebibytes = [&](std::string_view key, std::uint64_t fallback, int min) {
        return static_cast<std::uint64_t>(
                   table.integer(key, static_cast<std::int64_t>(fallback >> 20), min, 1 << 30))
               << 20;
    };
    settings.is_enabled = table.boolean("enabled", settings.is_enabled);
    settings.limit_bytes = read_mebibytes("limit_mib", settings.limit_bytes, 1);
    settings.keep_free_bytes = read_mebibytes("keep_free_mib", settings.keep_free_bytes, 0);
    const double day = to_seconds(24h);
    settings.retention = from_seconds(
        table.number("retention_days", to_seconds(settings.retention) / day, 0, 36'500) * day);
    return settings;
}

WorldSettings read_worlds(const ConfigTable& table) {
    WorldSettings settings;
    settings.copy_interval = read_seconds(table, "copy_s", settings.copy_interval, 1s, 1h);
    settings.copies_kept = static_cast<int>(table.integer("keep", settings.copies_kept, 1, 100));
    return settings;
}

[[noreturn]] void bad_flag(std::string_view flag, std::string_view problem) {
    std::string variable = "TACTUS_";
    for (const char letter : flag) {
        variable += letter == '-' ? '_' : static_cast<char>(letter - 'a' + 'A');
    }
    throw InputError(fmt::format("--{} (or {}): {}", flag, variable, problem));
}

Address address_flag(std::string_view flag, const std::string& text) {
    const std::optional<Address> address = parse_address(text);
    if (!address) {
        bad_flag(flag, not_an_address(text));
    }
    return *address;
}

std::size_t choice_flag(std::string_view flag, const std::string& text,
                        std::span<const std::string_view> options) {
    const auto found = std::ranges::find(options, text);
    if (found == options.end()) {
        bad_flag(flag, fmt::format("\"{}\" is not known; use one of {}", excerpt(text),
                                   fmt::join(options, ", ")));
    }
    return static_cast<std::size_t>(found - options.begin());
}

void apply_cluster(const ServerOverrides& overrides, ServerConfig& config) {
    if (!overrides.zone.empty()) {
        if (const std::optional<std::string> fault = fault_in_zone(overrides.zone)) {
            bad_flag("zone", *fault);
        }
        config.cluster.zone = overrides.zone;
    }
    if (!overrides.database.empty()) {
        config.history.database = overrides.database;
    }
    if (!overrides.redis.empty()) {
        config.cluster.redis = RedisUrl::parse(overrides.redis);
        if (config.history.database.empty()) {
            bad_flag("database",
                     "a cluster needs one that all its members share, such as "
                     "postgresql://tactus@db.internal/tactus");
        }
    }
}

void apply_tls(const ServerOverrides& overrides, ServerConfig& config) {
    CertificateFiles& own = config.tls.own;
    if (!overrides.tls_certificate.empty()) {
        own.certificate = overrides.tls_certificate;
    }
    if (!overrides.tls_key.empty()) {
        own.key = overrides.tls_key;
    }
    if (!overrides.ca_file.empty()) {
        config.tls.ca_file = overrides.ca_file;
    }
    if (own.certificate.empty() != own.key.empty()) {
        bad_flag(own.key.empty() ? "tls-key" : "tls-certificate",
                 "TLS needs both a certificate and its key, which may be one file");
    }
    if (config.webtransport.is_enabled && !config.webtransport.generates_certificates &&
        !own.is_given() && !config.tls.browser.is_given()) {
        throw InputError(
            "webtransport.certificate is \"tls\", and there is none; give tls.certificate or "
            "tls.browser_certificate");
    }
}

}  // namespace

Address read_address(const ConfigTable& table, std::string_view key, const std::string& text) {
    const std::optional<Address> address = parse_address(text);
    if (!address) {
        table.fail(key, not_an_address(text));
    }
    return *address;
}

std::filesystem::path read_path(const ConfigTable& table, std::string_view key,
                                const std::filesystem::path& fallback) {
    const std::string text = table.text(key, fallback.string());
    return table.has(key) && !text.empty() ? table.path().parent_path() / text : fallback;
}

std::string_view name_of(Backend backend) {
    return backend_names[static_cast<int>(backend)];
}

ServerConfig read_server_config(const ConfigTable& file) {
    ServerConfig config;
    config.host.udp = read_address(file, "udp", file.text("udp", to_string(config.host.udp)));
    config.http = read_address(file, "http", file.text("http", to_string(config.http)));
    for (const std::string& text : file.texts("advertise")) {
        const std::optional<PublicAddress> address = parse_public_address(text);
        if (!address) {
            file.fail("advertise", not_a_public_address(text));
        }
        config.advertise.push_back(*address);
    }
    if (const std::optional<std::string> fault = fault_in(config.advertise)) {
        file.fail("advertise", *fault);
    }
    config.maps = read_path(file, "maps", config.maps);
    config.pages = read_path(file, "pages", config.pages);
    config.data_dir = read_path(file, "data_dir", default_data_dir);
    config.log_level = static_cast<LogLevel>(
        file.choice("log_level", log_level_names, static_cast<std::size_t>(config.log_level)));
    config.host.transport.backend = static_cast<Backend>(file.choice("backend", backend_names, 0));
    config.host.transport.zero_copy =
        static_cast<ZeroCopy>(file.choice("zero_copy", zero_copy_names, 0));
    config.host.transport.dpdk = read_dpdk_config(file.table("dpdk"));
    config.host.transport.xdp = read_xdp_config(file.table("xdp"));
    read_shards(file.table("shards"), config.host);
    read_gateway(file.table("gateway"), config.host.shard.gateway);
    config.balances_shards = file.table("shards").boolean("balance", config.balances_shards);
    config.watchdog = read_seconds(file.table("shards"), "watchdog_s", 3s, 0s, 1h);
    config.requests_per_second = static_cast<int>(
        file.table("api").integer("requests_per_second", config.requests_per_second, 1, 1'000'000));
    config.request_deadline =
        read_seconds(file.table("api"), "deadline_s", config.request_deadline, 100ms, 10min);
    config.memory_limit_bytes = file.table("memory").integer("limit_mib", 0, 0, 1 << 30) << 20;
    config.cluster = read_cluster_config(file.table("cluster"));
    config.history = read_history_settings(file.table("history"));
    config.worlds = read_worlds(file.table("worlds"));
    config.webhook = read_webhook_settings(file.table("webhook"));
    config.recordings = read_recordings(file.table("recordings"));
    config.storage = read_storage_settings(file.table("storage"));
    config.recordings.are_uploaded = config.storage.is_enabled();
    config.websocket = read_websocket_config(file.table("websocket"));
    config.webtransport = read_webtransport_config(file.table("webtransport"), config.websocket);
    config.host.has_tunnels = config.websocket.is_enabled || config.webtransport.is_enabled;
    config.tls = read_tls_config(file.table("tls"));
    file.reject_unknown_keys();
    return config;
}

void apply(const ServerOverrides& overrides, ServerConfig& config) {
    if (!overrides.udp.empty()) {
        config.host.udp = address_flag("udp", overrides.udp);
    }
    if (!overrides.http.empty()) {
        config.http = address_flag("http", overrides.http);
    }
    if (!overrides.advertise.empty()) {
        config.advertise.clear();
        for (const std::string& text : overrides.advertise) {
            const std::optional<PublicAddress> address = parse_public_address(text);
            if (!address) {
                bad_flag("advertise", not_a_public_address(text));
            }
            config.advertise.push_back(*address);
        }
        if (const std::optional<std::string> fault = fault_in(config.advertise)) {
            bad_flag("advertise", *fault);
        }
    }
    if (const std::string& text = overrides.shards; !text.empty()) {
        int& count = config.host.shards;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
        if (error != std::errc{} || end != text.data() + text.size() || count < 1 ||
            count > max_shards) {
            bad_flag("shards", fmt::format("\"{}\" is not a whole number from 1 to {}",
                                           excerpt(text), max_shards));
        }
    }
    if (!overrides.backend.empty()) {
        config.host.transport.backend =
            static_cast<Backend>(choice_flag("backend", overrides.backend, backend_names));
    }
    if (!overrides.log_level.empty()) {
        config.log_level =
            static_cast<LogLevel>(choice_flag("log-level", overrides.log_level, log_level_names));
    }
    if (!overrides.maps.empty()) {
        config.maps = overrides.maps;
    }
    if (!overrides.data_dir.empty()) {
        config.data_dir = overrides.data_dir;
    }
    apply_cluster(overrides, config);
    apply_tls(overrides, config);
}

ServerConfig load_server_config(const std::string& file, const ServerOverrides& overrides) {
    ServerConfig config = read_server_config(file.empty() ? ConfigTable::parse("", "defaults")
                                                          : ConfigTable::load(file));
    apply(overrides, config);
    if (const char* secret = std::getenv("TACTUS_WEBHOOK_SECRET")) {
        config.webhook.secret = secret;
    }
    config.storage.credentials = StorageCredentials::from_environment();
    return config;
}

std::vector<PublicAddress> with_port(std::vector<PublicAddress> addresses, std::uint16_t port) {
    for (PublicAddress& one : addresses) {
        one.address.port = one.address.port == 0 ? port : one.address.port;
    }
    return addresses;
}

Address member_api_address(const ServerConfig& config, std::uint16_t bound_port) {
    Address api = config.cluster.api.value_or(config.http);
    api.port = api.port == 0 ? bound_port : api.port;
    return config.cluster.redis ? reachable_address(api, *config.cluster.redis, "cluster.api")
                                : api;
}

ExpectedNames expected_names(const ServerConfig& config, bool is_host) {
    ExpectedNames expected;
    if (config.cluster.redis && config.tls.own.is_given()) {
        expected.is_member = true;
        // Members call only hosts, so a coordinator's certificate is for its own callers to judge.
        expected.by_members = is_host ? host_of(member_api_address(config, 0)) : "";
    }
    // The API's certificate may serve `wss:` only by chance, with a proxy doing that work.
    const bool serves_webtransport =
        is_host && config.webtransport.is_enabled && !config.webtransport.generates_certificates;
    if (config.tls.browser.is_given() || serves_webtransport) {
        for (const PublicAddress& address : config.advertise) {
            if (address.is_named()) {
                expected.by_browsers.push_back(address.name);
            }
        }
    }
    return expected;
}

}  // namespace tactus::detail
