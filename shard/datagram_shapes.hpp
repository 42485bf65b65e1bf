// What a datagram must look like for a gateway to make any use of it.
#pragma once

#include <tactus/net/io/xdp_card.hpp>
#include <tactus/net/protocol/connection.hpp>
#include <tactus/net/protocol/handshake.hpp>

namespace tactus::detail {

/// A Hello with an empty token: type, steering, version, cookie, cipher, build id, length.
inline constexpr std::size_t min_hello_bytes =
    1 + 1 + 2 + sizeof(Cookie) + 1 + 8 + 1 + NoiseHandshake::overhead;

inline constexpr DatagramShapes gateway_shapes{{
    {static_cast<std::uint8_t>(PacketType::client_data),
     Connection::frames_offset(Side::client) + tag_bytes, max_datagram_bytes},
    {static_cast<std::uint8_t>(PacketType::knock), Knock::size, Knock::size},
    {static_cast<std::uint8_t>(PacketType::hello), min_hello_bytes, max_datagram_bytes},
}};

}  // namespace tactus::detail
