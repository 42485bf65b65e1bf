// Authentic packets into a match, from a player who may put anything in them.
#include "fuzz/table.hpp"

namespace tactus::detail::fuzz {
namespace {

/// In a move's options.
constexpr std::uint8_t from_elsewhere = 2;

Move desync_complaint(Step step) {
    const ByteVector report =
        written_by([&](ByteWriter& out) { DesyncReport{step, 0, 3}.write(out); });
    return {50, 0, written_by([&](ByteWriter& out) {
                Frames{.desync = report}.write(Side::client, out);
            })};
}

}  // namespace

std::vector<ByteVector> seeds() {
    std::vector<ByteVector> all;
    for (const bool plays_arena : {false, true}) {
        Script script = Table::record(plays_arena, Side::client);
        script.moves.push_back(desync_complaint({60}));
        all.push_back(script.to_bytes());
    }
    return all;
}

void run(Bytes input) {
    const Script script = Script::from(input);
    Table table(script.plays_arena);
    table.play_until_accepted();
    Impostor player = table.impostor(Side::client);
    for (const Move& move : script.moves) {
        table.now += move.wait_ms * 1ms;
        for (const ByteVector& packet : table.from_server.take()) {
            player.hear(packet, table.now);
        }
        table.serve(player.say(move, table.now),
                    (move.options & from_elsewhere) != 0 ? Table::elsewhere : Table::home);
        table.tick();
    }
    table.now += 200ms;
    table.tick();
}

}  // namespace tactus::detail::fuzz
