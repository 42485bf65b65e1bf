// A Tiled map, as TMX or JSON. An InputError is the only way to fail.
#include <algorithm>
#include <fstream>

#include <unistd.h>

#include <tactus/control/maps/tiled/tiled_config.hpp>
#include <tactus/control/support/input_error.hpp>

#include "fuzz/fuzz.hpp"

namespace tactus::detail::fuzz {
namespace {

constexpr std::string_view tmx =
    R"(<map orientation="orthogonal" width="2" height="2" tilewidth="16" tileheight="16">
<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="2"><tile id="1">
<objectgroup><object x="0" y="16"><polygon points="0,0 16,0 16,-16"/></object></objectgroup>
</tile></tileset><group offsetx="8"><layer name="ground" width="2" height="2">
<data encoding="csv">1,0,2147483650,1</data></layer><layer name="ground" width="2" height="2">
<data encoding="base64">AQAAAAAAAAACAAAAAQAAAA==</data></layer></group>
<objectgroup name="ground"><object gid="1" x="4" y="20" width="16" height="16" rotation="30"/>
<object class="one_way" x="0" y="0"><polyline points="0,0 32,8"/></object></objectgroup></map>)";

constexpr std::string_view json =
    R"({"type": "map", "orientation": "orthogonal", "infinite": true, "width": 2, "height": 2,
"tilewidth": 16, "tileheight": 16, "tilesets": [{"firstgid": 1, "tilewidth": 16, "tileheight": 16}],
"layers": [{"type": "tilelayer", "name": "ground", "chunks": [{"x": -2, "y": 0, "width": 2,
"height": 1, "data": [1, 0]}]}, {"type": "objectgroup", "name": "things", "objects": [{"type": "mob",
"x": 3, "y": 4, "point": true, "properties": [{"name": "target", "value": "hub"}]}]}]})";

/// Those could name other files, and the fuzzer must not go reading about the machine.
bool may_name_a_file(Bytes input) {
    return std::ranges::any_of(
        std::array<std::string_view, 4>{"source", "template", "\\", {"\0", 1}},
        [&](std::string_view sign) { return text_of(input).find(sign) != std::string_view::npos; });
}

}  // namespace

std::vector<ByteVector> seeds() {
    return text_seeds({tmx, json});
}

void run(Bytes input) {
    if (may_name_a_file(input)) {
        return;
    }
    const std::filesystem::path folder = std::filesystem::temp_directory_path();
    const std::string name = "tactus-fuzz-" + std::to_string(getpid()) +
                             (text_of(input).starts_with('{') ? ".json" : ".tmx");
    std::ofstream(folder / name, std::ios::binary) << text_of(input);
    try {
        LevelSource level;
        read_tiled(ConfigTable::parse("solid_layers = 'ground'\nfile = '" + name + "'",
                                      folder / "fuzz.toml"),
                   level);
        const Level built(std::move(level));
    } catch (const InputError& error) {
        require(std::string_view(error.what()).find("fuzz") != std::string_view::npos,
                "an error names its file");
    }
    std::filesystem::remove(folder / name);
}

}  // namespace tactus::detail::fuzz
