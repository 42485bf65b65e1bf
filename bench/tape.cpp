#include "tape.hpp"

#include <tactus/app/simulator/rig.hpp>
#include <tactus/control/maps/map_config.hpp>
#include <tactus/control/support/text_file.hpp>
#include <tactus/games/arena/arena.hpp>

namespace tactus::detail::bench {
namespace {

/// The type, the connection id and the packet's number.
constexpr std::size_t clear_header_bytes = 1 + sizeof(ConnectionId) + 2;

/// What the gateway will make of the packet, which it has yet to see.
std::vector<std::uint8_t> plain_text_of(Bytes sealed, const Session& session) {
    std::vector<std::uint8_t> packet(sealed.begin(), sealed.end());
    if (session.is_open()) {
        if (!std::holds_alternative<OpenedPacket>(session.connection().open(packet))) {
            throw std::runtime_error("a bot sent a packet that the server cannot open");
        }
        packet.resize(packet.size() - tag_bytes);
        return packet;
    }
    // A connection's first packet acknowledges nothing, and says that the client has the map.
    packet.resize(clear_header_bytes);
    packet.resize(clear_header_bytes + 8);
    packet.push_back(static_cast<std::uint8_t>(FrameType::ready));
    return packet;
}

}  // namespace

Tape record_arena(Duration length, bool default_sizes) {
    const std::array games{&game_type<arena::Arena>()};
    std::string text = read_text_file(TACTUS_MAPS_DIR "/arena.toml", 1 << 20);
    for (const std::string_view key : {"event_buffer_bytes =", "pickup ="}) {
        text.insert(text.find(key), default_sizes ? "# " : "");
    }
    return record_match(read_map_config(ConfigTable::parse(text, "arena.toml"), games), length);
}

Tape record_match(const HostedMap& hosted, Duration length) {
    Tape tape{hosted};
    tape.arrivals.resize(length / 1ms);
    Rig rig(tape.hosted, tape.seed);
    const Instant first_tick = rig.match().scheduler().next_tick();
    rig.run_until([&] { return rig.now() == first_tick; }, 1s);

    const Map& map = *tape.hosted.map;
    const auto maps = std::make_shared<MapCache>(MapCache{{hosted.download_hash(), hosted.map}});
    rig.network().arrival_tap = [&](const SimulatedNetwork::Packet& arrived) {
        if (arrived.to_server && is_type(arrived.bytes, PacketType::client_data)) {
            const Seat seat = seat_at(arrived.client);
            const auto packet = plain_text_of(arrived.bytes, rig.match().seats().session(seat));
            tape.arrivals[(rig.now() - first_tick) / 1ms].push_back(
                {seat, static_cast<std::uint16_t>(packet.size()),
                 static_cast<std::uint32_t>(tape.bytes.size())});
            tape.bytes.insert(tape.bytes.end(), packet.begin(), packet.end());
        }
    };
    for (int index = 0; index < map.seats(); ++index) {
        rig.join({.round_trip = 20ms + Duration{180ms} * index / (map.seats() - 1)},
                 ClientOptions{.maps = maps});
    }
    while (rig.now() + 1ms < first_tick + length) {
        rig.advance();
        if (const World& world = rig.match().world(); !tape.world_hashes.contains(world.step())) {
            tape.world_hashes[world.step()] = world.hash();
        }
    }
    return tape;
}

}  // namespace tactus::detail::bench
