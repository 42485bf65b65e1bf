#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <tactus/control/storage/checkpoints/checkpoint_json.hpp>
#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/control/support/input_error.hpp>

#include "control/failure.hpp"
#include "support/saga_game.hpp"

namespace tactus::detail::saga {
namespace {

using nlohmann::json;

SavedMatch container_of(Bytes state) {
    auto stored = StoredMatch::read(state);
    return {.match = {UINT64_MAX - 1},
            .epoch = 3,
            .step = stored ? stored->world.header.step : Step{},
            .time = WallTime{1234567890123ms},
            .map = "vale",
            .build = 1ULL << 63,
            .map_hash = 5,
            .is_persistent = true,
            .state = std::string(text_of(state))};
}

json exported(const Match& match) {
    return json::parse(checkpoint_to_json(container_of(saved(match))));
}

TEST(CheckpointJson, OptionsAndInstructionKeysAreKeptAndOnlyTheyNeedTheSecondVersion) {
    const Inhabited world;
    SavedMatch original = container_of(saved(world.match));
    EXPECT_EQ(original.pack()[4], 1);
    original.options = {{"cup", "eu"}, UINT64_MAX, R"({"a":{"b":1.5},"c":true})"};
    original.instruction_keys = {InstructionKey::of("a", "{}"), {UINT64_MAX, UINT32_MAX, {77}}};
    EXPECT_EQ(original.pack()[4], 2);
    EXPECT_EQ(SavedMatch::unpack(original.pack()), original);
    EXPECT_EQ(checkpoint_from_json(checkpoint_to_json(original)).saved, original);
}

TEST(InstructionKeys, TheOldestAreForgottenPastTheirCountOrTheirAge) {
    InstructionKeys keys;
    for (std::int64_t step = 0; step < std::int64_t{max_instruction_keys} + 10; ++step) {
        keys.push_back({.after_step = {step}});
    }
    const StepRate rate;
    forget_old_keys(keys, keys.back().after_step, rate);
    EXPECT_EQ(keys.front().after_step, Step{10});
    forget_old_keys(keys, rate.step_at(instruction_key_lifetime) + 100, rate);
    EXPECT_EQ(keys.front().after_step, Step{100});
}

TEST(CheckpointJson, ARoundTripOfARandomWorldIsExact) {
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        Random random{seed};
        Inhabited before;
        before.scramble(random);
        before.ann->luck = std::array{NAN, -INFINITY, -0.0F, 0.1F, 3.4028235e38F, 1e-45F}[seed % 6];
        StoredMatch stored = *StoredMatch::read(saved(before.match));
        ASSERT_EQ(stored.write(), saved(before.match));
        if (seed % 2 == 0) {
            stored.outcome = stored.instructions.at(0).encoded;
            stored.spectators = {{3, random.next()}};
            stored.chain.head[31] = 0xab;
            stored.journal_sequence = random.next();
            stored.seats[3] = {{.status = Occupant::Status::departed,
                                .ended_by = DisconnectReason::travelled,
                                .serial = 8,
                                .player = {"\xff"}},
                               {},
                               {8, {{{random.next()}, {4}, random.next()}, 2}}};
        }
        const SavedMatch original = container_of(stored.write());
        ASSERT_TRUE(checkpoint_from_json(checkpoint_to_json(original)).saved == original) << seed;
    }
}

TEST(CheckpointJson, AMoveComesBackAsARecoveryWithTheMessagesThatWereNotYetWritten) {
    const Inhabited before;
    SavedMatch move = container_of(saved(before.match, Checkpoint::move));
    move.kind = SavedMatch::Kind::move;
    const HistoryBatch batch{.match = move.match, .messages = {{.sequence = 4, .body = "{}"}}};
    move.history = pack_batches(std::array{&batch});
    SavedMatch recovery = container_of(saved(before.match));
    recovery.history = move.history;
    EXPECT_TRUE(checkpoint_from_json(checkpoint_to_json(move)).saved == recovery);

    move.match = {7};
    EXPECT_EQ(checkpoint_from_json(checkpoint_to_json(move)).saved.history, "");
}

TEST(CheckpointJson, WhatNoHostCouldRunAsAWorldIsRefused) {
    const Inhabited before;
    const json faults{{"match", "0000000000000000"},
                      {"persistent", false},
                      {"epoch", UINT32_MAX},
                      {"step", -1},
                      {"unwritten_history", "00ff"}};
    for (const auto& fault : faults.items()) {
        json edited = exported(before.match);
        edited[fault.key()] = fault.value();
        EXPECT_TRUE(
            mentions(failure_of([&] { checkpoint_from_json(edited.dump()); }), fault.key()));
    }
}

TEST(CheckpointJson, AnOperatorReadsAndEditsFieldsByName) {
    const Inhabited before;
    *before.ann = {.position = {1.5, 0, -2}, .title = "dame", .secret = UINT64_MAX, .luck = 0.1F};
    before.ann->bag.push_back({4, before.bobby.id()});
    const EntityId chest = before.referee.spawn(Chest{}).id();
    json world = exported(before.match);
    json& ann = world["world"]["kinds"][0]["entities"][0]["fields"];
    EXPECT_EQ(ann, json::parse(R"({"position": {"x": 1.5, "y": 0, "z": -2}, "gold": 0, "mana": 5,
        "title": "dame", "bag": [{"count": 4, "from": "2:1"}], "secret": "18446744073709551615",
        "luck": 0.1, "yaw": 0, "is_brave": false})"));
    ann["gold"] = 250;
    ann["title"] = "sir";
    world["world"]["kinds"][1]["entities"].clear();

    Stage<First> after;
    ASSERT_EQ(after.restore(bytes_of(checkpoint_from_json(world.dump()).saved.state)), "");
    EXPECT_FALSE(after.match.was_migrated());
    EXPECT_EQ(after.referee.avatar<Hero>({0})->gold, 250);
    EXPECT_EQ(after.referee.avatar<Hero>({0})->title.view(), "sir");
    EXPECT_NE(after.referee.spawn(Chest{}).id(), chest);
}

TEST(CheckpointJson, AMistakeIsNamedWithItsMember) {
    const json whole = exported(Inhabited().match);
    const auto error_with = [&](const std::string& pointer, const json& value) {
        json edited = whole;
        edited[json::json_pointer(pointer)] = value;
        return failure_of([&] { checkpoint_from_json(edited.dump()); });
    };
    const std::string ann = "/world/kinds/0/entities/0";
    const std::string path = "world.kinds[0].entities[0]";
    EXPECT_EQ(error_with("/format", 2), "format: is 2, and this version of Tactus reads up to 1");
    EXPECT_EQ(error_with(ann + "/fields/gold", 40000),
              path + ".fields.gold: 40000 does not fit its type, int16");
    EXPECT_EQ(error_with(ann + "/fields/title", "too long"),
              path + ".fields.title: must be a string of at most 6 bytes");
    EXPECT_EQ(error_with(ann + "/fields/golf", 1),
              path + ".fields: has no field \"golf\" in the schema");
    EXPECT_EQ(error_with(ann + "/fields", json::object()), path + ".fields.position: is missing");
    EXPECT_EQ(error_with(ann + "/id", "64:1"),
              path + ".id: needs a slot from 0 to 3, and a generation above 0");
    EXPECT_EQ(error_with(ann + "/owner", 4), path + ".owner: must be a whole number from 0 to 3");
    EXPECT_EQ(error_with("/schema/kinds/0/fields/4/capacity", 4000000000U),
              "schema.kinds[0]: it is larger than any game can declare");
    EXPECT_TRUE(failure_of([] {
                    checkpoint_from_json(std::string(100000, '['));
                }).starts_with("the world is not JSON"));
}

TEST(CheckpointJson, AnyValueInAnyPlaceIsRefusedOrGivesAReadableCheckpoint) {
    Inhabited before;
    before.send({{1}});
    const json whole = exported(before.match);
    const json places = whole.flatten();
    const json values = json::parse(R"([null, -1, 0, 70000, 1e300, "list", "1:1", [], {}, true])");
    Random random{5};
    for (const auto& place : places.items()) {
        json edited = whole;
        edited[json::json_pointer(place.key())] = values[random.below(values.size())];
        SavedMatch imported;
        if (failure_of([&] { imported = checkpoint_from_json(edited.dump()).saved; }) ==
            "(no error)") {
            EXPECT_TRUE(StoredMatch::read(bytes_of(imported.state))) << place.key();
        }
    }
}

TEST(CheckpointJson, ACheckpointWithNoSchemaGetsTheUpgradeStep) {
    const Stage<First> released({hosted<First>().map});
    EXPECT_TRUE(failure_of([&] { exported(released.match); }).ends_with(schema_upgrade_step));
    EXPECT_EQ(failure_of([] { checkpoint_to_json({.state = "\x02 damaged"}); }),
              "the checkpoint is damaged");
}

}  // namespace
}  // namespace tactus::detail::saga
