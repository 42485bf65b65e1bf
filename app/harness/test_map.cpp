#include <tactus/app/harness/error.hpp>
#include <tactus/app/harness/test_map.hpp>
#include <tactus/control/maps/map_catalog.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {

HostedMap load_test_map(const GameType& game, const tactus_testing::TestMap& map,
                        const tactus_testing::TestOptions& options) {
    // Each layer keeps the file's folder and stem, which find its neighbours and name the map.
    const auto overlaid = [&](const ConfigTable& under, const std::string& toml,
                              const std::string& origin) {
        std::filesystem::path name = map.path;
        ConfigTable over =
            ConfigTable::parse(toml, name.replace_extension("toml (" + origin + ")"));
        over.underlay(under);
        return over;
    };
    try {
        ConfigTable file =
            map.toml ? ConfigTable::parse(*map.toml, map.path) : ConfigTable::load(map.path);
        if (!options.changes.empty()) {
            file = overlaid(file, options.changes, "the test's changes");
        }
        if (!options.rules.empty()) {
            file = overlaid(file, "[rules]\n" + options.rules, "the test's rules");
        }
        if (map.toml && !file.has("extends")) {
            file.underlay(ConfigTable::parse("game = " + string_literal(game.name), map.path));
        }
        inherit(file);
        return read_map_config(file, std::array{&game});
    } catch (const InputError& error) {
        throw tactus_testing::Error(error.what());
    }
}

}  // namespace tactus::detail
