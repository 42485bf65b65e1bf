// `tactus profile` and `tactus replay profile`, each with what its flags said.
#pragma once

#include <tactus/control/host/config/server_config.hpp>

namespace tactus::detail {

struct ProfileMatchCommand {
    std::string match;
    std::string url = "http://127.0.0.1:8080";
    std::string data_dir = default_data_dir;
    int seconds = 10;
    bool json = false;

    int run(Games games) const;
};

struct ProfileRecordingCommand {
    std::string file;
    std::string map;
    std::string maps;
    int round_trip_ms = 60;
    bool json = false;

    int run(Games games) const;
};

}  // namespace tactus::detail
