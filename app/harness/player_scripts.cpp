#include <fmt/format.h>

#include <tactus/app/harness/error.hpp>
#include <tactus/app/harness/player_scripts.hpp>
#include <tactus/sim/schema/edit.hpp>
#include <tactus/sim/schema/saved_layout.hpp>

namespace tactus::detail {

using tactus_testing::Error;

void require_in_range(const Layout& layout, const void* object, const void* unchanged) {
    const auto* bytes = static_cast<const std::uint8_t*>(object);
    for (const LeafField& leaf : layout.leaves) {
        const bool is_past_list_end =
            leaf.list_position >= 0 &&
            leaf.list_position >= load<std::uint16_t>(bytes + leaf.list_size_offset);
        const double value = leaf.get(object);
        if (is_past_list_end || leaf.value_type == ValueType::entity ||
            leaf.value_type == ValueType::bits ||
            (unchanged != nullptr && value == leaf.get(unchanged))) {
            continue;
        }
        // A bound such as 0.3 lies between two values that the field can hold.
        const double rounding = leaf.scalar == Scalar::f32 ? 1e-6 * std::abs(value)
                                : leaf.scale() > 1         ? 1 / leaf.scale()
                                                           : 0;
        if (!std::isfinite(value) || value < leaf.min - rounding || value > leaf.max + rounding) {
            throw Error(fmt::format("{}.{} is {:g}, and its declared range is {:g} to {:g}",
                                    layout.name, leaf.path, value, leaf.min, leaf.max));
        }
    }
}

std::vector<std::uint8_t> encoded_message(std::span<const MessageType> types, int type,
                                          const void* object) {
    return written_by([&](ByteWriter& out) { encode_message(types, type, object, out); });
}

void PlayerScripts::set_input(Seat seat, const void* input) {
    require_in_range(game_.input.layout(), input);
    StructBytes sent(game_.input.layout().size());
    decode_message({&game_.input, 1}, encoded_message({&game_.input, 1}, 0, input), sent.data());
    StructBytes& held = scripts_[seat].input;
    // As in a client, a press waits for its step even if the controls are set again before that.
    if (!held.empty()) {
        game_.input.merge_presses(held.data(), sent.data());
    }
    held = std::move(sent);
}

void PlayerScripts::send(Seat seat, int type, const void* command) {
    require_in_range(game_.commands[type].layout(), command);
    scripts_[seat].commands.push_back(encoded_message(game_.commands, type, command));
}

void PlayerScripts::edit(Seat seat, const World& world, EntityId id, Bytes edited) {
    const Kind& kind = *world.map().pool_of_slot(id.slot).kind;
    const Layout& layout = kind.layout();
    const std::uint8_t* stored = world.stored(id.slot);
    StructBytes message(stored, stored + layout.size());
    std::ranges::copy(edited, message.begin() + sizeof(EditHeader));
    for (const LeafField& leaf : layout.leaves) {
        if (leaf.conflict == Conflict::read_only && leaf.get(stored) != leaf.get(message.data())) {
            throw Error(fmt::format("{}.{} is not writable(), so no client can edit it",
                                    layout.name, layout.fields[leaf.field]));
        }
    }
    require_in_range(layout, message.data(), stored);
    const std::uint32_t changed = changed_fields(kind, stored, message.data());
    if (changed == 0) {
        throw Error(fmt::format("the edit changes nothing in the {}, so no client would send it",
                                layout.name));
    }
    store(message.data(), EditHeader{id, changed});
    const int type = game_.edit_commands[&kind - game_.kinds.data()];
    scripts_[seat].commands.push_back(encoded_message(game_.commands, type, message.data()));
}

void PlayerScripts::fill(StepInput& step_input, const World& world, const Roster& roster) {
    for (auto& [seat, script] : scripts_) {
        // A player is heard only from the step after the one that connects them.
        const bool is_changing =
            std::ranges::any_of(step_input.seat_changes(), [of = seat](const SeatChange& change) {
                return change.seat == of && change.kind != SeatChange::Kind::turned_back;
            });
        if (is_changing || !world.seat(seat).connected || !roster.is_known_to_game(seat)) {
            continue;
        }
        if (!script.input.empty()) {
            std::ranges::copy(script.input, static_cast<std::uint8_t*>(step_input.input(seat)));
            game_.input.release_presses(script.input.data());
        }
        step_input.view(seat) = View::of(std::max(world.step() - script.view_delay, Step{}));
        for (int count = 0; count < world.map().commands_per_step() && !script.commands.empty();
             ++count) {
            step_input.add_command(seat, script.commands.front());
            script.commands.pop_front();
        }
    }
}

}  // namespace tactus::detail
