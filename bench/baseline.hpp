// The skeleton of a baseline: a server and its clients that only move packets, each on its own core
// and to the timetable of the real ones.
#pragma once

#include <tactus/core/counter.hpp>

#include "measurement.hpp"

namespace tactus::detail::bench {

class Baseline {
public:
    virtual ~Baseline() = default;

    /// The CPU of the server's thread.
    Measurement measure(const Load& load, PacketSizes sizes);

protected:
    // On the server's thread. At each wake: the snapshots that are due, and then the rest.
    virtual void send_snapshots(int match) = 0;
    virtual void serve() = 0;

    /// On the clients' thread. As thin bots do, they read their one socket and each send an input.
    virtual void run_updates(int match) = 0;

    /// Whether every client has been let in.
    virtual bool is_ready() const { return true; }

    Counter inputs_received_;
    Counter snapshots_sent_;
    Counter snapshots_received_;
};

}  // namespace tactus::detail::bench
