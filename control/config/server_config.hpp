// The settings of `tactus serve`.
#pragma once

#include <optional>

#include <tactus/control/config/table.hpp>
#include <tactus/control/log.hpp>
#include <tactus/shard/host.hpp>

namespace tactus {

struct ServerConfig {
    HostSettings host;
    Address http = Address::ipv4({127, 0, 0, 1}, 8080);

    /// What tickets tell players to connect to, in order. Port 0 stands for the bound port.
    std::vector<Address> advertise;

    std::filesystem::path maps;  ///< Empty: the bundled ones.
    std::filesystem::path data_dir = "tactus-data";
    LogLevel log_level = LogLevel::info;
};

/// From flags or the environment, as typed. An empty one leaves the file's value.
struct ServerOverrides {
    std::string udp;
    std::string http;
    std::vector<std::string> advertise;
    std::string shards;
    std::string backend;
    std::string maps;
    std::string data_dir;
    std::string log_level;
};

/// Relative paths in the file are taken from the file's own folder.
ServerConfig read_server_config(const ConfigTable& file);

void apply(const ServerOverrides& overrides, ServerConfig& config);

std::string_view name_of(Backend backend);

}  // namespace tactus
