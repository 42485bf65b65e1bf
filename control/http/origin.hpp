// Which page a browser's request came from, and which player a proxy's.
#pragma once

#include <span>

#include <tactus/control/http/message.hpp>

namespace tactus::detail {

/// See TunnelSettings::origins. Only browsers name an origin, so a request with none passes.
bool has_allowed_origin(const HttpRequest& request, std::span<const std::string> allowed);

/// The last address in X-Forwarded-For, with the port of the proxy's connection. Failing that, the
/// proxy's own.
Address forwarded_address(const HttpRequest& request);

}  // namespace tactus::detail
