// `tactus serve`: runs a server until it is told to stop.
#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/control/cluster/agones.hpp>
#include <tactus/control/cluster/placement.hpp>
#include <tactus/control/host/config/dpdk_config.hpp>
#include <tactus/control/host/server.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/control/support/heap.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/dpdk_module.hpp>
#include <tactus/net/io/xdp_link.hpp>
#include <tactus/net/io/xdp_module.hpp>
#include <tactus/shard/cpus.hpp>

namespace tactus::detail {
namespace {

constexpr Duration drain_poll_interval = 100ms;

/// Asks Agones for whatever the settings leave open of how players reach this host.
void advertise_as_agones_says(Agones& agones, ServerConfig& settings) {
    WebTransportSettings& webtransport = settings.webtransport;
    const bool lacks_webtransport_port = webtransport.is_enabled && webtransport.public_port == 0;
    const bool lacks_game_port = std::ranges::any_of(
        settings.advertise, [](const PublicAddress& one) { return one.address.port == 0; });
    if (!settings.advertise.empty() && !lacks_game_port && !lacks_webtransport_port) {
        return;
    }
    const AgonesAddress outside = agones.public_address();
    if (settings.advertise.empty()) {
        settings.advertise = {outside.game};
    }
    settings.advertise = with_port(settings.advertise, outside.game.port);
    if (lacks_webtransport_port) {
        webtransport.public_port = outside.webtransport_port;
        if (outside.webtransport_port == 0) {
            log(LogLevel::warning,
                "Agones gave no port named \"webtransport\", so browsers may not reach it; add "
                "one to the fleet, or set webtransport.public_port");
        }
    }
}

void say_if_unpinned(const ShardPoolSettings& host) {
    const std::string why = why_cores_are_shared(static_cast<int>(allowed_cpus().size()),
                                                 host.shards, tightest_cpu_quota());
    if (host.pin && host.cpus.empty() && !why.empty()) {
        log(LogLevel::info,
            "shards are not pinned, since " + why + "; name any that are its own in shards.cpus");
    }
}

/// It owns `agones`, whose thread must end before the server does.
void serve_until_done(Server& server, const Signals& signals, bool in_cluster,
                      std::unique_ptr<Agones> agones) {
    if (agones) {
        agones->start([&server] {
            const HostLease self = server.describe();
            return AgonesStatus{self.matches, why_unavailable(self).empty()};
        });
    }
    while (!server.is_drained()) {
        const int signal = signals.wait(drain_poll_interval).value_or(0);
        if (signal == SIGINT || (signal == SIGTERM && !in_cluster)) {
            return;
        }
        if (signal == SIGTERM) {
            server.drain();
        }
        try {
            if (signal == SIGHUP) {
                server.reload();
            }
        } catch (const std::runtime_error&) {
            log(LogLevel::warning, "the reload failed; mend the cause and send SIGHUP again");
        }
    }
}

}  // namespace

int ServeCommand::run(Games games) const {
    Heap::use_small_pages();
    ServerConfig settings = load_server_config(config, overrides);
    if (settings.host.transport.backend == Backend::dpdk) {
        load_dpdk_module();  // Report a missing module before any fault in its config.
    } else if (settings.host.transport.backend == Backend::xdp) {
        load_xdp_module();
    }
    if (const std::optional<std::string> fault = dpdk_fault_in(settings.host)) {
        throw InputError(*fault);
    }
    set_log_level(settings.log_level);
    const MapCatalog catalog(settings.maps, games);
    std::map<std::string, HostedMap> maps = catalog.load_all();
    const bool in_cluster = settings.cluster.redis.has_value();
    const auto load_keys = [&] { return Keys::load_or_create(settings.data_dir, in_cluster); };
    const Keys keys = load_keys();
    std::unique_ptr<Agones> agones = Agones::from_environment();
    if (agones) {
        advertise_as_agones_says(*agones, settings);
    }

    const Signals signals{SIGINT, SIGTERM, SIGHUP};
    Server server(
        settings, std::move(maps), keys,
        [&] { return MapCatalog(settings.maps, games).load_all(); }, load_keys);
    const ShardPool& host = server.shard_pool();
    log(LogLevel::info,
        fmt::format("serving udp {} and {}; {} shard(s) on {}; maps: {}", to_string(host.address()),
                    server.url(), host.shards(), name_of(host.started(0).backend),
                    fmt::join(catalog.names(), ", ")));
    if (const XdpLink* xdp = host.network().xdp()) {
        const XdpStatus status = xdp->status();
        log(LogLevel::info,
            fmt::format("AF_XDP is on {}, in {} mode, {} zero copy", xdp->interface(),
                        name_of(status.mode), status.is_zero_copy ? "with" : "without"));
    }
    say_if_unpinned(settings.host);
    if (const std::uint16_t port = server.describe().webtransport_port; port != 0) {
        log(LogLevel::info, fmt::format("browsers reach WebTransport at UDP port {}", port));
    }
    if (!find_api_key({})) {
        log(LogLevel::info, "the API key is in " + api_key_file(settings.data_dir).string());
    }
    if (in_cluster) {
        const HostLease self = server.describe();
        log(LogLevel::info, fmt::format("this is host {} in zone {}, with its API at {}", self.id,
                                        self.zone, to_string(self.api)));
    } else if (host.address().is_wildcard() && settings.advertise.empty()) {
        log(LogLevel::info,
            "tickets name the address by which the API is reached; for players "
            "elsewhere, give --advertise");
    }
    serve_until_done(server, signals, in_cluster, std::move(agones));
    log(LogLevel::info, "shutting down");
    return server.stop() ? 0 : 1;
}

}  // namespace tactus::detail
