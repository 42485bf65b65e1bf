// Levels read from Tiled maps: each encoding and feature, what is refused, and real files.
#include <cstdlib>
#include <fstream>

#include <tactus/control/maps/tiled/tiled_config.hpp>

#include "control/failure.hpp"

namespace tactus::detail {
namespace {

namespace fs = std::filesystem;
using Boxes = std::vector<Box>;
using Surfaces = std::vector<Surface>;

Box slab(Fixed left, Fixed bottom, Fixed right, Fixed top) {
    return {{left, bottom, -1}, {right, top, 1}};
}

Surface line(Fixed left, Fixed left_height, Fixed right, Fixed right_height) {
    return {{left, left_height, -1}, {right, right_height, 1}};
}

/// A map of 3 by 2 cells, each 10 pixels.
std::string tmx(const std::string& body, const std::string& tiles = "") {
    return R"(<map orientation="orthogonal" width="3" height="2" tilewidth="10" tileheight="10">
        <tileset firstgid="1" tilewidth="10" tileheight="10" tilecount="4">)" +
           tiles + "</tileset>\n" + body + "</map>";
}

std::string tmj(const std::string& layers, const std::string& tileset = R"("tilecount": 4)") {
    return R"({"width": 3, "height": 2, "tilewidth": 10, "tileheight": 10, "layers": [)" + layers +
           R"(], "tilesets": [{"firstgid": 1, )" + tileset + "}]}";
}

std::string tile_layer(const std::string& data) {
    return R"(<layer name="ground" width="3" height="2">)" + data + "</layer>";
}

std::string csv_layer(const std::string& cells) {
    return tile_layer(R"(<data encoding="csv">)" + cells + "</data>");
}

std::string json_layer(const std::string& members) {
    return R"({"type": "tilelayer", "name": "ground", "width": 3, "height": 2, )" + members + "}";
}

std::string object_layer(const std::string& objects) {
    return R"(<objectgroup name="ground">)" + objects + "</objectgroup>";
}

class Tiled : public testing::Test {
protected:
    void SetUp() override {
        std::string name = testing::TempDir() + "tiled-XXXXXX";
        ASSERT_NE(mkdtemp(name.data()), nullptr);
        folder = name;
    }

    void TearDown() override { fs::remove_all(folder); }

    void write(const std::string& name, const std::string& text) const {
        fs::create_directories((folder / name).parent_path());
        std::ofstream(folder / name, std::ios::binary) << text;
    }

    LevelSource open(const fs::path& file, const std::string& keys) {
        LevelSource level;
        const std::string config = "file = '" + file.string() + "'\n" + keys;
        counts = read_tiled(ConfigTable::parse(config, folder / "map.toml"), level).value();
        return level;
    }

    LevelSource read(const std::string& map,
                     const std::string& keys = "solid_layers = ['ground']") {
        write("level.tmx", map);
        return open("level.tmx", keys);
    }

    std::string refusal(const std::string& map) {
        return failure_of([&] { read(map); });
    }

    fs::path folder;
    TiledCounts counts;
};

TEST_F(Tiled, EveryEncodingGivesTheSameMergedBoxes) {
    std::vector<std::string> maps{tmx(csv_layer("\n1,0,0,\n2147483649,1,268435457\n")),
                                  tmx(tile_layer(R"(<data><tile gid="1"/><tile/><tile gid="0"/>
                          <tile gid="2147483649"/><tile gid="1"/><tile gid="1"/></data>)")),
                                  tmj(json_layer(R"("data": [1, 0, 0, 2147483649, 1, 1.0])"))};
    const auto add_base64 = [&](const std::string& compression, const std::string& data) {
        maps.push_back(tmx(tile_layer(R"(<data encoding="base64" compression=")" + compression +
                                      "\">\n  " + data + "\n</data>")));
        maps.push_back(tmj(json_layer(R"("encoding": "base64", "compression": ")" + compression +
                                      R"(", "data": ")" + data + '"')));
    };
    add_base64("", "AQAAAAAAAAAAAAAAAQAAgAEAAAABAAAQ");
    add_base64("zlib", "eJxjZEAARgaGBkYILQAABNgAlQ==");
    add_base64("gzip", "H4sIAAAAAAACA2NkQABGBoYGRggtAAC4lLW2GAAAAA==");
    add_base64("zstd", "KLUv/QRYpQAAcAEAAQAAgAEAAAABAAAQAQAbwALeuKy7");
    for (const std::string& map : maps) {
        EXPECT_EQ(read(map).solids, (Boxes{slab(0, 1, 1, 2), slab(0, 0, 3, 1)})) << map;
        EXPECT_EQ(counts.solid_tiles, 4U);
    }
}

TEST_F(Tiled, ChunksMayLieAtNegativeCoordinatesAndMergeAcrossTheirBorders) {
    const Boxes expected{slab(-2, 2, 1, 3)};
    EXPECT_EQ(read(tmx(csv_layer(R"(<chunk x="-2" y="-1" width="2" height="1">1,1</chunk>
                                    <chunk x="0" y="-1" width="2" height="1">1,0</chunk>)")))
                  .solids,
              expected);
    EXPECT_EQ(read(tmj(json_layer(R"("startx": -2, "chunks": [
        {"x": -2, "y": -1, "width": 3, "height": 1, "data": [1, 1, 1]}])")))
                  .solids,
              expected);
}

TEST_F(Tiled, GroupsAddUpTheirOffsetsAndPassOnSolidity) {
    const std::string map =
        tmx(R"(<group name="world" offsetx="10"><group name="near" offsetx="5" offsety="-10">)" +
            csv_layer("0,0,0,1,0,0") + "</group></group>");
    for (const std::string name : {"ground", "world", "world/near/ground"}) {
        EXPECT_EQ(read(map, "solid_layers = '" + name + "'").solids, Boxes{slab(1.5, 1, 2.5, 2)});
    }
    EXPECT_EQ(read(map, "solid_layers = 'near'\npixels_per_metre = 5").solids,
              Boxes{slab(3, 2, 5, 4)});
}

TEST_F(Tiled, CollisionShapesFlipWithTheirTile) {
    const std::string ramp = R"(<tile id="0"><objectgroup>
        <object x="0" y="10"><polygon points="0,0 10,-5 10,0"/></object></objectgroup></tile>)";
    EXPECT_EQ(read(tmx(csv_layer("0,0,0,1,2147483649,0"), ramp)).surfaces,
              (Surfaces{line(0, 0, 1, 0.5), line(1, 0.5, 2, 0)}));
    const std::string lid =
        R"(<tile id="0"><objectgroup><object width="10" height="5"/></objectgroup></tile>)";
    const auto flipped = [&](std::uint32_t id) {
        return read(tmx(csv_layer("0,0,0," + std::to_string(id) + ",0,0"), lid)).solids;
    };
    EXPECT_EQ(flipped(0x4000'0001), Boxes{slab(0, 0, 1, 0.5)});
    EXPECT_EQ(flipped(0x2000'0001), Boxes{slab(0, 0, 0.5, 1)});
    EXPECT_EQ(flipped(0xa000'0001), Boxes{slab(0.5, 0, 1, 1)});
}

TEST_F(Tiled, ObjectsTurnAboutTheirAlignmentPoint) {
    EXPECT_EQ(
        read(tmx(object_layer(R"(<object x="10" width="20" height="10" rotation="90"/>)"))).solids,
        Boxes{slab(0, 0, 1, 2)});
    EXPECT_EQ(read(tmx(object_layer(R"(<object gid="1" width="20" rotation="-270"/>)"))).solids,
              Boxes{slab(0, 0, 1, 2)});
    write("things.tsj", R"({"type": "tileset", "objectalignment": "center", "tilecount": 1,
                            "tiles": [{"id": 7, "imagewidth": 40, "imageheight": 20}]})");
    EXPECT_EQ(
        read(tmj(R"({"type": "objectgroup", "name": "ground", "objects": [{"gid": 8, "y": 20}]})",
                 R"("source": "things.tsj")"))
            .solids,
        Boxes{slab(-2, -1, 2, 1)});
}

TEST_F(Tiled, ASlopeIsClimbedFromItsFootAndIsAWallFromBehind) {
    for (const std::string kind : {"polygon", "polyline"}) {
        const Level level(read(
            tmx(object_layer("<object y='20'><" + kind + " points='0,0 40,-20 40,0'/></object>"))));
        EXPECT_EQ(level.move(Box::standing_at({-1, 0, 0}, 0.5, 2), {4, -0.1, 0}).travelled,
                  (Vec3{4, 1.75, 0}));
        EXPECT_TRUE(level.move(Box::standing_at({5, 0, 0}, 0.5, 2), {-1, 0, 0}).blocked[0]);
    }
}

TEST_F(Tiled, OneWayMayBeSaidOfALayerATileOrAnObject) {
    const std::string property =
        R"(<properties><property name="one_way" value="true"/></properties>)";
    for (const std::string& map :
         {tmx(tile_layer(property + "<data encoding='csv'>1,1,0,0,0,0</data>")),
          tmx(csv_layer("1,1,0,0,0,0"), "<tile id='0' class='one_way'/>"),
          tmx(object_layer("<object width='20' height='5'>" + property + "</object>")),
          tmx(object_layer("<object type='one_way' width='20'/>")),
          tmj(json_layer(R"("class": "one_way", "data": [1, 1, 0, 0, 0, 0])")),
          tmj(json_layer(R"("data": [1, 1, 0, 0, 0, 0], "propertytypes": {})"),
              R"("tileproperties": {"0": {"one_way": true}})")}) {
        const LevelSource level = read(map);
        EXPECT_EQ(level.surfaces, Surfaces{line(0, 2, 2, 2)}) << map;
        EXPECT_TRUE(level.solids.empty());
    }
}

TEST_F(Tiled, TypedObjectsBecomeMarkersAndTemplatesFillThemIn) {
    write("art/things.tsx",
          R"(<tileset tilewidth="20" tileheight="20"><tile id="0" type="coin"/></tileset>)");
    write(
        "parts/coin.tx",
        R"(<template><tileset firstgid="1" source="..\art\things.tsx"/><object gid="1"/></template>)");
    write("door.tj", R"({"object": {"type": "portal", "name": "door", "width": 10, "height": 20,
                         "properties": [{"name": "target", "value": "hub"}]}})");
    const LevelSource level = read(tmx(object_layer(R"(
        <object template="parts\coin.tx" x="10" y="10"/> <object template="door.tj"/>
        <object template="door.tj" class="exit"/> <object name="untyped"/>
        <object class="spawn" name="first" x="5" y="5"><point/></object>)")),
                                   "");
    ASSERT_EQ(level.markers.size(), 4U);
    EXPECT_EQ(level.markers[0].position, (Vec3{2, 1, 0}));
    EXPECT_EQ(level.markers[1].position, (Vec3{0.5, 0, 0}));
    EXPECT_EQ(level.markers[1].name, "hub");
    EXPECT_EQ(level.markers[3].name, "first");
    EXPECT_EQ(counts.solid_tiles, 0U);
    EXPECT_EQ(counts.solid_objects, 0U);
    EXPECT_EQ(counts.objects,
              (decltype(counts.objects){{"coin", 1}, {"exit", 1}, {"portal", 1}, {"spawn", 1}}));
}

TEST_F(Tiled, WindowsEncodingsAreRead) {
    const std::string map = tmx(csv_layer("1,1,1,\r\n1,1,1"));
    std::string utf16 = "\xff\xfe";
    for (const char letter : map) {
        utf16 += {letter, '\0'};
    }
    EXPECT_EQ(read("\xef\xbb\xbf" + map).solids, Boxes{slab(0, 0, 3, 2)});
    EXPECT_EQ(read(utf16).solids, Boxes{slab(0, 0, 3, 2)});
}

TEST_F(Tiled, WhatIsUnsupportedOrDamagedIsRefusedByName) {
    write("loop.tx", "<template><object template='loop.tx'/></template>");
    write("loop.tsx", "<tileset source='loop.tsx'/>");
    const std::string empty = object_layer("");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"<map orientation='isometric'/>", "orientation \"isometric\" is not supported"},
        {"<map tilewidth='8' tileheight='8'><group name='ground'/></map>", "has no height"},
        {"<tileset/>", "is not a Tiled map"},
        {"<map>\n<layer>", "level.tmx:2: is not valid XML"},
        {"{\"layers\": [", "is not valid JSON"},
        {"", "neither XML nor JSON"},
        {tmx("<objectgroup name='Ground'/>"), "did you mean \"Ground\"?"},
        {tmx("<imagelayer name='ground'/>"), "an image layer cannot be solid"},
        {tmx(object_layer("<object id='7'><ellipse/></object>")), "level.tmx:3: object 7: ellipse"},
        {tmx(object_layer("<object width='5'/>")), "the rectangle has no area"},
        {tmx(object_layer("<object x='1,5'/>")), "x is \"1,5\""},
        {tmx(object_layer("<object x='1e9'/>")), "must stay within"},
        {tmx(object_layer("<object><polygon points='0,0 9,9 9,0 0,9'/></object>")), "crosses"},
        {tmx(object_layer("<object template='loop.tx'/>")), "uses no template itself"},
        {tmx(object_layer("<object template='lost.tx'/>")), "lost.tx: no such file"},
        {tmx(empty + "<tileset firstgid='9' source='loop.tsx'/>"), "cannot refer to another"},
        {tmx(csv_layer("1,1")), "has 2 tiles where width and height call for 6"},
        {tmx(csv_layer("1,1,1,1,1,5")), "tile 5, which is in no tileset"},
        {tmx(tile_layer("<data encoding='base64' compression='lz4'/>")), "\"lz4\" is not"},
        {tmx(tile_layer("<data encoding='base64' compression='zstd'>AAAA</data>")), "damaged"}};
    for (const auto& [map, reason] : cases) {
        EXPECT_TRUE(mentions(refusal(map), reason));
    }
}

TEST_F(Tiled, SizeAndNestingHaveLimits) {
    std::string groups;
    for (int depth = 0; depth < 100; ++depth) {
        groups.insert(0, "<group>").append("</group>");
    }
    std::string objects;
    for (int count = 0; count <= 250'000; ++count) {
        objects += "<object/>";
    }
    EXPECT_TRUE(mentions(refusal(tmx(object_layer(objects))), "limit of 250000 elements"));
    EXPECT_TRUE(mentions(refusal(tmx(groups)), "more than 64 deep"));
    EXPECT_TRUE(mentions(refusal(tmj(std::string(100'000, '['))), "more than 64 deep"));
    EXPECT_TRUE(mentions(refusal(tmx("<layer name='ground' width='99999' height='99999'/>")),
                         "limit of 16777216 cells"));
    EXPECT_TRUE(mentions(refusal(tmx(R"(<layer name="ground" width="1" height="1">
        <data encoding="base64" compression="zlib">eJxjZEAARgaGBkYILQAABNgAlQ==</data></layer>)")),
                         "is not the 1 tiles"));
}

TEST_F(Tiled, TheBundledRealmCanBeCrossedWithoutFallingThrough) {
    const Level level(
        open(TACTUS_SOURCE_DIR "/configs/maps/realm.tmx", "solid_layers = ['ground', 'floors']"));
    EXPECT_EQ(level.markers("spawn").size(), 4U);
    EXPECT_EQ(level.markers("portal")[0].name, "hub");
    for (const Marker& marker : level.markers()) {
        const Box body = Box::standing_at(marker.position, 0.4, 1.8);
        EXPECT_EQ(level.move(body, {0, -1, 0}).travelled, Vec3{}) << marker.position.x.to_double();
    }
    Vec3 feet = level.markers("spawn")[0].position;
    for (int step = 0; step < 2000; ++step) {
        const Box body = Box::standing_at(feet, 0.4, 1.8);
        const Movement movement = level.move(body, {0.13, -0.05, 0});
        feet += movement.travelled;
        if (movement.blocked[0] && movement.landed) {
            feet += level.move(Box::standing_at(feet, 0.4, 1.8), {0, 1.2, 0}).travelled;
        }
        ASSERT_GE(feet.y, Fixed{3});
    }
    EXPECT_GT(feet.x, level.markers("boss")[0].position.x);
}

/// Other people's maps, which are kept outside the repository.
class PublicTiled : public Tiled {
protected:
    void SetUp() override {
        Tiled::SetUp();
        if (!fs::exists(samples)) {
            GTEST_SKIP() << "there are no public Tiled maps in " << samples;
        }
    }

    const fs::path samples = TACTUS_SOURCE_DIR "/../shared/data/tiled";
};

TEST_F(PublicTiled, TinyPlatformerReadsAlikeFromTmxAndJson) {
    std::vector<Boxes> solids;
    for (const char* name : {"level.tmx", "level.json"}) {
        solids.push_back(
            open(samples / "tiny-platformer" / name, "solid_layers = 'background'").solids);
        EXPECT_EQ(counts.solid_tiles, 987U);
        EXPECT_EQ(counts.solid_objects, 0U);
        EXPECT_EQ(counts.objects,
                  (decltype(counts.objects){{"monster", 8}, {"player", 1}, {"treasure", 8}}));
    }
    EXPECT_EQ(solids[0], solids[1]);
    Fixed area;
    for (const Box& box : solids[0]) {
        area += (box.max.x - box.min.x) * (box.max.y - box.min.y);
    }
    EXPECT_EQ(area, Fixed{987});
}

TEST_F(PublicTiled, StickerKnightsHeroFallsOntoGroundMadeOfTileObjects) {
    const Level level(open(samples / "sticker-knight/sandbox.tmx", "solid_layers = 'ground'"));
    EXPECT_EQ(counts.solid_tiles, 0U);
    EXPECT_EQ(counts.solid_objects, 35U);
    EXPECT_EQ(counts.objects, (decltype(counts.objects){{"coin", 6}, {"exit", 1}, {"hero", 1}}));
    const Box hero = Box::standing_at(level.markers("hero")[0].position, 0.5, 2);
    EXPECT_EQ(level.move(hero, {0, -5, 0}).travelled.y, Fixed{(979.5 - 991) / 32});
}

}  // namespace
}  // namespace tactus::detail
