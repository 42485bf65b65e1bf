#include <charconv>

#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/ethernet/interface.hpp>

namespace tactus::detail {

std::optional<Ip> parse_bare_ip(std::string_view text) {
    const std::string host(text);
    const bool has_colon = text.find(':') != std::string_view::npos;
    const std::optional<Address> address =
        parse_address(has_colon ? "[" + host + "]:0" : host + ":0");
    // "::ffff:192.0.2.7/24" would leave it unclear what the prefix counts.
    if (!address || address->is_ipv4() == has_colon) {
        return std::nullopt;
    }
    return Ip::of(*address);
}

std::optional<Subnet> Subnet::parse(std::string_view text) {
    const std::size_t slash = text.find('/');
    const std::optional<Ip> ip = parse_bare_ip(text.substr(0, slash));
    if (!ip || slash == std::string_view::npos) {
        return std::nullopt;
    }
    const int width = ip->is_ipv4() ? 32 : 128;
    const char* end = text.data() + text.size();
    int bits = 0;
    const auto [stop, error] = std::from_chars(text.data() + slash + 1, end, bits);
    if (error != std::errc{} || stop != end || bits < 0 || bits > width) {
        return std::nullopt;
    }
    return Subnet{*ip, 128 - width + bits};
}

}  // namespace tactus::detail
