// Reading the `[cluster]` table of the server's config.
#pragma once

#include <tactus/control/cluster/settings.hpp>
#include <tactus/control/support/toml/table.hpp>

namespace tactus::detail {

ClusterSettings read_cluster_config(const ConfigTable& cluster);

/// What is wrong with a zone's name, if anything.
std::optional<std::string> fault_in_zone(std::string_view zone);

}  // namespace tactus::detail
