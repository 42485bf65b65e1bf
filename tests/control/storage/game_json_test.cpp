#include <gtest/gtest.h>

#include <tactus/control/storage/history/game_json.hpp>
#include <tactus/core/bytes.hpp>

#include "sim/sampler.hpp"

namespace tactus::detail {
namespace {

struct Crate {
    sampler::Body body;
    bool open = false;
    EntityId above;
    List<Text<3>, 2> tags;
    float share = 0;

    static void describe(Fields<Crate>& fields) {
        fields.add("body", &Crate::body);
        fields.add("open", &Crate::open);
        fields.add("above", &Crate::above);
        fields.add("tags", &Crate::tags);
        fields.add("share", &Crate::share).range(0, 0.1);
    }
};

struct GameJson : testing::Test {
    std::string read_back(std::string_view text) const {
        Result<std::vector<std::uint8_t>> object = shape.from_json(text);
        return object ? shape.to_json(object->data()) : object.problem();
    }

    Layout layout = detail::layout_of<Crate>("crate");
    JsonShape shape{layout};
};

}  // namespace

TEST_F(GameJson, EveryKindOfFieldGoesBothWays) {
    const std::string json =
        R"({"body":{"position":{"x":0.1,"y":-64,"z":3.25},"yaw":-90,"heading":0.3,"label":"é\"",)"
        R"("paint":[-3,4],"plan":-7,"bag":[{"type":9,"count":500}],"code":4294967295,)"
        R"("secret":-9007199254740993},"open":true,"above":"3:2","tags":["a","bcd"],"share":0.1})";
    EXPECT_EQ(read_back(json), json);
    const auto crate = load<Crate>(shape.from_json(json)->data());
    EXPECT_EQ(crate.body.yaw, Angle::degrees(-90));
    EXPECT_EQ(crate.body.bag[0], (sampler::Item{9, 500}));
    EXPECT_EQ(crate.above, (EntityId{3, 2}));
    EXPECT_EQ(crate.tags[1].view(), "bcd");
}

TEST_F(GameJson, WhatIsLeftOutKeepsItsDefault) {
    const auto crate = load<Crate>(
        shape.from_json(R"({"body": {"bag": [{"type": 2.0}], "yaw": 270}, "above": null})")
            ->data());
    EXPECT_EQ(crate.body.bag[0], (sampler::Item{2, 1}));
    EXPECT_EQ(crate.body.yaw, Angle::degrees(-90));
    EXPECT_FALSE(crate.above);
}

TEST_F(GameJson, BytesThatAreNotTextStillGiveJson) {
    Crate crate;
    crate.body.label.bytes = {3, {0xff, 0, '\n'}};
    crate.tags.count = 60'000;
    crate.body.heading = std::numeric_limits<float>::infinity();
    const std::string json = shape.to_json(&crate);
    EXPECT_NE(json.find(R"("heading":null)"), std::string::npos) << json;
    EXPECT_NE(json.find(R"(\u0000\n")"), std::string::npos) << json;
    EXPECT_NE(json.find(R"("tags":["",""])"), std::string::npos) << json;
}

TEST_F(GameJson, AMistakeNamesItsField) {
    const std::pair<std::string, std::string> cases[] = {
        {"[]", "it must be an object"},
        {"{", "it is not valid JSON, at byte 2"},
        {std::string(9999, '['), "it is nested more than 32 deep"},
        {R"({"share": 1e999})", "it holds a number that is too large"},
        {R"({"share": 0.11})", R"("share" must be a number from 0 to 0.1)"},
        {R"({"opne": true})", R"(there is no field "opne"; did you mean "open"?)"},
        {R"({"body": {"position": {"west": 1}}})",
         R"(there is no field "body.position.west"; the fields are x, y, z)"},
        {R"({"open": 1})", R"("open" must be true or false)"},
        {R"({"above": "3:70000"})", R"("above" must be an entity, as "SLOT:GENERATION", or null)"},
        {R"({"tags": ["a", "long"]})", R"("tags[1]" must be a string of at most 3 bytes)"},
        {R"({"tags": ["", "", ""]})", R"("tags" must be an array of at most 2 elements)"},
        {R"({"body": {"paint": [1]}})", R"("body.paint" must be an array of 2 elements)"},
        {R"({"body": {"bag": [{"type": 1.5}]}})",
         R"("body.bag[0].type" must be a whole number from 0 to 9)"},
        {R"({"body": {"heading": "1"}})", R"("body.heading" must be a number from 0 to 360)"},
        {R"({"body": {"secret": 1e30}})",
         R"("body.secret" must be a whole number of at most 64 bits)"},
    };
    for (const auto& [json, problem] : cases) {
        EXPECT_EQ(read_back(json), problem);
    }
}

}  // namespace tactus::detail
