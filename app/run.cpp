#include <cmath>
#include <csignal>
#include <iostream>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <tactus/app/commands.hpp>
#include <tactus/app/loadgen/patterns.hpp>
#include <tactus/app/profile/commands.hpp>
#include <tactus/app/run.hpp>
#include <tactus/app/shell_help.hpp>
#include <tactus/app/signals.hpp>
#include <tactus/app/worlds/commands.hpp>
#include <tactus/control/storage/checkpoints/checkpoint.hpp>
#include <tactus/control/storage/history/schema.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/match/packed_map.hpp>
#include <tactus/replay/file_format.hpp>

namespace tactus::detail {
namespace {

constexpr int failure = 1;
constexpr int bad_input = 2;

/// A range lets it through, since it is neither too small nor too large.
std::string refuse_nan(const std::string& text) {
    return std::isnan(std::strtod(text.c_str(), nullptr)) ? text + " is not a number" : "";
}

void add_json(CLI::App& app, bool& json) {
    app.add_flag("--json", json, "Print the result as one JSON object");
}

void add_maps(CLI::App& app, std::string& maps) {
    app.add_option("--maps", maps, "The folder of maps; by default the program's own")
        ->type_name("DIR")
        ->envname("TACTUS_MAPS");
}

void add_load(CLI::App& app, LoadPlan& plan) {
    app.add_option("--map", plan.map, "The map to play; by default the server's first")
        ->type_name("NAME");
    app.add_option("--matches", plan.matches, "How many matches to create")
        ->check(CLI::Range(1, 100'000));
    app.add_option("--players", plan.players, "Bots in each match; by default it is full")
        ->check(CLI::Range(1, max_seats));
    app.add_option("--seconds", plan.seconds, "How long to play once all have joined")
        ->check(CLI::Range(0.1, 86'400.0))
        ->check(refuse_nan);
    app.add_option("--threads", plan.threads, "Threads to run the bots on")
        ->check(CLI::Range(1, 256));
    app.add_option("--cipher", plan.cipher, "By default AES-GCM where the CPU has it")
        ->check(CLI::IsMember({"aes-gcm", "chacha20-poly1305"}));
    app.add_flag("--thin", plan.thin, "Have only one bot in 64 decode its snapshots");
}

CLI::Option* add_setting(CLI::App& app, const char* flag, auto& value, const char* type,
                         const char* variable, const char* help) {
    return app.add_option(flag, value, help)->type_name(type)->envname(variable);
}

/// What a host and a coordinator both take.
void add_member(CLI::App& app, std::string& config, ServerOverrides& set) {
    add_setting(app, "--config", config, "FILE", "TACTUS_CONFIG",
                "A server config; flags and variables override it");
    add_setting(app, "--http", set.http, "ADDR:PORT", "TACTUS_HTTP",
                "Where the API listens [127.0.0.1:8080]");
    add_setting(app, "--advertise", set.advertise, "ADDR:PORT", "TACTUS_ADVERTISE",
                "The public addresses or DNS names to put in tickets")
        ->delimiter(',');
    add_setting(app, "--tls-certificate", set.tls_certificate, "FILE", "TACTUS_TLS_CERTIFICATE",
                "The PEM certificate chain for HTTPS; SIGHUP reads it again");
    add_setting(app, "--tls-key", set.tls_key, "FILE", "TACTUS_TLS_KEY", "Its PEM private key");
    add_setting(app, "--ca-file", set.ca_file, "FILE", "TACTUS_CA_FILE",
                "The authorities of other members' certificates [the system's]");
    add_setting(app, "--redis", set.redis, "URL", "TACTUS_REDIS", "The cluster's Redis");
    add_setting(app, "--database", set.database, "URL", "TACTUS_DATABASE",
                "The history's PostgreSQL [for a lone host, SQLite in the data folder]");
    add_setting(app, "--data-dir", set.data_dir, "DIR", "TACTUS_DATA_DIR",
                "Where keys and a host's own files are kept [tactus-data]");
    add_setting(app, "--log-level", set.log_level, "LEVEL", "TACTUS_LOG_LEVEL",
                "debug, info, warning or error [info]");
}

void add_flags(CLI::App& app, ServeCommand& command) {
    ServerOverrides& set = command.overrides;
    add_member(app, command.config, set);
    add_maps(app, set.maps);
    add_setting(app, "--udp", set.udp, "ADDR:PORT", "TACTUS_UDP",
                "Where players connect [0.0.0.0:7777]");
    add_setting(app, "--shards", set.shards, "N", "TACTUS_SHARDS",
                "Shard threads [one for each core]");
    add_setting(app, "--backend", set.backend, "NAME", "TACTUS_BACKEND",
                "auto, uring, socket, dpdk or xdp [auto]");
    add_setting(app, "--zone", set.zone, "NAME", "TACTUS_ZONE", "Where this host is [default]");
}

void add_flags(CLI::App& app, CoordinatorCommand& command) {
    add_member(app, command.config, command.overrides);
    add_setting(app, "--udp", command.overrides.udp, "ADDR:PORT", "TACTUS_UDP",
                "Where players ask for a match that has moved [the same as --http]");
}

void add_flags(CLI::App& app, DemoCommand& command) {
    add_load(app, command.plan);
    add_maps(app, command.maps);
    app.add_option(
           "--http", command.http,
           "Where the pages are; anyone who reaches it can play [127.0.0.1, on a free port]")
        ->type_name("ADDR:PORT");
    add_json(app, command.json);
}

void add_flags(CLI::App& app, LoadgenCommand& command) {
    app.add_option("--url", command.url, "The server's API, such as http://127.0.0.1:8080")
        ->required();
    add_load(app, command.plan);
    app.get_option("--matches")->required();
    app.get_option("--seconds")->required();
    CLI::Option* pattern =
        app.add_option("--pattern", command.pattern, "A shape of load, in place of a steady one")
            ->check(CLI::IsMember(pattern_names()));
    app.add_option("--report", command.report, "Write the pattern's PATH.json and PATH.svg")
        ->type_name("PATH")
        ->needs(pattern);
    CLI::Option* dpdk =
        app.add_option("--dpdk", command.plan.dpdk_device, "Send through this DPDK device")
            ->type_name("DEVICE");
    app.add_option("--dpdk-address", command.plan.dpdk_address,
                   "Ours on that link, which is the server's gateway [198.18.0.2/30]")
        ->type_name("ADDR/BITS")
        ->needs(dpdk);
    app.add_option("--data-dir", command.data_dir,
                   "Where a local server keeps its key, if TACTUS_API_KEY is unset")
        ->type_name("DIR")
        ->envname("TACTUS_DATA_DIR");
    add_json(app, command.json);
}

void add_flags(CLI::App& app, BotCommand& command) {
    add_setting(app, "--ticket", command.ticket, "TICKET", "TACTUS_TICKET",
                "The seat's ticket, as the API gave it")
        ->required();
    app.add_option("--seconds", command.seconds,
                   "How long to play; by default until the match ends")
        ->check(CLI::Range(0.1, 86'400.0))
        ->check(refuse_nan);
    app.add_option("--game", command.game, "By default, whichever the server takes")
        ->type_name("NAME");
    app.add_option("--seed", command.seed, "For the bot's own choices; by default a random one")
        ->check(CLI::Range(std::uint64_t{0}, std::uint64_t{1} << 62));
    app.add_flag("--keep-seat", command.keeps_seat,
                 "Do not leave at the end, so that the ticket can be used again");
    add_json(app, command.json);
}

void add_flags(CLI::App& app, SimulateCommand& command) {
    CLI::Option* scenario =
        app.add_option("scenario", command.scenario, "A scenario file")->type_name("FILE");
    CLI::Option* swarm =
        app.add_option("--swarm", command.swarm, "Instead, draw and run this many scenarios")
            ->check(CLI::Range(1, 10'000'000))
            ->excludes(scenario);
    app.add_option("--seed", command.seed, "The swarm's first seed [1]")
        ->check(CLI::Range(std::uint64_t{0}, std::uint64_t{1} << 62))
        ->needs(swarm);
    app.add_option("--map", command.map, "The swarm's map; by default any")
        ->type_name("NAME")
        ->needs(swarm);
    app.add_option("--failures", command.failures,
                   "Where failing scenarios are written [swarm-failures]")
        ->type_name("DIR")
        ->needs(swarm);
    app.add_option("--record", command.record, "Write the match's recording")
        ->type_name("FILE")
        ->excludes(swarm);
    app.add_flag("--check-determinism", command.checks_determinism,
                 "Run each step twice, and name the first field that differs");
    app.add_flag("--profile", command.profiles, "Also show where the bytes go, and mispredictions")
        ->excludes(swarm);
    add_maps(app, command.maps);
    add_json(app, command.json);
}

void add_flags(CLI::App& app, VerifyCommand& command) {
    app.add_option("files", command.files, "Recordings, earliest first")
        ->type_name("FILE")
        ->required();
    app.add_option("--key", command.keys,
                   "A host's public key that must have signed them; it may be repeated")
        ->type_name("HEX|FILE")
        ->allow_extra_args(false);
    app.add_flag("--no-replay", command.skips_replay,
                 "Check only the signatures and the chain, which needs no game");
    add_json(app, command.json);
}

void add_flags(CLI::App& app, InfoCommand& command) {
    app.add_option("files", command.files, "Recordings")->type_name("FILE")->required();
    app.add_option("--step", command.step, "Also print the world at this step")->type_name("N");
    add_json(app, command.json);
}

void add_flags(CLI::App& app, DiffCommand& command) {
    app.add_option("first", command.first, "A recording")->type_name("FILE")->required();
    app.add_option("second", command.second, "Another")->type_name("FILE")->required();
    add_json(app, command.json);
}

void add_flags(CLI::App& app, ExplainCommand& command) {
    app.add_option("file", command.file, "A recording")->type_name("FILE")->required();
    app.add_option("--shot", command.shot, "The shot with this number in the list")->type_name("N");
    app.add_option("--step", command.step, "Only those of this step")->type_name("N");
    app.add_option("--player", command.player, "Only this player's")->type_name("NAME");
    app.add_option("--svg", command.svg, "Draw the shot")->type_name("FILE");
    add_json(app, command.json);
}

void add_flags(CLI::App& app, ProfileRecordingCommand& command) {
    app.add_option("file", command.file, "A recording")->type_name("FILE")->required();
    app.add_option("--map", command.map, "Take the tuning from this map, and not from its own")
        ->type_name("NAME");
    app.add_option("--rtt-ms", command.round_trip_ms, "Each player's round trip [60]")
        ->check(CLI::Range(0, 1000));
    add_maps(app, command.maps);
    add_json(app, command.json);
}

void add_flags(CLI::App& app, ProfileMatchCommand& command) {
    app.add_option("match", command.match, "A running match's id")->type_name("ID")->required();
    app.add_option("--url", command.url,
                   "The API of a host or coordinator [http://127.0.0.1:8080]");
    app.add_option("--seconds", command.seconds, "How long to count [10]")
        ->check(CLI::Range(1, 3600));
    add_setting(app, "--data-dir", command.data_dir, "DIR", "TACTUS_DATA_DIR",
                "Where a local server keeps its key, if TACTUS_API_KEY is unset");
    add_json(app, command.json);
}

void add_flags(CLI::App& app, CheckCommand& command) {
    app.add_option("file", command.file, "A server config, map config or scenario")
        ->type_name("FILE")
        ->required();
    add_maps(app, command.maps);
    add_json(app, command.json);
}

void add_flags(CLI::App& app, DoctorCommand& command) {
    app.add_option("--config", command.config, "The server config to judge this host by")
        ->type_name("FILE")
        ->envname("TACTUS_CONFIG");
    app.add_option("--shards", command.overrides.shards, "As for serve")
        ->type_name("N")
        ->envname("TACTUS_SHARDS");
    app.add_option("--backend", command.overrides.backend, "As for serve")
        ->type_name("NAME")
        ->envname("TACTUS_BACKEND");
    add_json(app, command.json);
}

void add_flags(CLI::App& app, NewCommand& command) {
    app.add_option("folder", command.folder, "A new or empty folder; the game takes its name")
        ->type_name("DIR")
        ->required();
}

void add_flags(CLI::App& app, BindingsCommand& command) {
    app.add_option("language", command.language, "csharp or typescript")
        ->check(CLI::IsMember({"csharp", "typescript"}))
        ->required();
    app.add_option("--game", command.game, "Needed if the program has several")->type_name("NAME");
    app.add_option("-o,--output", command.output, "By default, standard output")->type_name("FILE");
}

void add_flags(CLI::App& app, PackCommand& command) {
    app.add_option("map", command.map, "The map's name")->type_name("NAME")->required();
    app.add_option("-o,--output", command.output,
                   "The file to write; or a folder, for a map to ship with the client")
        ->type_name("FILE")
        ->required();
    add_maps(app, command.maps);
}

void add_location(CLI::App& app, WorldsLocation& location) {
    add_setting(app, "--config", location.config, "FILE", "TACTUS_CONFIG", "The server's config");
    add_setting(app, "--database", location.overrides.database, "URL", "TACTUS_DATABASE",
                "As for serve");
    add_setting(app, "--data-dir", location.overrides.data_dir, "DIR", "TACTUS_DATA_DIR",
                "As for serve");
    add_maps(app, location.overrides.maps);
}

CLI::Option* add_world(CLI::App& app, std::string& world) {
    return app.add_option("world", world, "A world's id, or its map if that has only one")
        ->type_name("ID|MAP");
}

void add_replacement_flags(CLI::App& app, auto& command) {
    app.add_flag("--force", command.is_forced,
                 "Go ahead even if the world has had outbox messages or travellers since");
    app.add_flag("--any-host", command.is_for_any_host,
                 "Take the world from its lone host, so that a cluster can run it");
    add_location(app, command.location);
    add_json(app, command.json);
}

void add_flags(CLI::App& app, ListWorldsCommand& command) {
    add_world(app, command.world);
    app.add_flag("--all", command.with_ended, "Also those that have ended");
    add_location(app, command.location);
    add_json(app, command.json);
}

void add_flags(CLI::App& app, ExportWorldCommand& command) {
    add_world(app, command.world)->required();
    app.add_option("--copy", command.copy, "By default, the latest")->type_name("N");
    app.add_option("-o,--output", command.output, "By default, standard output")->type_name("FILE");
    add_location(app, command.location);
}

void add_flags(CLI::App& app, ImportWorldCommand& command) {
    app.add_option("file", command.file, "What export wrote")->type_name("FILE")->required();
    add_replacement_flags(app, command);
}

void add_flags(CLI::App& app, RestoreWorldCommand& command) {
    add_world(app, command.world)->required();
    app.add_option("--copy", command.copy, "Its number in the list")->type_name("N")->required();
    add_replacement_flags(app, command);
}

void add_flags(CLI::App& app, CheckWorldsCommand& command) {
    add_world(app, command.world);
    add_location(app, command.location);
    add_json(app, command.json);
}

void add_flags(CLI::App& app, EndWorldCommand& command) {
    add_world(app, command.world)->required();
    add_location(app, command.location);
}

CommandHelp help_of(const CLI::App& app) {
    CommandHelp help{app.get_name(), app.get_description()};
    for (const CLI::Option* option : app.get_options()) {
        help.options.push_back(
            {option->get_positional() ? option->get_name() : "--" + option->get_lnames().front(),
             option->get_type_name().substr(0, option->get_type_name().find(':')),
             option->get_description(), option->get_envname()});
    }
    for (const CLI::App* subcommand : app.get_subcommands({})) {
        help.subcommands.push_back(help_of(*subcommand));
    }
    return help;
}

/// The program's own commands and flags, as the shell and `man` want them.
void add_shell_help(CLI::App& app, std::function<int()>& chosen) {
    const auto add = [&](const char* name, auto write, const char* help) {
        app.add_subcommand(name, help)->callback([&app, &chosen, write] {
            chosen = [&app, write] { return std::cout << write(help_of(app)) ? 0 : failure; };
        });
    };
    add("completion", bash_completion, "Print the script with which bash completes these commands");
    add("manual", man_page, "Print the man page");
}

std::string versions() {
    return fmt::format(
        "tactus {}, protocol {}; formats: recording {}, checkpoint {}, database {}, packed map {}",
        TACTUS_VERSION, protocol_version, recording_version, checkpoint_version,
        latest_schema_version(), packed_map_version);
}

int parse_and_run(Games games, int argc, const char* const* argv) {
    CLI::App app("An authoritative multiplayer game server.",
                 std::filesystem::path(argc > 0 ? argv[0] : "tactus").filename());
    app.set_version_flag("--version", versions());
    app.require_subcommand(0, 1);

    std::function<int()> chosen;
    CLI::App* parent = &app;
    const auto add = [&](const char* name, auto& command, const char* help) {
        CLI::App& subcommand = *parent->add_subcommand(name, help);
        add_flags(subcommand, command);
        subcommand.callback([&] { chosen = [&] { return command.run(games); }; });
    };
    DemoCommand demo;
    ServeCommand serve;
    CoordinatorCommand coordinator;
    LoadgenCommand loadgen;
    BotCommand bot;
    SimulateCommand simulate;
    CheckCommand check;
    DoctorCommand doctor;
    VerifyCommand verify;
    InfoCommand info;
    DiffCommand diff;
    ExplainCommand explain;
    ProfileMatchCommand profile_match;
    ProfileRecordingCommand profile_recording;
    NewCommand new_project;
    BindingsCommand bindings;
    PackCommand pack;
    ListWorldsCommand list_worlds;
    ExportWorldCommand export_world;
    ImportWorldCommand import_world;
    RestoreWorldCommand restore_world;
    CheckWorldsCommand check_worlds;
    EndWorldCommand end_world;
    add("demo", demo, "Play against bots in a browser, or time a load, on loopback");
    add("serve", serve, "Run a server");
    add("coordinator", coordinator, "Place matches on a cluster's hosts, and recover them");
    add("loadgen", loadgen, "Play bots against a server, over real UDP");
    add("bot", bot, "Play one seat with the game's bot, given its ticket");
    add("simulate", simulate, "Play a scenario over a simulated network, in virtual time");
    add("profile", profile_match, "Show where a running match's bytes go, and its mispredictions");
    add("check", check, "Check a file and print the values in effect");
    add("doctor", doctor, "Check this host, and say how to mend what is amiss");
    add("new", new_project, "Write a small, complete project for a game of your own");
    add("bindings", bindings, "Write a game's structs in C# or TypeScript");
    add("pack", pack, "Write a map as the one file that a client library can host");
    add_shell_help(app, chosen);
    parent =
        app.add_subcommand("replay", "Verify, inspect, compare, explain and profile recordings")
            ->require_subcommand(1);
    add("verify", verify, "Run the match again, and check every signature and hash");
    add("info", info, "Print what a recording holds");
    add("diff", diff, "Name the first step, entity and field where two recordings part");
    add("explain", explain, "List a recording's shots, or say why one hit or missed");
    add("profile", profile_recording, "Show where its match's bytes go, and its mispredictions");
    parent = app.add_subcommand("worlds", "List, back up, restore and check persistent worlds")
                 ->require_subcommand(1);
    add("list", list_worlds, "List the worlds, or one world's durable copies");
    add("export", export_world, "Write a copy of a world as JSON");
    add("import", import_world, "Have a world go on from a file that export wrote");
    add("restore", restore_world, "Have a world go on from one of its older copies");
    add("check", check_worlds,
        "Say what this program would do to the saved worlds, and change nothing");
    add("end", end_world, "End a world, whether or not a host runs it");

    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : bad_input;
    }
    if (!chosen) {
        std::cerr << app.help();
        return bad_input;
    }
    return chosen();
}

}  // namespace

int run_games(std::span<const GameType* const> games, int argc, const char* const* argv) noexcept {
    // A log reader that goes away must not take the matches with it.
    std::signal(SIGPIPE, SIG_IGN);
    // Nor must a limit on the size of files. A write past it then fails, as on a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    heed_signals_as_process_one();
    try {
        return parse_and_run(games, argc, argv);
    } catch (const InputError& error) {
        std::cerr << "tactus: " << error.what() << '\n';
        return bad_input;
    } catch (const BadRecording& error) {
        std::cerr << "tactus: " << printable(error.what()) << '\n';
        return bad_input;
    } catch (const std::exception& error) {
        std::cerr << "tactus: " << error.what() << '\n';
        return failure;
    }
}

}  // namespace tactus::detail
