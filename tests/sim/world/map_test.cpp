// Compiling a map, and loading bytes that may not be one.
#include <gtest/gtest.h>

#include "core/hex.hpp"
#include "sim/sampler.hpp"

namespace tactus::detail {
namespace {

/// Why the sampler's map does not compile after a change; empty if it does.
std::string problem_after(void (*change)(MapSource&)) {
    MapSource source = sampler::map_source();
    change(source);
    return Map::compile(sampler::game(), source).problem();
}

TEST(Map, SurfacesAndMarkerNamesAreCarriedAndChecked) {
    MapSource source = sampler::map_source();
    source.level.surfaces = {{{0, 0, -1}, {4, 2, 1}}};
    source.level.markers.push_back({.type = "portal", .name = "hub"});
    const auto map = *Map::compile(sampler::game(), source);
    EXPECT_TRUE(std::ranges::equal(map->level().surfaces(), source.level.surfaces));
    EXPECT_EQ(map->level().markers("portal")[0].name, "hub");
    EXPECT_NE(problem_after([](MapSource& changed) { changed.level.surfaces.emplace_back(); }), "");
}

TEST(Map, AClientLoadsAllThatTheServerCompiled) {
    MapSource source = sampler::map_source();
    source.rate = {128};
    source.capacities[sampler::crates] = 129;
    store(source.rules.data(), sampler::Rules{.speed = 0.1, .motto = "go"});
    const auto compiled = *Map::compile(sampler::game(), source);
    const auto map = *Map::load(sampler::game(), compiled->compiled());

    EXPECT_EQ(map->hash(), compiled->hash());
    EXPECT_NE(map->hash(), sampler::map()->hash());
    EXPECT_EQ(map->name(), "yard");
    EXPECT_EQ(map->rate().per_second, 128);
    EXPECT_EQ(map->pools()[sampler::heroes].capacity, 6);
    EXPECT_EQ(map->usable_slots(map->pools()[sampler::crates].end_block - 1), 1U);
    EXPECT_EQ(load<sampler::Rules>(map->rules()).speed, Fixed{0.1});
    EXPECT_EQ(load<sampler::Rules>(map->rules()).motto.view(), "go");
    EXPECT_TRUE(std::ranges::equal(map->level().solids(), source.level.solids));
    EXPECT_EQ(map->level().markers("spawn")[0].yaw, Angle::degrees(90));
    EXPECT_EQ(to_hex(map->level().file("mesh")), "010203");
}

TEST(Map, BytesCutShortOrRunOnAreRefused) {
    const Bytes whole = sampler::map()->compiled();
    for (std::size_t size = 0; size < whole.size(); ++size) {
        EXPECT_FALSE(Map::load(sampler::game(), whole.first(size))) << size;
    }
    ByteVector longer(whole.begin(), whole.end());
    longer.push_back(0);
    EXPECT_EQ(Map::load(sampler::game(), longer).problem(), "the compiled map is damaged");
}

TEST(Map, OneForAnotherBuildOfTheGameSaysSo) {
    GameType newer = sampler::game();
    ++newer.version;
    newer.seal();
    EXPECT_EQ(Map::load(newer, sampler::map()->compiled()).problem(),
              "the map was compiled by another version of Tactus or of the game");
}

TEST(Map, ValuesOutsideTheEnginesLimitsAreRefused) {
    EXPECT_NE(problem_after([](MapSource& map) { map.seats = 0; }), "");
    EXPECT_NE(problem_after([](MapSource& map) { map.seats = max_seats + 1; }), "");
    EXPECT_NE(problem_after([](MapSource& map) { map.rate = {min_steps_per_second - 1}; }), "");
    EXPECT_NE(problem_after([](MapSource& map) { map.rate = {max_steps_per_second + 1}; }), "");
    EXPECT_NE(problem_after([](MapSource& map) { map.level.solids[0].max.y = -1; }), "");
    EXPECT_NE(problem_after([](MapSource& map) { map.level.solids[0].max.x = 8193; }), "");
    EXPECT_EQ(problem_after([](MapSource& map) { map.level.solids[0].max.x = 8192; }), "");
}

TEST(Map, AWorldOrAFileThatIsTooLargeSaysWhatToDo) {
    const auto crowd = [](MapSource& map) { map.capacities[sampler::crates] = max_slots; };
    const auto bloat = [](MapSource& map) { map.level.files[0].bytes.resize(max_transfer_bytes); };
    EXPECT_TRUE(problem_after(crowd).ends_with("lower max_players or [capacity]"));
    EXPECT_TRUE(problem_after(bloat).ends_with("have the game load the largest by itself"));
}

}  // namespace
}  // namespace tactus::detail
