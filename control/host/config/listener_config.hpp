// The `[tls]`, `[websocket]` and `[webtransport]` tables of the server's config.
#pragma once

#include <tactus/control/http/browser_settings.hpp>
#include <tactus/control/http/tls/settings.hpp>
#include <tactus/control/support/toml/table.hpp>

namespace tactus::detail {

TlsSettings read_tls_config(const ConfigTable& table);
WebSocketSettings read_websocket_config(const ConfigTable& table);

/// Its origins are the WebSockets' unless it lists its own.
WebTransportSettings read_webtransport_config(const ConfigTable& table,
                                              const WebSocketSettings& websocket);

}  // namespace tactus::detail
