// The subcommands of `tactus worlds`, each with what its flags said.
#pragma once

#include <optional>
#include <string>

#include <tactus/control/host/config/server_config.hpp>
#include <tactus/control/maps/map_config.hpp>

namespace tactus::detail {

/// Where a server keeps its worlds, named as for `serve`.
struct WorldsLocation {
    std::string config;
    ServerOverrides overrides;
};

struct ListWorldsCommand {
    WorldsLocation location;
    std::string world;
    bool with_ended = false;
    bool json = false;

    int run(Games games) const;
};

struct ExportWorldCommand {
    WorldsLocation location;
    std::string world;
    std::optional<std::int64_t> copy;
    std::string output;

    int run(Games games) const;
};

struct ImportWorldCommand {
    WorldsLocation location;
    std::string file;
    bool is_forced = false;
    bool is_for_any_host = false;
    bool json = false;

    int run(Games games) const;
};

struct RestoreWorldCommand {
    WorldsLocation location;
    std::string world;
    std::int64_t copy = 0;
    bool is_forced = false;
    bool is_for_any_host = false;
    bool json = false;

    int run(Games games) const;
};

struct CheckWorldsCommand {
    WorldsLocation location;
    std::string world;
    bool json = false;

    int run(Games games) const;
};

struct EndWorldCommand {
    WorldsLocation location;
    std::string world;

    int run(Games games) const;
};

}  // namespace tactus::detail
