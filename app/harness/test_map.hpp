// The map that a test plays on, and its changes to it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace tactus::detail {
struct GameType;
struct HostedMap;
}  // namespace tactus::detail

namespace tactus_testing {

struct TestMap {
    /// As a server reads it, with what it `extends` and its folder's defaults.
    static TestMap file(std::filesystem::path path) { return {std::move(path), {}}; }

    /// As if it were the file at `path`, whose stem names the map. It may leave out `game`.
    static TestMap text(std::string toml, std::filesystem::path path = "test.toml") {
        return {std::move(path), std::move(toml)};
    }

    std::filesystem::path path;
    std::optional<std::string> toml;
};

struct TestOptions {
    /// TOML that is laid over the map's [rules]: "speed = 12".
    std::string rules{};
    /// TOML that is laid over the whole map: "max_players = 2".
    std::string changes{};
    std::uint64_t seed = 1;
};

}  // namespace tactus_testing

namespace tactus::detail {

/// Throws a tactus_testing::Error that gives the file, the line and the key.
HostedMap load_test_map(const GameType& game, const tactus_testing::TestMap& map,
                        const tactus_testing::TestOptions& options);

}  // namespace tactus::detail
