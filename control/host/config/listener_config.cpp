#include <fmt/format.h>

#include <tactus/control/host/config/listener_config.hpp>
#include <tactus/control/host/config/server_config.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

/// Of both kinds together, since a tunnel's number has 16 bits.
constexpr int most_tunnels = 65'000;

constexpr int most_tunnel_threads = ShardQueues::max_tunnel_threads / 2;

/// As a browser sends it: a scheme and a host in lower case, perhaps a port, and no path.
std::string read_origin(const ConfigTable& table, const std::string& text) {
    std::string origin = lower_case(text.ends_with('/') ? text.substr(0, text.size() - 1) : text);
    const std::size_t host = origin.find("://") + 3;
    if (origin != "*" && (host <= 3 || host == origin.size() ||
                          origin.find_first_of("/* ", host) != std::string::npos)) {
        table.fail(
            "origins",
            fmt::format(
                R"("{}" is not an origin; write it as "https://game.example", or "*" for any)",
                excerpt(text)));
    }
    if (origin.ends_with(origin.starts_with("https:") ? ":443" : ":80")) {
        origin.resize(origin.rfind(':'));
    }
    return origin;
}

TunnelSettings read_tunnel_settings(const ConfigTable& table) {
    TunnelSettings settings{.is_enabled = table.boolean("enabled", false)};
    if (const std::string listen = table.text("listen", ""); !listen.empty()) {
        settings.listen = read_address(table, "listen", listen);
    }
    for (const std::string& text : table.texts("origins")) {
        settings.origins.push_back(read_origin(table, text));
    }
    settings.max_connections = static_cast<int>(
        table.integer("max_connections", settings.max_connections, 1, most_tunnels));
    settings.threads = static_cast<int>(table.integer("threads", 0, 0, most_tunnel_threads));
    return settings;
}

CertificateFiles read_certificate_files(const ConfigTable& table, const std::string& prefix) {
    const std::string certificate = prefix + "certificate";
    const std::string key = prefix + "key";
    CertificateFiles files{read_path(table, certificate, {}), read_path(table, key, {})};
    if (files.certificate.empty() != files.key.empty()) {
        table.fail(
            files.key.empty() ? certificate : key,
            fmt::format("give both tls.{} and tls.{}, which may be one file", certificate, key));
    }
    return files;
}

}  // namespace

TlsSettings read_tls_config(const ConfigTable& table) {
    return {.own = read_certificate_files(table, ""),
            .browser = read_certificate_files(table, "browser_"),
            .ca_file = read_path(table, "ca_file", {}),
            .peer_name = table.text("peer_name", ""),
            .accepts_plain = table.boolean("accept_plain", false),
            .calls_plain = table.boolean("call_plain", false)};
}

WebSocketSettings read_websocket_config(const ConfigTable& table) {
    return {read_tunnel_settings(table), table.boolean("trust_proxy", false)};
}

WebTransportSettings read_webtransport_config(const ConfigTable& table,
                                              const WebSocketSettings& websocket) {
    WebTransportSettings settings{read_tunnel_settings(table)};
    if (settings.origins.empty()) {
        settings.origins = websocket.origins;
    }
    settings.public_port = static_cast<std::uint16_t>(table.integer("public_port", 0, 0, 0xffff));
    settings.generates_certificates = table.choice("certificate", {"generated", "tls"}, 0) == 0;
    if (settings.is_enabled && websocket.is_enabled &&
        settings.max_connections + websocket.max_connections > most_tunnels) {
        table.fail("max_connections",
                   fmt::format("with websocket.max_connections that is over {}; lower either",
                               most_tunnels));
    }
    return settings;
}

}  // namespace tactus::detail
