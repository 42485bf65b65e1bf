#include <tactus/sim/world/step_input.hpp>

namespace tactus::detail {

StepInput::StepInput(const Map& map)
    : game_(&map.game()),
      most_changes_(most_seat_changes(map)),
      input_size_(game_->input.layout().size()),
      command_size_(largest_struct(game_->commands)),
      views_(map.seats()),
      luggage_(most_changes_, game_),
      instruction_struct_(largest_struct(game_->instructions)) {
    const std::vector<std::uint8_t>& at_rest = game_->input.layout().defaults;
    for (int seat = 0; seat < map.seats(); ++seat) {
        inputs_.insert(inputs_.end(), at_rest.begin(), at_rest.end());
    }
    inputs_.resize(inputs_.size() + input_slack_bytes);
    seat_changes_.reserve(most_changes_);
    commands_.reserve(static_cast<std::size_t>(map.seats()) * map.commands_per_step());
    command_structs_.reserve(commands_.capacity() * command_size_);
}

void StepInput::begin(Step step) {
    step_ = step;
    seat_changes_.clear();
    commands_.clear();
    instruction_.reset();
    fate_.reset();
}

bool StepInput::add(SeatChange change, Bytes luggage) {
    change.luggage_index.reset();
    if (!luggage.empty()) {
        change.luggage_index = static_cast<std::uint16_t>(seat_changes_.size());
        if (!has_room_for_a_change() || !luggage_.put(*change.luggage_index, luggage)) {
            return false;
        }
    }
    seat_changes_.insert(
        std::ranges::upper_bound(seat_changes_, change.seat, {}, &SeatChange::seat), change);
    return true;
}

PlayerInfo StepInput::player_of(const SeatChange& change) const {
    PlayerInfo player{change.player.name, change.player.team};
    player.luggage.assign(luggage_of(change));
    return player;
}

bool StepInput::set_instruction(Bytes encoded) {
    instruction_ = decode_message(game_->instructions, encoded, instruction_struct_.data());
    return instruction_.has_value();
}

bool StepInput::add_command(Seat seat, Bytes encoded) {
    const std::size_t offset = commands_.size() * command_size_;
    command_structs_.resize(offset + command_size_);
    const std::optional<int> type =
        decode_message(game_->commands, encoded, command_structs_.data() + offset);
    if (type) {
        commands_.push_back({seat, *type});
    }
    return type.has_value();
}

}  // namespace tactus::detail
