// How a thread of bots moves its datagrams. Each bot has a numbered socket, real or emulated, which
// the server sees as one address.
#pragma once

#include <memory>
#include <span>
#include <string>

#include <tactus/core/address.hpp>
#include <tactus/core/bytes.hpp>

namespace tactus::detail {

/// What one Ethernet frame carries. A network that can send this much lets junk be too long.
inline constexpr std::size_t longest_junk_bytes = 1472;

struct Arrival {
    int socket_index = 0;
    MutableBytes bytes;
};

/// Made, used and destroyed on one thread. Sockets are numbered from 0, and open at their first
/// send.
class BotNetwork {
public:
    virtual ~BotNetwork() = default;

    /// As DatagramSink::prepare, though the buffer may be longer.
    virtual MutableBytes prepare() = 0;
    virtual void send(int socket_index, const Address& to, std::size_t size) = 0;
    virtual void flush() {}

    /// Asks for the socket to be read. A network that has one queue for all sockets needs no
    /// asking.
    virtual void expect(int /*socket_index*/) {}

    /// The next batch that has arrived, or none. It is the caller's until the next call.
    virtual std::span<const Arrival> receive() = 0;

    virtual void close(int /*socket_index*/) {}
};

/// A UDP socket for each bot, as real players have.
std::unique_ptr<BotNetwork> make_socket_network();

/// The same, but toward 127.0.0.0/8 each bot is an address in that range, and 64 of them share a
/// socket and its system calls. That takes half the CPU.
std::unique_ptr<BotNetwork> make_loopback_network();

/// One queue of a DPDK device, on which we stand for the server's gateway and for all the players
/// behind it. `address` is the gateway's, with its prefix.
std::unique_ptr<BotNetwork> make_dpdk_network(const std::string& device,
                                              const std::string& address);

/// Bots send straight to a ticket's addresses, so this puts one in place of each name, IPv4 if it
/// has one. A name is looked up once, and waited for. Any thread may call it. Throws an InputError.
std::string with_names_resolved(const std::string& ticket);

/// Lets this process open that many more sockets, or throws an InputError.
void make_room_for_sockets(std::int64_t count);

}  // namespace tactus::detail
