// A match's spectators: their places and their connections. They send nothing but
// acknowledgements, and the game never hears of them.
#pragma once

#include <tactus/match/seat_handshakes.hpp>
#include <tactus/match/spectators/spectator_feed.hpp>

namespace tactus::detail {

class Spectators {
public:
    /// It keeps the settings that it is made with.
    explicit Spectators(const HostedMap& hosted);

    /// Nobody if it is full.
    Seat reserve(std::uint64_t serial, Instant now);
    std::optional<DisconnectReason> refusal(const SeatGrant& grant) const;

    /// Null if there is no such place. The other calls must be given a place that exists.
    SeatHandshakes* handshakes(Seat place) { return has(place) ? &at(place).handshakes : nullptr; }
    Session& session(Seat place) { return at(place).session; }

    void connect(MatchServices& services, Seat place, const Connection& connection,
                 const Address& address, Instant now);
    std::optional<DropReason> receive(MatchServices& services, Seat place,
                                      const OpenedPacket& packet, const Frames& frames,
                                      const Address& from, Instant now);

    /// Whether any place is taken or promised. Only then is there anything to capture.
    bool is_watched() const { return taken_ > 0; }
    int connected() const;
    Duration delay() const { return delay_; }

    void add_event(MatchServices& services, Bytes encoded) {
        if (is_watched() && !feed_.add_event(encoded)) {
            services.counters.spectator_events_dropped.add();
        }
    }

    void capture(MatchServices& services, const SnapshotRing& ring, const SnapshotHeader& header,
                 Instant now);
    void send(MatchServices& services, Duration interval, Instant now);

    /// The match has ended. Spectators are told once they have seen the rest of it.
    void play_out(Instant now);
    void close(MatchServices& services, const CloseMessage& close_message, Instant now);
    bool is_over() const;

    // Only the places go into a checkpoint. After a move, spectators wait out the delay again.
    static constexpr std::size_t saved_room = 8 + 10 * max_spectators;
    void save(ByteWriter& out) const;
    void restore(ByteReader& in);
    void restart_deadlines(Instant now);

private:
    struct Place {
        std::uint64_t serial = 0;
        bool is_taken = false;
        DisconnectReason ended_by = DisconnectReason::seat_lost;
        Instant deadline;  ///< When it is given up, unless it is connected.
        Session session{{}, {}};
        FeedSender feed;
        SeatHandshakes handshakes;
    };

    bool has(Seat place) const {
        return is_spectator(place) && place.index - first_spectator < std::ssize(places_);
    }
    Place& at(Seat place) { return places_[place.index - first_spectator]; }

    void hold(MatchServices& services, Place& place, DisconnectReason reason, Instant now);
    void vacate(Place& place, DisconnectReason reason);
    void serve(MatchServices& services, Place& place, Duration interval, Instant now);

    std::shared_ptr<const Map> map_;
    Bytes download_;  ///< In the map.
    ConnectionSettings limits_;
    Duration delay_;
    SpectatorFeed feed_;
    std::vector<Place> places_;
    int taken_ = 0;

    /// False only if all are closed, so that a match with no spectator need not look at every
    /// place.
    bool may_have_sessions_ = false;
    std::optional<Instant> closes_at_;
};

}  // namespace tactus::detail
