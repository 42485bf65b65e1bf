// Traffic that a server must shrug off, made from packets that our own bots sent it. A quarter each
// is noise of any length, replayed handshakes, replayed data, and forgeries with a live player's
// id.
#pragma once

#include <vector>

#include <tactus/core/address.hpp>
#include <tactus/core/bytes.hpp>
#include <tactus/core/random.hpp>

namespace tactus::detail {

class Junk {
public:
    struct Packet {
        int socket_index = 0;  ///< A bot's, to send it from.
        Address to;
        std::vector<std::uint8_t> bytes;
        bool is_from_stranger = false;  ///< Send it from an address that no bot has.
    };

    void record(int socket_index, const Address& to, Bytes bytes);

    /// False until it has recorded a handshake and some data.
    bool is_ready() const { return !handshakes_.packets.empty() && !data_.packets.empty(); }

    /// Good until the next call. Noise is at most `longest` bytes.
    const Packet& next(std::size_t longest);

private:
    /// The most recent packets.
    struct Recording {
        std::vector<Packet> packets;
        std::size_t newest = 0;
    };

    Recording handshakes_;
    Recording data_;
    Packet made_;
    std::uint64_t count_ = 0;
    Random random_{1};
};

}  // namespace tactus::detail
