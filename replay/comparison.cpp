#include <tactus/replay/comparison.hpp>

namespace tactus::detail {
namespace {

bool have_one_shape(const Map& first, const Map& second) {
    return first.seats() == second.seats() &&
           std::ranges::equal(first.pools(), second.pools(), {}, &Pool::capacity, &Pool::capacity);
}

std::string encoded(std::span<const MessageType> types, int type, const void* message) {
    std::array<std::uint8_t, max_type_index_bytes + max_message_bytes> buffer;
    ByteWriter out(buffer);
    encode_message(types, type, message, out);
    return std::string(text_of(out.written()));
}

/// All that a step input has from one seat but its input and view, in a form that can be compared.
std::pair<std::string, std::string> acts_of(const GameType& game, const StepInput& step_input,
                                            Seat seat) {
    std::pair<std::string, std::string> acts;
    for (const SeatChange& change : step_input.seat_changes()) {
        if (change.seat == seat) {
            const PlayerIdentity& player = change.player;
            acts.first =
                std::to_string(static_cast<int>(change.kind) * max_teams + player.team) + ' ';
            acts.first.append(player.name.view())
                .append(text_of(step_input.luggage_of(change)))
                .append(std::to_string(static_cast<int>(change.reason)));
        }
    }
    for (std::size_t index = 0; index < step_input.commands().size(); ++index) {
        if (step_input.commands()[index].seat == seat) {
            acts.second = encoded(game.commands, step_input.commands()[index].type,
                                  step_input.command_struct(index));
        }
    }
    return acts;
}

std::string seat_difference(const GameType& game, const StepInput& first, const StepInput& second,
                            Seat seat) {
    const auto [first_change, first_command] = acts_of(game, first, seat);
    const auto [second_change, second_command] = acts_of(game, second, seat);
    if (first_change != second_change) {
        return "who joins, leaves or is connected";
    }
    if (first_command != second_command) {
        return "the command";
    }
    for (const LeafField& leaf : game.input.layout().leaves) {
        if (leaf.get(first.input(seat)) != leaf.get(second.input(seat))) {
            return "the input " + leaf.path + ": " + text_of_leaf(leaf, first.input(seat)) +
                   " against " + text_of_leaf(leaf, second.input(seat));
        }
    }
    return first.view(seat) == second.view(seat) ? "" : "the view that the player had";
}

std::string input_difference(const Map& map, const StepInput& first, const StepInput& second) {
    const GameType& game = map.game();
    const auto instruction_of = [&](const StepInput& step_input) {
        return step_input.instruction() ? encoded(game.instructions, *step_input.instruction(),
                                                  step_input.instruction_struct())
                                        : "";
    };
    if (instruction_of(first) != instruction_of(second)) {
        return "the backend's instruction";
    }
    for (int index = 0; index < map.seats(); ++index) {
        if (const std::string found = seat_difference(game, first, second, seat_at(index));
            !found.empty()) {
            return "seat " + std::to_string(index) + ", " + found;
        }
    }
    return first.fate() == second.fate() ? "" : "the chain's seed";
}

}  // namespace

Comparison compare(const Recording& first, const Recording& second, const GameType& game) {
    Comparison result{std::max(first.first_step(), second.first_step()),
                      std::min(first.last_step(), second.last_step())};
    if (result.from > result.to) {
        second.fail("has no step in common with " + first.name());
    }
    Replayer one(first, game);
    Replayer other(second, game);
    const Map& map = one.world().map();
    if (!have_one_shape(map, other.world().map())) {
        second.fail("is of a map with other seats or capacities than " + first.name());
    }
    one.seek(result.from);
    other.seek(result.from);
    while (true) {
        if (std::optional<Difference> difference = first_difference(one.world(), other.world())) {
            result.divergence = {one.world().step(), std::move(*difference)};
            return result;
        }
        if (!one.advance() || !other.advance()) {
            return result;
        }
        if (result.cause.empty()) {
            result.cause = input_difference(map, one.step_input(), other.step_input());
            result.cause_step = one.world().step();
        }
    }
}

}  // namespace tactus::detail
