// A bounded load run: create matches through the API, fill them with bots, play, and clear up.
// Datagrams go only to the addresses that the API's tickets, and the hosts that they name, give.
#pragma once

#include <functional>

#include <tactus/app/figures.hpp>
#include <tactus/app/signals.hpp>
#include <tactus/control/maps/map_config.hpp>

namespace tactus::detail {

struct LoadPlan {
    std::string map;  ///< Empty: the server's first.
    int matches = 1;
    int players = 0;  ///< In each match. Zero fills it.
    double seconds = 10;
    int threads = 1;
    std::string cipher;  ///< Empty: the fastest.
    bool thin = false;
    bool makes_junk = false;

    std::string dpdk_device;  ///< Empty: the kernel's sockets.
    std::string dpdk_address = "198.18.0.2/30";
};

struct LoadResult {
    Figures figures;
    bool succeeded = false;  ///< Every bot joined, and was playing at the end.
};

/// Progress goes to standard error once a second, followed by what `more_progress` gives. A signal
/// ends the run early and cleanly.
LoadResult run_load(const std::string& url, const std::string& api_key, const LoadPlan& plan,
                    Games games, const Signals& signals,
                    const std::function<std::string()>& more_progress = {});

}  // namespace tactus::detail
