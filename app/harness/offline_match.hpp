// A real Match with no shard and no clients. It stands in for both: it lends the match its
// services, opens and ends its players' sessions, and runs one step at a time.
#pragma once

#include <tactus/match/match.hpp>

namespace tactus::detail {

class OfflineMatch final : private DatagramSink {
public:
    /// The sink must outlive it.
    OfflineMatch(MatchPlan plan, NoticeSink& notices);

    /// After any restore.
    void start() { match_.start(services_, Instant{1h}); }

    Match& match() { return match_; }
    const Match& match() const { return match_; }

    /// The time of the last step.
    Instant now() const { return match_.scheduler().clock().instant_of(match_.world().step()); }

    void step();

    /// For a seat that is reserved or held.
    void connect(Seat seat);

    /// The seat is then held.
    void time_out(Seat seat);

    /// As if the player had acknowledged all that they were sent.
    void acknowledge(Seat seat);

private:
    MutableBytes prepare() override { return datagram_; }
    void send(const Address& /*to*/, std::size_t /*size*/) override {}

    std::array<std::uint8_t, max_datagram_bytes> datagram_{};
    Connection connection_;
    SnapshotWriter writer_;
    PlayCounters counters_;
    MatchServices services_;
    Match match_;
};

}  // namespace tactus::detail
