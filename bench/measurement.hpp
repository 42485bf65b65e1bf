// What the benchmarks share: the load, and what is measured of it.
#pragma once

#include <ctime>

#include <tactus/core/time.hpp>

namespace tactus::bench {

struct Load {
    static constexpr int players = 64;
    static constexpr int inputs_per_second = 60;
    static constexpr Duration tick = 50ms;
    static constexpr Duration wake = 1ms;

    int matches = 16;
    Duration warm_up = 1500ms;
    Duration window = 4s;
    int server_cpu = 0;
    int client_cpu = 1;

    double inputs_in(Duration time) const {
        return to_seconds(time) * matches * players * inputs_per_second;
    }
    double snapshots_in(Duration time) const {
        return to_seconds(time) / to_seconds(tick) * matches * players;
    }
};

struct Measurement {
    double core_share_per_match = 0;

    /// The worst of three shares: inputs that reached the server and snapshots that left it, each
    /// of those that the load calls for, and snapshots that reached a client, of those sent.
    double delivered = 0;

    std::size_t input_bytes = 0;
    std::size_t snapshot_bytes = 0;

    bool is_void() const { return delivered < 0.99; }
};

/// Also lets this process open a socket for each client.
Load load_on_two_cores(int matches);

Duration read_cpu_clock(clockid_t clock);

/// The body of a benchmark's `main`.
int run_main(int argc, char** argv, int (*benchmark)(bool json)) noexcept;

/// A bare recvmmsg/sendmmsg loop that moves packets of the given sizes, to and from the same number
/// of client sockets, with no game and no encryption.
Measurement measure_floor(const Load& load, std::size_t input_bytes, std::size_t snapshot_bytes);

}  // namespace tactus::bench
