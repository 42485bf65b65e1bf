// Tells a player where their match has gone. It speaks the ordinary handshake, so to a client it is
// one more route in the ticket, and it always answers with a refusal: moved, ended or crashed.
#pragma once

#include <tactus/control/cluster/control_counters.hpp>
#include <tactus/control/cluster/host_directory.hpp>
#include <tactus/control/cluster/link.hpp>
#include <tactus/control/storage/history/store.hpp>
#include <tactus/core/rate_limiter.hpp>
#include <tactus/net/io/socket_group.hpp>
#include <tactus/net/protocol/handshake.hpp>

namespace tactus::detail {

class Locator {
public:
    /// Binds, or throws a std::runtime_error with advice.
    Locator(const Address& bind, const LiveKeys& keys, ClusterLink& cluster,
            const HostDirectory& directory, HistoryStore& history, ControlCounters& counters);

    Address address() const { return socket_.address(); }

    /// Answers the packets that arrive until `deadline`. For one thread.
    void serve_until(Instant deadline);

    /// Writes the answer to one packet, if it has one. Any thread may call it.
    void answer(MutableBytes packet, const Address& from, Instant now, ByteWriter& out);

private:
    /// With no `reason`, the match is between hosts or cannot be looked up, and the player gets no
    /// answer.
    struct MatchLocation {
        std::optional<DisconnectReason> reason;
        std::optional<HostLease> host;
        int shard = 0;
        std::uint32_t epoch = 0;
    };

    const MatchLocation& recall(MatchId match, Instant now);
    MatchLocation look_up(MatchId match, Instant now);
    MatchLocation on_host(const std::string& host, int shard, std::uint32_t epoch) const;

    SocketGroup socket_;
    const LiveKeys& keys_;
    ClusterLink& cluster_;
    const HostDirectory& directory_;
    HistoryStore& history_;
    ControlCounters& counters_;
    CookieJar cookies_;

    std::mutex recalling_;  ///< Guards all that follows.

    /// All the players of a match ask at once, and again and again. One look-up serves them.
    std::map<MatchId, MatchLocation> recent_;
    Instant recent_until_;
    Instant database_retry_at_;
};

}  // namespace tactus::detail
