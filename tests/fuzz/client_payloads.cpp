// Authentic packets into a client, from a server that may put anything in them. The first move
// flips bits of the Welcome.
#include "fuzz/table.hpp"

namespace tactus::detail::fuzz {
namespace {

/// Answers the client's Hello in the gateway's place.
Impostor accept_with(const Welcome& welcome, Table& table) {
    ByteVector packet = table.from_client.log().at(1);
    const Attempt attempt = Attempt::of(packet);
    const Hello hello = Hello::read(packet).value();
    NoiseHandshake noise(hello.cipher, table.ticket.secret, hello.prologue);
    noise.read(hello.noise_message);
    ByteVector accept =
        written_by([&](ByteWriter& out) { write_accept(attempt, welcome, noise, out); });
    table.client->receive(accept, table.now);
    return {Side::server, noise.split(), welcome.connection, table.now};
}

}  // namespace

std::vector<ByteVector> seeds() {
    std::vector<ByteVector> all;
    for (const bool plays_arena : {false, true}) {
        Script script = Table::record(plays_arena, Side::server);
        script.moves.insert(script.moves.begin(), {0, 0, ByteVector(sizeof(Welcome))});
        all.push_back(script.to_bytes());
    }
    return all;
}

void run(Bytes input) {
    const Script script = Script::from(input);
    if (script.moves.empty()) {
        return;
    }
    Table table(script.plays_arena);
    table.play_until_accepted();
    auto welcome = std::bit_cast<std::array<std::uint8_t, sizeof(Welcome)>>(
        table.match().connections().welcome({0}, {1}));
    flip(welcome, script.moves.front().bytes);
    Impostor server = accept_with(load<Welcome>(welcome.data()), table);

    for (const Move& move : std::span(script.moves).subspan(1)) {
        table.draw_frame();
        for (const ByteVector& packet : table.from_client.take()) {
            server.hear(packet, table.now);
        }
        table.now += move.wait_ms * 1ms;
        ByteVector packet = server.say(move, table.now);
        table.client->receive(packet, table.now);
    }
    table.draw_frame();
    table.now += 200ms;
    table.draw_frame();
}

}  // namespace tactus::detail::fuzz
