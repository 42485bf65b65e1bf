// The locator for browsers, which cannot send UDP: the same datagrams, each as one HTTP request.
// These routes take no API key. As over UDP, only the holder of a ticket learns of its match.
#pragma once

#include <tactus/control/coordinator/locator.hpp>
#include <tactus/control/http/message.hpp>

namespace tactus::detail {

/// None if the path is not under /locator. Any thread may call it.
std::optional<HttpResponse> answer_browser(const HttpRequest& request, Locator& locator,
                                           const HostDirectory& directory);

}  // namespace tactus::detail
