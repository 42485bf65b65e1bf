// The front of a shard. It sends each packet to the data path or to the handshakes, and counts
// those that are dropped.
#pragma once

#include <tactus/shard/data_path.hpp>
#include <tactus/shard/handshakes.hpp>

namespace tactus::detail {

class Gateway {
public:
    /// The table and the services must outlive it.
    Gateway(std::uint8_t shard, const GatewaySettings& settings, const ClusterKey& key,
            const MatchTable& matches, MatchServices& services);

    /// A packet that was steered to this shard.
    void receive(const Datagram& datagram, Instant now) {
        if (data_path_.queue(datagram, now)) [[likely]] {
            return;
        }
        if (const std::optional<DropReason> dropped = dispatch(datagram, now)) {
            services_.counters.drop(*dropped);
        }
    }

    DataPath& data_path() { return data_path_; }
    Handshakes& handshakes() { return handshakes_; }

private:
    /// For a packet that cannot wait for a tick.
    std::optional<DropReason> dispatch(const Datagram& datagram, Instant now);

    /// A data packet that cannot wait for the tick: a connection's first, one from a new address, a
    /// spectator's, or one that found the inbox full.
    std::optional<DropReason> receive_at_once(const HostedSeat& target, ConnectionId id,
                                              const Datagram& datagram, Instant now);

    const MatchTable& matches_;
    MatchServices& services_;
    DataPath data_path_;
    Handshakes handshakes_;
};

}  // namespace tactus::detail
