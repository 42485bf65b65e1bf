// A bounded load run: create matches through the API, fill them with bots, play, and clear up.
// Datagrams go only to the addresses in the tickets that the API gave.
#pragma once

#include <functional>

#include <tactus/app/figures.hpp>
#include <tactus/app/signals.hpp>
#include <tactus/control/config/map_config.hpp>

namespace tactus {

struct LoadPlan {
    std::string map;  ///< Empty: the server's first.
    int matches = 1;
    int players = 0;  ///< In each match. Zero fills it.
    double seconds = 10;
    int threads = 1;
    std::string cipher;  ///< Empty: the fastest.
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

}  // namespace tactus
