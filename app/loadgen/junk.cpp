#include <tactus/app/loadgen/junk.hpp>
#include <tactus/net/protocol/wire.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t junk_packets_kept = 1024;

/// This many packets of a sort come together, from one address, so that they can be sent in one
/// call.
constexpr std::uint64_t junk_run = 25;

/// A client's data packet starts with its type and its connection id.
constexpr std::size_t packet_number_offset = sizeof(PacketType) + sizeof(ConnectionId);

enum class JunkSort : std::uint8_t { noise, replayed_handshake, replayed_data, forgery };

}  // namespace

void Junk::record(int socket_index, const Address& to, Bytes bytes) {
    Recording& recording = is_type(bytes, PacketType::client_data) ? data_ : handshakes_;
    recording.newest = recording.packets.empty() ? 0 : (recording.newest + 1) % junk_packets_kept;
    recording.packets.resize(std::max(recording.packets.size(), recording.newest + 1));
    Packet& packet = recording.packets[recording.newest];
    packet.socket_index = socket_index;
    packet.to = to;
    packet.bytes.assign(bytes.begin(), bytes.end());
}

const Junk::Packet& Junk::next(std::size_t longest) {
    const auto sort = static_cast<JunkSort>(count_++ / junk_run % 4);
    const Recording& source = sort == JunkSort::replayed_handshake ? handshakes_ : data_;
    made_ = source.packets[sort == JunkSort::forgery ? source.newest
                                                     : random_.below(source.packets.size())];
    if (sort == JunkSort::replayed_handshake) {
        // Now and then from the address that its cookie was made for.
        made_.is_from_stranger = random_.chance(0.99);
    } else {
        made_.socket_index = data_.packets[data_.newest].socket_index;
    }
    if (sort == JunkSort::noise) {
        made_.bytes.assign(random_.below(longest + 1), static_cast<std::uint8_t>(random_.next()));
    } else if (sort == JunkSort::forgery) {
        // A packet number still to come, so that the server must try to decrypt it.
        std::uint8_t* number = &made_.bytes[packet_number_offset];
        store(number,
              static_cast<std::uint16_t>(load<std::uint16_t>(number) + random_.between(1, 500)));
    }
    return made_;
}

}  // namespace tactus::detail
