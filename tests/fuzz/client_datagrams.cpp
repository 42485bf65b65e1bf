// Raw datagrams into a client, from someone who can see the traffic but has no keys.
#include "fuzz/table.hpp"

namespace tactus::detail::fuzz {

std::vector<ByteVector> seeds() {
    Script replays;
    for (std::uint8_t options = 0x80; options < 0x88; ++options) {
        replays.moves.push_back({20, options, ByteVector(20)});
    }
    return {replays.to_bytes()};
}

void run(Bytes input) {
    const Script script = Script::from(input);
    Table table(script.plays_arena);
    for (const Move& move : script.moves) {
        table.play(move.wait_ms % 32 * 1ms);
        ByteVector packet = table.from_server.forgery(move);
        table.client->receive(packet, table.now);
    }
    // A forged cookie costs the handshake time, and nothing more.
    table.play(400ms);
    require(table.client->state() == ClientState::playing, "the client gets to play");
    require(table.client->stats().decode_errors == 0, "no forgery passes for authentic");
}

}  // namespace tactus::detail::fuzz
