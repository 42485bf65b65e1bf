#include <map>

#include <fmt/format.h>

#include <tactus/control/storage/checkpoints/checkpoint_json.hpp>
#include <tactus/control/storage/checkpoints/schema_json.hpp>
#include <tactus/control/storage/history/batch_format.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/match/stored_match.hpp>

namespace tactus::detail {
namespace {

using nlohmann::ordered_json;

constexpr int world_json_format = 1;
constexpr std::size_t longest_map_name = 4096;
/// The database keeps an epoch in 31 bits, and the world must have room for more.
constexpr std::uint32_t last_imported_epoch = 1 << 30;

// In the order of Match::Status and Occupant::Status.
constexpr std::array<std::string_view, 4> match_status_names{"lobby", "active", "ended",
                                                             "handed_over"};
constexpr std::array<std::string_view, 5> seat_status_names{"vacant", "reserved", "connected",
                                                            "held", "departed"};

/// Luggage, an instruction or the outcome, which a checkpoint holds in its wire form.
class MessageJson {
public:
    MessageJson(const SavedLayout& layout, Precision precision)
        : layout_(layout), codec_(layout, precision) {}

    ordered_json write(Bytes encoded) const {
        const std::optional<Packed> value = codec_.decode(encoded);
        if (!value) {
            throw InputError(damaged_checkpoint().text + ", in its " + excerpt(layout_.type.name));
        }
        return fields_to_json(layout_, *value);
    }

    std::vector<std::uint8_t> read(const JsonMember& json, std::size_t most_bytes) const {
        const Packed value = fields_from_json(layout_, json);
        std::vector<std::uint8_t> encoded = codec_.encode(value);
        const std::optional<Packed> kept = codec_.decode(encoded);
        if (!kept || !same_value(layout_.type, value.data(), kept->data())) {
            json.fail("has a value outside its range, or finer than its precision");
        }
        if (encoded.size() > most_bytes) {
            json.fail(fmt::format("takes more than {} bytes", most_bytes));
        }
        return encoded;
    }

private:
    const SavedLayout& layout_;
    PackedCodec codec_;
};

/// Makes the codec of each type of instruction when it is first needed.
class InstructionJson {
public:
    explicit InstructionJson(const WorldSchema& schema) : schema_(schema) {}

    const MessageJson& operator[](std::size_t type) {
        return made_.try_emplace(type, schema_.instructions[type], Precision::declared)
            .first->second;
    }

private:
    const WorldSchema& schema_;
    std::map<std::size_t, MessageJson> made_;
};

/// Calls `visit(name, flag)` for each of a seat's flags in the roster.
void each_seat_flag(auto& seat, auto visit) {
    visit("playing", seat.occupant.playing);
    visit("flagged", seat.occupant.flagged);
    visit("has_connected", seat.occupant.has_connected);
    visit("dismissed", seat.occupant.dismissed);
    visit("lapsed", seat.told.lapsed);
    visit("turned_back", seat.told.turned_back);
}

Team team_from_json(const JsonMember& json) {
    return json.whole<Team>(0, max_teams - 1);
}

ordered_json seat_to_json(const StoredSeat& seat, const SeatState& state,
                          const MessageJson& luggage) {
    const Occupant& occupant = seat.occupant;
    const Bytes carried = seat.luggage;
    ordered_json json{{"status", seat_status_names[static_cast<std::size_t>(occupant.status)]},
                      {"player", text_json(occupant.player.name.view())},
                      {"team", occupant.player.team},
                      {"luggage", carried.empty() ? ordered_json() : luggage.write(carried)},
                      {"serial", hex_json(occupant.serial)},
                      {"deadline_ms", occupant.deadline.time_since_epoch() / 1ms},
                      {"ended_by", static_cast<int>(occupant.ended_by)},
                      {"travelling", seat.journey.serial != 0}};
    each_seat_flag(seat, [&](const char* name, bool flag) { json[name] = flag; });
    if (occupant.kicked) {
        json["kicked"] = true;
    }
    if (occupant.ended_by == DisconnectReason::travelled) {
        const TravelDestination& destination = seat.journey.destination;
        json["destination"] = {{"match", hex_json(destination.grant.match.value)},
                               {"seat", destination.grant.seat.index},
                               {"serial", hex_json(destination.grant.serial)},
                               {"shard", destination.shard}};
    }
    json["in_game"] = {{"player", text_json(seat.told.name.view())},
                       {"serial", hex_json(seat.told.serial)},
                       {"team", state.team},
                       {"occupied", state.occupied},
                       {"bot", state.is_bot},
                       {"connected", state.connected},
                       {"eliminated", state.eliminated},
                       {"avatar", id_json(state.avatar)},
                       {"watching", id_json(state.watching)}};
    return json;
}

void seat_from_json(const JsonMember& json, const MessageJson& luggage, StoredSeat& seat,
                    SeatState& state) {
    Occupant& occupant = seat.occupant;
    occupant.status = static_cast<Occupant::Status>(json["status"].choice(seat_status_names));
    occupant.player.name = std::string_view(json["player"].text(max_player_name_bytes));
    occupant.player.team = team_from_json(json["team"]);
    if (!json["luggage"].is_null()) {
        seat.luggage = luggage.read(json["luggage"], max_luggage_bytes);
    }
    occupant.serial = json["serial"].hex64();
    occupant.deadline = Instant{json["deadline_ms"].whole<std::uint32_t>() * 1ms};
    occupant.ended_by =
        static_cast<DisconnectReason>(json["ended_by"].whole(0, disconnect_reason_count - 1));
    seat.journey.serial = json["travelling"].boolean() ? occupant.serial : 0;
    each_seat_flag(seat, [&](const char* name, bool& flag) { flag = json[name].boolean(); });
    occupant.kicked = json.json().contains("kicked") && json["kicked"].boolean();
    if (occupant.ended_by == DisconnectReason::travelled) {
        const JsonMember destination = json["destination"];
        seat.journey.destination = {{{destination["match"].hex64()},
                                     {destination["seat"].whole<std::uint16_t>()},
                                     destination["serial"].hex64()},
                                    destination["shard"].whole<std::uint8_t>()};
    }
    const JsonMember in_game = json["in_game"];
    seat.told.name = std::string_view(in_game["player"].text(max_player_name_bytes));
    seat.told.serial = in_game["serial"].hex64();
    state = {.avatar = in_game["avatar"].id(),
             .team = team_from_json(in_game["team"]),
             .occupied = in_game["occupied"].boolean(),
             .connected = in_game["connected"].boolean(),
             .eliminated = in_game["eliminated"].boolean(),
             .watching = in_game["watching"].id(),
             .is_bot = in_game.json().contains("bot") && in_game["bot"].boolean()};
}

ordered_json kind_to_json(const SavedKind& kind, const StoredWorld& world) {
    ordered_json entities = ordered_json::array();
    // Of the living too, so that ids stay stale when an operator deletes an entity.
    std::vector<std::uint16_t> generations;
    for (int index = kind.first_slot; index < kind.end_slot(); ++index) {
        const StoredSlot& slot = world.slots[index];
        const EntityHeader& header = slot.header;
        generations.push_back(header.generation);
        if (slot.is_alive) {
            entities.push_back(
                {{"id", id_json(world.id_of(index))},
                 {"owner", header.owner ? ordered_json(header.owner.index) : ordered_json()},
                 {"team", header.team},
                 {"is_avatar", header.is_avatar},
                 {"teleports", header.teleports},
                 {"awake", slot.is_awake},
                 {"dozing", slot.is_dozing},
                 {"fields", fields_to_json(kind.layout, slot.fields)}});
        }
    }
    while (!generations.empty() && generations.back() == 0) {
        generations.pop_back();
    }
    return {{"name", text_json(kind.name())},
            {"entities", std::move(entities)},
            {"generations", generations}};
}

void kind_from_json(const JsonMember& json, const SavedKind& kind, StoredWorld& world) {
    if (json["name"].text(SIZE_MAX) != kind.name()) {
        json["name"].fail("must be \"" + kind.name() + "\", as in the schema");
    }
    int next_slot = kind.first_slot;
    for (const JsonMember& generation : json["generations"].elements(kind.capacity)) {
        world.slots[next_slot++].header.generation = generation.whole<std::uint16_t>();
    }
    const auto last_seat = static_cast<int>(world.seats.size()) - 1;
    for (const JsonMember& entity : json["entities"].elements(kind.capacity)) {
        const EntityId id = entity["id"].id();
        if (!id || id.slot < kind.first_slot || id.slot >= kind.end_slot()) {
            entity["id"].fail(fmt::format("needs a slot from {} to {}, and a generation above 0",
                                          kind.first_slot, kind.end_slot() - 1));
        }
        if (world.slots[id.slot].is_alive) {
            entity["id"].fail("has the slot of another entity");
        }
        const JsonMember owner = entity["owner"];
        world.slots[id.slot] = {
            .header = {.generation = id.generation,
                       .teleports = entity["teleports"].whole<std::uint8_t>(),
                       .is_avatar = entity["is_avatar"].boolean(),
                       .owner = owner.is_null() ? Seat{} : seat_at(owner.whole(0, last_seat)),
                       .team = team_from_json(entity["team"])},
            .is_alive = true,
            .is_awake = entity["awake"].boolean(),
            .is_dozing = entity["dozing"].boolean(),
            .fields = fields_from_json(kind.layout, entity["fields"])};
    }
}

/// One element for each of the schema's kinds, or seats.
std::vector<JsonMember> one_for_each(const JsonMember& json, std::size_t count) {
    std::vector<JsonMember> all = json.elements(count);
    if (all.size() != count) {
        json.fail(fmt::format("must have {} elements, as in the schema", count));
    }
    return all;
}

ordered_json world_to_json(const StoredMatch& match) {
    const WorldHeader& header = match.world.header;
    ordered_json kinds = ordered_json::array();
    for (const SavedKind& kind : match.schema.kinds) {
        kinds.push_back(kind_to_json(kind, match.world));
    }
    const MessageJson luggage(match.schema.luggage, Precision::exact);
    ordered_json seats = ordered_json::array();
    for (std::size_t index = 0; index < match.seats.size(); ++index) {
        seats.push_back(seat_to_json(match.seats[index], match.world.seats[index], luggage));
    }
    return {{"step", header.step.number},
            {"random", hex_json(header.random.state)},
            {"endless", header.endless},
            {"fill_to", header.fill_to},
            {"closed", header.closed},
            {"finished", header.finished},
            {"combat_until", exact_json(Number::of(header.combat_until.number))},
            {"kinds", std::move(kinds)},
            {"next_seat", match.next_seat},
            {"seats", std::move(seats)}};
}

void world_from_json(const JsonMember& json, StoredMatch& match) {
    match.world.header = {.step = {json["step"].whole<std::int64_t>(0, max_step_number)},
                          .random = {json["random"].hex64()},
                          .endless = json["endless"].boolean(),
                          .finished = json["finished"].boolean(),
                          .combat_until = {json["combat_until"].whole<std::int64_t>()}};
    match.world.header.closed = json.json().contains("closed") && json["closed"].boolean();
    if (json.json().contains("fill_to")) {
        match.world.header.fill_to = json["fill_to"].whole<std::uint16_t>(0, max_seats);
    }
    const std::vector<JsonMember> kinds = one_for_each(json["kinds"], match.schema.kinds.size());
    for (std::size_t index = 0; index < kinds.size(); ++index) {
        kind_from_json(kinds[index], match.schema.kinds[index], match.world);
    }
    match.next_seat = json["next_seat"].whole(0, match.schema.seats - 1);
    const MessageJson luggage(match.schema.luggage, Precision::exact);
    const std::vector<JsonMember> seats = one_for_each(json["seats"], match.seats.size());
    for (std::size_t index = 0; index < seats.size(); ++index) {
        seat_from_json(seats[index], luggage, match.seats[index], match.world.seats[index]);
    }
}

ordered_json state_to_json(const StoredMatch& match) {
    InstructionJson codecs(match.schema);
    ordered_json instructions = ordered_json::array();
    for (const StoredInstruction& instruction : match.instructions) {
        instructions.push_back({{"type", match.schema.instructions[instruction.type].type.name},
                                {"fields", codecs[instruction.type].write(instruction.encoded)}});
    }
    ordered_json spectators;
    if (match.spectators) {
        spectators = ordered_json::array();
        for (const StoredSpectator& spectator : *match.spectators) {
            spectators.push_back(
                {{"place", spectator.place}, {"serial", hex_json(spectator.serial)}});
        }
    }
    const MessageJson outcome(match.schema.outcome, Precision::exact);
    return {{"build", hex_json(match.build_id)},
            {"status", match_status_names[match.status]},
            {"journal_sequence", exact_json(Number::of(match.journal_sequence))},
            {"outcome", match.outcome ? outcome.write(*match.outcome) : ordered_json()},
            {"instructions", std::move(instructions)},
            {"chain_head", hex_json(match.chain.head)},
            {"chain_landmarks", hex_json(match.chain.landmarks)},
            {"spectators", std::move(spectators)}};
}

void instructions_from_json(const JsonMember& json, StoredMatch& match) {
    std::vector<std::string_view> names;
    names.reserve(match.schema.instructions.size());
    for (const SavedLayout& layout : match.schema.instructions) {
        names.push_back(layout.type.name);
    }
    InstructionJson codecs(match.schema);
    for (const JsonMember& instruction : json.elements(max_waiting_instruction_bytes)) {
        const std::size_t type = instruction["type"].choice(names);
        match.instructions.push_back(
            {type, codecs[type].read(instruction["fields"], max_instruction_bytes)});
    }
    if (!match.has_room_for_instructions()) {
        json.fail(fmt::format("take more than {} bytes", max_waiting_instruction_bytes));
    }
}

void state_from_json(const JsonMember& json, StoredMatch& match) {
    match.build_id = json["build"].hex64();
    match.status = static_cast<std::uint8_t>(json["status"].choice(match_status_names));
    match.journal_sequence = json["journal_sequence"].whole<std::uint64_t>();
    if (!json["outcome"].is_null()) {
        match.outcome = MessageJson(match.schema.outcome, Precision::exact)
                            .read(json["outcome"], max_outcome_bytes);
    }
    instructions_from_json(json["instructions"], match);
    json["chain_head"].hex(match.chain.head);
    json["chain_landmarks"].hex(match.chain.landmarks);
    if (!json["spectators"].is_null()) {
        match.spectators.emplace();
        for (const JsonMember& spectator : json["spectators"].elements(max_spectators)) {
            match.spectators->push_back(
                {spectator["place"].whole<std::uint16_t>(), spectator["serial"].hex64()});
        }
    }
}

ordered_json time_json(WallTime time) {
    return exact_json(Number::of(std::int64_t{time.time_since_epoch().count()}));
}

WallTime time_from_json(const JsonMember& json) {
    return WallTime{std::chrono::milliseconds{json.whole<std::int64_t>()}};
}

std::string history_from_json(const JsonMember& json, MatchId match) {
    std::vector<std::uint8_t> packed(json.text(2 * max_checkpoint_bytes).size() / 2);
    json.hex(packed);
    std::vector<HistoryBatch> batches;
    try {
        batches = unpack_batches(text_of(packed));
    } catch (const std::runtime_error& error) {
        json.fail(std::string("cannot be read: ") + error.what());
    }
    // An operator who gives the world another id makes a new one, which has sent nothing.
    const bool is_own = !batches.empty() && batches.front().match == match;
    return is_own ? std::string(text_of(packed)) : "";
}

/// Each member is left out if the world has none.
void add_options_and_keys(const SavedMatch& saved, ordered_json& json) {
    const MatchOptions& options = saved.options;
    if (!options.tags.empty()) {
        json["tags"] = options.tags;
    }
    if (options.seed) {
        json["seed"] = exact_json(Number::of(*options.seed));
    }
    if (!options.rules.empty()) {
        json["rules"] = ordered_json::parse(options.rules, nullptr, false);
    }
    for (const InstructionKey& key : saved.instruction_keys) {
        json["instruction_keys"].push_back({{"key_hash", hex_json(key.key_hash)},
                                            {"body_hash", key.body_hash},
                                            {"after_step", key.after_step.number}});
    }
}

bool is_nested_within(const nlohmann::json& json, int depth) {
    return !json.is_structured() ||
           (depth > 0 && std::all_of(json.begin(), json.end(), [&](const nlohmann::json& part) {
                return is_nested_within(part, depth - 1);
            }));
}

MatchOptions options_from_json(const JsonMember& root) {
    constexpr int max_rules_depth = 32;
    MatchOptions options;
    if (root.json().contains("tags")) {
        std::vector<std::string> words;
        for (const JsonMember& tag : root["tags"].elements(max_tags)) {
            words.push_back(tag.text(max_tag_bytes));
        }
        std::optional<Tags> tags = tags_from(std::move(words));
        if (!tags) {
            root["tags"].fail("must be " + std::string(what_tags_are));
        }
        options.tags = std::move(*tags);
    }
    if (root.json().contains("seed")) {
        options.seed = root["seed"].whole<std::uint64_t>();
    }
    if (root.json().contains("rules")) {
        const nlohmann::json& rules = root.json()["rules"];
        if (!rules.is_object() || !is_nested_within(rules, max_rules_depth)) {
            root["rules"].fail("must be an object of the game's rules");
        }
        options.rules = rules.empty() ? "" : rules.dump();
    }
    return options;
}

InstructionKeys instruction_keys_from_json(const JsonMember& json) {
    InstructionKeys keys;
    for (const JsonMember& key : json.elements(max_instruction_keys)) {
        keys.push_back({key["key_hash"].hex64(),
                        key["body_hash"].whole<std::uint32_t>(),
                        {key["after_step"].whole<std::int64_t>(0, max_step_number)}});
    }
    return keys;
}

}  // namespace

std::string checkpoint_to_json(const SavedMatch& saved, WallTime epoch_began) {
    if (saved.kind == SavedMatch::Kind::last) {
        throw InputError("the checkpoint has no world, because its match has ended");
    }
    Result<StoredMatch> match = StoredMatch::read(bytes_of(saved.state));
    if (!match) {
        throw InputError(match.problem());
    }
    ordered_json json{{"format", world_json_format},
                      {"match", hex_json(saved.match.value)},
                      {"epoch", saved.epoch},
                      {"step", exact_json(Number::of(saved.step.number))},
                      {"time_ms", time_json(saved.time)},
                      {"epoch_began_ms", time_json(epoch_began)},
                      {"map", text_json(saved.map)},
                      {"map_hash", hex_json(saved.map_hash)},
                      {"build", hex_json(saved.build)},
                      {"persistent", saved.is_persistent},
                      {"world", world_to_json(*match)},
                      {"state", state_to_json(*match)},
                      {"unwritten_history", hex_json(bytes_of(saved.history))},
                      {"schema", schema_to_json(match->schema)}};
    add_options_and_keys(saved, json);
    return dump_json(json, 2) + "\n";
}

ExportedWorld checkpoint_from_json(std::string_view json) {
    nlohmann::json parsed;
    try {
        parsed = nlohmann::json::parse(json);
    } catch (const nlohmann::json::exception& error) {
        throw InputError("the world is not JSON: " +
                         printable(std::string_view(error.what()).substr(0, 200)));
    }
    const JsonMember root(parsed);
    if (const int format = root["format"].whole(1, INT32_MAX); format > world_json_format) {
        root["format"].fail(fmt::format("is {}, and this version of Tactus reads up to {}", format,
                                        world_json_format));
    }
    SavedMatch saved{.match = {root["match"].hex64()},
                     .epoch = root["epoch"].whole<std::uint32_t>(1, last_imported_epoch),
                     .step = {root["step"].whole<std::int64_t>()},
                     .time = time_from_json(root["time_ms"]),
                     .map = root["map"].text(longest_map_name),
                     .build = root["build"].hex64(),
                     .map_hash = root["map_hash"].hex64(),
                     .is_persistent = root["persistent"].boolean()};
    if (saved.match == MatchId{}) {
        root["match"].fail("must not be zero");
    }
    if (!saved.is_persistent) {
        root["persistent"].fail("must be true");
    }
    saved.options = options_from_json(root);
    if (parsed.contains("instruction_keys")) {
        saved.instruction_keys = instruction_keys_from_json(root["instruction_keys"]);
    }
    saved.history = history_from_json(root["unwritten_history"], saved.match);
    StoredMatch match(schema_from_json(root["schema"]));
    world_from_json(root["world"], match);
    if (saved.step != match.world.header.step) {
        root["step"].fail("must be the same as world.step");
    }
    state_from_json(root["state"], match);
    saved.state = text_of(match.write());
    if (saved.state.size() > max_checkpoint_bytes) {
        root.fail("is too large for a checkpoint");
    }
    return {std::move(saved), time_from_json(root["epoch_began_ms"])};
}

}  // namespace tactus::detail
