#include <tactus/match/match_migration.hpp>

namespace tactus::detail {

MatchMigration::MatchMigration(const StoredMatch& old_match, const Map& map)
    : old_(old_match), report_(map.game().migration_drops), result_(WorldSchema::of(map)) {
    result_.build_id = map.game().build_id;
    if (old_.schema.game != result_.schema.game) {
        // How the kinds of two games differ is of no help to anyone.
        report_.refuse("name", "the world is of the game \"" + old_.schema.game +
                                   "\", and the map is of \"" + result_.schema.game + "\"");
        return;
    }
    compare_builds();
    world_.emplace(old_.schema, old_.world, result_.schema, report_);
    result_.world = world_->result();
    carry_seats();
    carry_instructions();
    result_.outcome = old_.outcome;
    std::vector<std::vector<std::uint8_t>*> outcomes;
    if (result_.outcome) {
        outcomes.push_back(&*result_.outcome);
    }
    convert(old_.schema.outcome, result_.schema.outcome, "outcome", Precision::exact, outcomes);
    result_.status = old_.status;
    result_.journal_sequence = old_.journal_sequence;
    result_.chain = old_.chain;
    result_.spectators = old_.spectators;
}

void MatchMigration::compare_builds() {
    const WorldSchema& from = old_.schema;
    const WorldSchema& to = result_.schema;
    const auto change = [](int before, int after) {
        return "is " + std::to_string(after) + ", and was " + std::to_string(before);
    };
    if (to.version < from.version) {
        report_.refuse("version", change(from.version, to.version) +
                                      "; a world cannot go to an older version, so raise it, or go "
                                      "back to a copy from before the patch");
    } else if (to.version > from.version) {
        report_.note("version", change(from.version, to.version));
    } else if (old_.build_id != result_.build_id) {
        report_.note("version", "is the same, but the game's declarations have changed");
    }
    if (to.steps_per_second != from.steps_per_second) {
        report_.refuse("steps a second", change(from.steps_per_second, to.steps_per_second) +
                                             "; the world counts time in steps, so set it back");
    }
    if (to.seats != from.seats) {
        report_.note(seats_drop_name, change(from.seats, to.seats));
    }
}

void MatchMigration::carry_seats() {
    const int kept = std::min(old_.schema.seats, result_.schema.seats);
    std::copy_n(old_.seats.begin(), kept, result_.seats.begin());
    result_.next_seat = old_.next_seat % result_.schema.seats;

    // A ticket names its seat, so a player cannot be moved to a free one.
    std::size_t unseated = 0;
    int last_taken = 0;
    for (int index = kept; index < old_.schema.seats; ++index) {
        if (old_.seats[index].occupant.status != Occupant::Status::vacant ||
            (old_.world.seats[index].occupied && !old_.world.seats[index].is_bot)) {
            ++unseated;
            last_taken = index;
        }
    }
    if (unseated > 0) {
        report_.lose(seats_drop_name,
                     count_of(unseated, "player", "players") +
                         " would lose a seat and all that they own, such as \"" +
                         std::string(old_.seats[last_taken].occupant.player.name.view()) +
                         "\" in seat " + std::to_string(last_taken),
                     "keep it at " + std::to_string(last_taken + 1) + " or more");
    }

    std::vector<std::vector<std::uint8_t>> luggage(kept);
    std::vector<std::vector<std::uint8_t>*> carried;
    for (int index = 0; index < kept; ++index) {
        const StoredSeat& seat = old_.seats[index];
        if (seat.occupant.is_here() && !seat.luggage.empty()) {
            luggage[index] = seat.luggage;
            carried.push_back(&luggage[index]);
        }
    }
    convert(old_.schema.luggage, result_.schema.luggage, "luggage", Precision::exact, carried);
    for (int index = 0; index < kept; ++index) {
        result_.seats[index].luggage = std::move(luggage[index]);
    }
}

void MatchMigration::carry_instructions() {
    const std::vector<SavedLayout>& new_types = result_.schema.instructions;
    std::vector<StoredInstruction>& waiting = result_.instructions = old_.instructions;
    for (std::size_t type = 0; type < old_.schema.instructions.size(); ++type) {
        const SavedLayout& from = old_.schema.instructions[type];
        const auto to = std::ranges::find_if(new_types, [&](const SavedLayout& layout) {
            return layout.type.name == from.type.name;
        });
        std::vector<std::vector<std::uint8_t>*> of_type;
        for (std::size_t index = 0; index < waiting.size(); ++index) {
            if (old_.instructions[index].type == type) {
                waiting[index].type = to - new_types.begin();
                of_type.push_back(&waiting[index].encoded);
            }
        }
        if (of_type.empty()) {
            continue;
        }
        const std::string name = "instructions." + from.type.name;
        if (to == new_types.end()) {
            report_.lose(name, "removed, with " + std::to_string(of_type.size()) + " waiting");
        } else {
            convert(from, *to, name, Precision::declared, of_type);
        }
    }
    std::erase_if(waiting, [&](const StoredInstruction& instruction) {
        return instruction.type == new_types.size();
    });
    if (!result_.has_room_for_instructions()) {
        report_.refuse("instructions",
                       "those that wait no longer fit their queue; let the old build run them");
    }
}

void MatchMigration::convert(const SavedLayout& from, const SavedLayout& to,
                             const std::string& name, Precision precision,
                             std::span<std::vector<std::uint8_t>* const> values) {
    if (values.empty()) {
        return;
    }
    const PackedCodec old_codec(from, precision);
    const PackedCodec new_codec(to, precision);
    FieldMigration fields(from, to, name, report_, world_->first_removed_seat());
    for (std::vector<std::uint8_t>* encoded : values) {
        const std::optional<Packed> value = old_codec.decode(*encoded);
        if (!value) {
            report_.refuse(name, damaged_checkpoint().text);
            return;
        }
        *encoded = new_codec.encode(
            fields.convert(*value, [&](EntityId id) { return world_->new_id(id); }));
    }
    fields.report_losses();
}

}  // namespace tactus::detail
