// The subcommands, each with what its flags said. Each returns its exit status, and throws an
// InputError for bad input.
#pragma once

#include <tactus/app/loadgen/loadgen.hpp>
#include <tactus/control/host/config/server_config.hpp>

namespace tactus::detail {

struct ServeCommand {
    std::string config;
    ServerOverrides overrides;

    int run(Games games) const;
};

struct CoordinatorCommand {
    std::string config;
    ServerOverrides overrides;

    int run(Games games) const;
};

struct DemoCommand {
    std::string maps;
    std::string http;
    LoadPlan plan{.matches = 0, .seconds = 0};  ///< Zero: not given.
    bool json = false;

    int run(Games games) const;
};

struct LoadgenCommand {
    std::string url;
    std::string data_dir = default_data_dir;
    LoadPlan plan;
    std::string pattern;
    std::string report;
    bool json = false;

    int run(Games games) const;
};

struct BotCommand {
    std::string ticket;
    std::string game;    ///< Empty: whichever the server takes.
    double seconds = 0;  ///< Zero: for as long as it has the seat.
    std::optional<std::uint64_t> seed;
    bool keeps_seat = false;
    bool json = false;

    int run(Games games) const;
};

struct SimulateCommand {
    std::string scenario;
    std::string maps;
    std::string record;
    bool checks_determinism = false;
    bool profiles = false;
    bool json = false;

    int swarm = 0;
    std::uint64_t seed = 1;
    std::string map;
    std::string failures = "swarm-failures";

    int run(Games games) const;
};

struct VerifyCommand {
    std::vector<std::string> files;
    std::vector<std::string> keys;
    bool skips_replay = false;
    bool json = false;

    int run(Games games) const;
};

struct InfoCommand {
    std::vector<std::string> files;
    std::optional<std::int64_t> step;
    bool json = false;

    int run(Games games) const;
};

struct DiffCommand {
    std::string first;
    std::string second;
    bool json = false;

    int run(Games games) const;
};

struct ExplainCommand {
    std::string file;
    std::optional<int> shot;
    std::optional<std::int64_t> step;
    std::string player;
    std::string svg;
    bool json = false;

    int run(Games games) const;
};

struct NewCommand {
    std::string folder;

    int run(Games games) const;
};

struct BindingsCommand {
    std::string language;
    std::string game;
    std::string output;

    int run(Games games) const;
};

struct PackCommand {
    std::string map;
    std::string maps;
    std::string output;

    int run(Games games) const;
};

struct DoctorCommand {
    std::string config;
    ServerOverrides overrides;
    bool json = false;

    int run(Games games) const;
};

struct CheckCommand {
    std::string file;
    std::string maps;
    bool json = false;

    int run(Games games) const;
};

}  // namespace tactus::detail
