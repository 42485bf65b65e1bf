// What WebSockets and WebTransport share: the way between one browser's connection and the shards.
#pragma once

#include <deque>

#include <tactus/control/http/backlog.hpp>
#include <tactus/core/counter.hpp>
#include <tactus/core/rate_limiter.hpp>
#include <tactus/shard/shard_queues.hpp>

namespace tactus::detail {

/// One thread's share of the tunnels. Only that thread writes its counters.
struct TunnelGroup {
    /// Waking the thread would cost a shard a system call, so it polls at these intervals.
    static constexpr Duration busy_interval = 1ms;
    static constexpr Duration idle_interval = 100ms;

    TunnelQueues& queues;

    Counter connections{};
    Counter refused{};
    Counter received{};
    Counter dropped{};  ///< Of those received: over the rate, or for a shard whose queue was full.
    Counter sent{};
    Counter replaced{};  ///< Not sent, since a newer one came while the connection was stalled.
};

/// All those of one kind of connection.
using TunnelGroups = std::deque<TunnelGroup>;

std::uint64_t total_of(const TunnelGroups& groups, Counter TunnelGroup::* counter);

/// For its group's thread.
class Tunnel {
public:
    /// `place` is below the group's capacity, and no other open tunnel has it.
    Tunnel(TunnelGroup& group, std::size_t place, const Address& browser, Instant now);

    /// For a proxy's connection, before its first datagram.
    void set_browser_ip(const Address& browser) { address_.ip = browser.ip; }

    void pass_to_shard(Bytes datagram, Instant now);

    /// Puts a shard's datagram in the backlog. False if it was for an earlier tunnel in this place.
    bool take_from_shard(const Datagram& datagram, Instant now);

    /// It has been sent no game data for long. Only a player with a ticket is sent any, so closing
    /// idle tunnels keeps anybody else from holding one.
    bool is_idle(Instant now) const;

    const Address& address() const { return address_; }
    Backlog& backlog() { return backlog_; }
    const Backlog& backlog() const { return backlog_; }

private:
    TunnelGroup& group_;
    Address address_;
    Instant played_at_;
    RateLimiter allowance_;
    Backlog backlog_;
};

}  // namespace tactus::detail
