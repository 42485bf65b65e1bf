// Packets that wait, unopened, for their match's next tick.
//
// Nothing that a player sends matters before that tick. Opening all of a match's packets together
// fetches each player's keys and state from memory once a tick, not once a packet, and leaves them
// in the cache for the snapshots.
#pragma once

#include <vector>

#include <tactus/core/ids.hpp>
#include <tactus/core/prefetch.hpp>
#include <tactus/core/time.hpp>
#include <tactus/net/io/transport.hpp>
#include <tactus/net/protocol/wire.hpp>

namespace tactus::detail {

class TickInbox {
public:
    /// One packet. Its bytes follow it.
    struct Packet {
        Instant arrived_at;
        Seat seat;
        std::uint16_t size = 0;

        MutableBytes bytes() { return {reinterpret_cast<std::uint8_t*>(this + 1), size}; }
        Packet* next() { return this + 1 + (size + sizeof(Packet) - 1) / sizeof(Packet); }
    };

    explicit TickInbox(int seats)
        : senders_(seats),
          packets_(std::min(seats * bytes_per_seat, most_bytes) / sizeof(Packet)) {}

    /// Only packets with this id and from this address may wait. Any other may need an answer.
    void expect(Seat seat, ConnectionId id, const Address& address) {
        if (seat.index < senders_.size()) {
            senders_[seat.index] = fingerprint(id, address);
        }
    }

    /// False if the packet is not one to wait, or there is no room.
    bool push(Seat seat, ConnectionId id, const Datagram& datagram, Instant now) {
        const std::size_t length =
            1 + (datagram.bytes.size() + sizeof(Packet) - 1) / sizeof(Packet);
        if (seat.index >= senders_.size() ||
            senders_[seat.index] != fingerprint(id, datagram.from) ||
            used_ + length > packets_.size()) {
            return false;
        }
        Packet& packet = packets_[used_];
        packet = {now, seat, static_cast<std::uint16_t>(datagram.bytes.size())};
        std::memcpy(packet.bytes().data(), datagram.bytes.data(), packet.size);
        used_ += length;
        prefetch(end() + cache_line_bytes / sizeof(Packet), 2 * cache_line_bytes);
        return true;
    }

    void prefetch_sender(Seat seat) const {
        prefetch(senders_.data() + std::min<std::size_t>(seat.index, senders_.size()));
    }

    // Oldest first, by `next`.
    Packet* begin() { return packets_.data(); }
    Packet* end() { return packets_.data() + used_; }
    void clear() { used_ = 0; }

private:
    /// Three packets of inputs, and a little. A full inbox is emptied early, which costs only
    /// time.
    static constexpr int bytes_per_seat = 320;
    static constexpr int most_bytes = 64 << 10;

    /// Not a secret: a packet that matches by chance or design is still checked like any other.
    static std::uint32_t fingerprint(ConnectionId id, const Address& address) {
        const std::uint64_t path =
            std::uint64_t{address.local} << 32 | std::uint64_t{address.tunnel} << 16 | address.port;
        const std::uint64_t sum =
            id.value + load<std::uint64_t>(&address.ip[0]) * 0x9e3779b97f4a7c15 +
            load<std::uint64_t>(&address.ip[8]) * 0xc2b2ae3d27d4eb4f + path * 0x165667b19e3779f9;
        return static_cast<std::uint32_t>(sum ^ sum >> 32) | 1;
    }

    std::size_t used_ = 0;
    std::vector<std::uint32_t> senders_;
    std::vector<Packet> packets_;
};

}  // namespace tactus::detail
