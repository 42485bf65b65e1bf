// Raw datagrams into a gateway, from someone who can see the traffic but has no keys.
#include "fuzz/table.hpp"

namespace tactus::detail::fuzz {
namespace {

/// In a move's options.
constexpr std::uint8_t from_elsewhere = 0x40;

}  // namespace

std::vector<ByteVector> seeds() {
    Script replays;
    for (std::uint8_t options = 0x80; options < 0x86; ++options) {
        replays.moves.push_back({10, options, ByteVector(40)});
    }
    const ByteVector knock = written_by([](ByteWriter& out) { Knock{}.write(out); });
    return {replays.to_bytes(), Script{true, {{0, from_elsewhere, knock}}}.to_bytes()};
}

void run(Bytes input) {
    const Script script = Script::from(input);
    Table table(script.plays_arena);
    table.play_until_accepted();
    for (const Move& move : script.moves) {
        table.play(move.wait_ms % 32 * 1ms);
        table.serve(table.from_client.forgery(move),
                    (move.options & from_elsewhere) != 0 ? Table::elsewhere : Table::home);
    }
    table.play(200ms);
    require(table.client->state() == ClientState::playing &&
                table.match().seats().session({0}).address() == Table::home,
            "the player is undisturbed");
}

}  // namespace tactus::detail::fuzz
