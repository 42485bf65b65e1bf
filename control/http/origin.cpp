#include <algorithm>

#include <tactus/control/http/origin.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

std::string header_of(const HttpRequest& request, const std::string& name) {
    const auto found = request.headers.find(name);
    return found == request.headers.end() ? "" : lower_case(found->second);
}

std::string_view without_port(std::string_view authority) {
    return authority.ends_with(']') ? authority : authority.substr(0, authority.rfind(':'));
}

}  // namespace

bool has_allowed_origin(const HttpRequest& request, std::span<const std::string> allowed) {
    if (!request.headers.contains("origin")) {
        return true;
    }
    const std::string origin = header_of(request, "origin");
    if (!allowed.empty()) {
        return std::ranges::any_of(
            allowed, [&](const std::string& one) { return one == "*" || one == origin; });
    }
    const std::size_t scheme_end = origin.find("://");
    return scheme_end != std::string::npos &&
           without_port(origin.substr(scheme_end + 3)) == without_port(header_of(request, "host"));
}

Address forwarded_address(const HttpRequest& request) {
    const std::string list = header_of(request, "x-forwarded-for");
    const std::string last(trimmed(std::string_view(list).substr(list.rfind(',') + 1)));
    const std::string port = ":" + std::to_string(request.remote.port);
    return parse_address(last + port)
        .value_or(parse_address("[" + last + "]" + port).value_or(request.remote));
}

}  // namespace tactus::detail
