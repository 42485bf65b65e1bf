#include <tactus/control/cluster/cluster_config.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/support/toml/durations.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {

std::optional<std::string> fault_in_zone(std::string_view zone) {
    if (zone.empty() || zone.size() > 64 || !is_visible_ascii(zone)) {
        return "a zone is 1 to 64 ASCII characters with no spaces, such as eu-west";
    }
    return {};
}

ClusterSettings read_cluster_config(const ConfigTable& cluster) {
    ClusterSettings settings;
    settings.zone = cluster.text("zone", settings.zone);
    if (const std::optional<std::string> fault = fault_in_zone(settings.zone)) {
        cluster.fail("zone", *fault);
    }
    if (const std::string api = cluster.text("api", ""); !api.empty()) {
        settings.api = parse_address(parse_address(api + ":0") ? api + ":0" : api);
        if (!settings.api || settings.api->is_wildcard()) {
            cluster.fail("api",
                         "give an address that other members can reach, such as 10.0.0.7:8080");
        }
    }
    settings.lease = read_ms(cluster, "lease_ms", settings.lease, 500ms, 30s);
    settings.checkpoint_interval =
        read_ms(cluster, "checkpoint_ms", settings.checkpoint_interval, 100ms, 10s);
    settings.recovery_timeout =
        read_seconds(cluster, "give_up_after_s", settings.recovery_timeout, 0s, 60s);
    return settings;
}

}  // namespace tactus::detail
