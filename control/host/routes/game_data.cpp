#include <fmt/format.h>

#include <tactus/control/host/routes/game_data.hpp>
#include <tactus/control/storage/history/game_json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

std::vector<std::uint8_t> struct_from(const std::string& json, const MessageType& type,
                                      const std::string& subject) {
    Result<std::vector<std::uint8_t>> object = JsonShape(type.layout()).from_json(json);
    if (!object) {
        throw HttpError(400, "the \"data\" of " + subject + ": " + object.problem());
    }
    return std::move(*object);
}

}  // namespace

PlayerInfo player_from(const SeatRequest& request, const GameType& game) {
    PlayerInfo player{std::string_view(request.player), static_cast<Team>(request.team)};
    if (request.data) {
        const auto luggage =
            struct_from(*request.data, game.luggage, string_literal(request.player));
        std::array<std::uint8_t, max_luggage_bytes> encoded{};
        ByteWriter out(encoded);
        game.luggage.encode(luggage.data(), out);
        player.luggage.assign(out.written());
    }
    return player;
}

std::vector<std::uint8_t> instruction_from(const Body& body, const GameType& game) {
    const std::string name = body.text("type");
    std::vector<std::string> names(game.instructions.size());
    std::ranges::transform(game.instructions, names.begin(),
                           [](const MessageType& type) { return type.layout().name; });
    const auto index = std::ranges::find(names, name) - names.begin();
    if (index == std::ssize(names)) {
        throw HttpError(
            400, fmt::format("{} has no command \"{}\"; it has {}", game.name, excerpt(name),
                             names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "))));
    }
    const MessageType& type = game.instructions[index];
    const auto object = struct_from(body.object("data").dump(), type, name);
    std::vector<std::uint8_t> encoded(type.max_bytes() + max_type_index_bytes);
    ByteWriter out(encoded);
    encode_message(game.instructions, static_cast<int>(index), object.data(), out);
    encoded.resize(out.size());
    return encoded;
}

}  // namespace tactus::detail
