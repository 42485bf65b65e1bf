// What the benchmarks share: the load, and what is measured of it.
#pragma once

#include <ctime>
#include <string>

#include <tactus/core/time.hpp>

namespace tactus::detail::bench {

struct Load {
    static constexpr int players = 64;
    static constexpr int inputs_per_second = 60;
    static constexpr Duration tick = 50ms;
    static constexpr Duration wake = 1ms;

    int matches = 32;
    Duration warm_up = 500ms;
    Duration window = 2s;
    int server_cpu = 0;
    int client_cpu = 1;
    std::string config;  ///< Tables to add to the server's file.

    /// For a server that is not on loopback: its address, and the file of its network namespace.
    std::string server_ip = "127.0.0.1";
    std::string server_namespace;

    int clients() const { return matches * players; }
    double inputs_in(Duration time) const {
        return to_seconds(time) * clients() * inputs_per_second;
    }
    double snapshots_in(Duration time) const {
        return to_seconds(time) / to_seconds(tick) * clients();
    }
};

/// The sizes of whole UDP payloads, in bytes.
struct PacketSizes {
    std::size_t input = 0;
    std::size_t snapshot = 0;
};

struct Measurement {
    double core_share_per_match = 0;

    /// The worst of three shares: inputs that reached the server and snapshots that left it, each
    /// of those that the load calls for, and snapshots that reached a client, of those sent.
    double delivered = 0;

    PacketSizes sizes;
    double packets_in_per_match = 0;          ///< In a second. Only for the real server.
    double clients_core_share_per_match = 0;  ///< Likewise.

    bool is_void() const { return delivered < 0.99; }
};

/// Also lets this process open a socket for each client.
Load load_on_two_cores(int matches);

Duration read_cpu_clock(clockid_t clock);

/// The body of a benchmark's `main`.
int run_main(int argc, char** argv, int (*benchmark)(bool json)) noexcept;

/// A bare recvmmsg/sendmmsg loop that moves packets of the given sizes, to and from the same number
/// of client sockets, with no game and no encryption.
Measurement measure_floor(const Load& load, PacketSizes sizes);

/// ENet carrying the same, unreliably, with no game and no encryption.
Measurement measure_enet(const Load& load, PacketSizes sizes);

}  // namespace tactus::detail::bench
