#include <fmt/format.h>

#include <tactus/control/host/config/ring_size.hpp>
#include <tactus/control/host/config/xdp_config.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {

XdpOptions read_xdp_config(const ConfigTable& table) {
    constexpr std::size_t max_name_bytes = 15;
    XdpOptions options;
    options.interface = table.text("interface", "");
    const auto is_forbidden = [](unsigned char letter) {
        return letter <= ' ' || letter == '/' || letter == ':';
    };
    if (options.interface.size() > max_name_bytes ||
        std::ranges::any_of(options.interface, is_forbidden)) {
        table.fail("interface",
                   fmt::format("\"{}\" is not the name of an interface; write it as `ip link` "
                               "does, such as eth0",
                               excerpt(options.interface)));
    }
    options.mode = static_cast<XdpMode>(table.choice("mode", xdp_mode_names, 0));
    options.ring = read_ring_size(table, options.ring);
    options.direct_send = table.boolean("direct_send", options.direct_send);
    return options;
}

}  // namespace tactus::detail
