#include <nlohmann/json.hpp>

#include <tactus/control/api/answers.hpp>
#include <tactus/control/coordinator/browser_locator.hpp>
#include <tactus/control/support/request_deadline.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

HttpResponse exchange_datagram(const HttpRequest& request, Locator& locator) {
    if (request.body.size() > max_datagram_bytes) {
        return problem(413, "the body must be one datagram of the handshake");
    }
    std::vector<std::uint8_t> packet(request.body.begin(), request.body.end());
    std::array<std::uint8_t, max_datagram_bytes> answer{};
    ByteWriter out(answer);
    // What it looks up is kept for other players too, so one caller's haste must not spoil it.
    const RequestDeadline unhurried = RequestDeadline::lifted();
    // A browser's requests come by several connections, so its cookie cannot depend on the port.
    locator.answer(packet, Address{request.remote.ip}, SystemClock().now(), out);
    return {200, "application/octet-stream", std::string(text_of(out.written()))};
}

/// A `moved` message has only an IP address and a UDP port. A browser needs the name that the
/// host's certificate is for, and the port of its WebTransport.
HttpResponse describe_way_in(const HttpRequest& request, const HostDirectory& directory) {
    const auto asked = request.query.find("address");
    const std::optional<Address> address =
        asked == request.query.end() ? std::nullopt : parse_address(asked->second);
    if (!address) {
        return problem(400, "give a host's address, as ?address=203.0.113.7:7777");
    }
    const std::optional<HostLease> host = directory.find_at(*address);
    if (!host) {
        return problem(404, "no host is at that address");
    }
    const auto named = std::ranges::find_if(host->advertised, &PublicAddress::is_named);
    return reply(200, {{"name", named == host->advertised.end() ? Json() : Json(named->name)},
                       {"webtransport_port", host->webtransport_port}});
}

}  // namespace

std::optional<HttpResponse> answer_browser(const HttpRequest& request, Locator& locator,
                                           const HostDirectory& directory) {
    if (request.path != "/locator" && !request.path.starts_with("/locator/")) {
        return {};
    }
    HttpResponse response = problem(404, "the locator has POST /locator and GET /locator/host");
    if (request.method == "POST" && request.path == "/locator") {
        response = exchange_datagram(request, locator);
    } else if (request.method == "GET" && request.path == "/locator/host") {
        response = describe_way_in(request, directory);
    }
    response.headers["Access-Control-Allow-Origin"] = "*";
    response.headers["Cache-Control"] = "no-store";
    return response;
}

}  // namespace tactus::detail
