// Who has which seat, and what the game has been told about it.
//
//     vacant -> reserved -> connected <-> held -> vacant
#pragma once

#include <tactus/core/function_ref.hpp>
#include <tactus/net/protocol/reasons.hpp>
#include <tactus/sim/frame.hpp>

namespace tactus {

struct Tenant {
    enum class Status : std::uint8_t { vacant, reserved, connected, held };

    Status status = Status::vacant;
    bool playing = false;  ///< Connected, and has the map.
    bool flagged = false;
    bool has_connected = false;
    DisconnectReason ended_by = DisconnectReason::seat_lost;
    std::uint64_t serial = 0;
    Instant deadline;  ///< When a reserved or held seat is given up.
    PlayerInfo player;
};

class Roster {
public:
    explicit Roster(int seats);

    const Tenant& operator[](Seat seat) const { return tenants_[seat.index]; }
    int size() const { return static_cast<int>(tenants_.size()); }

    /// Seats that are not vacant.
    int taken() const { return taken_; }

    Seat find(std::string_view player_name) const;

    /// The player's seat if they have one; otherwise a vacant one, reserved under `serial` until
    /// the deadline. Nobody if the match is full.
    Seat reserve(const PlayerInfo& player, std::uint64_t serial, Instant deadline);

    /// Why the holder of a ticket may not have the seat, if they may not.
    std::optional<DisconnectReason> refusal(Seat seat, std::uint64_t serial) const;

    // `step` is the first at which the game may hear of the change. It follows from the time alone,
    // so that frames do not depend on when ticks fall.
    void connect(Seat seat, Step step);
    void start_playing(Seat seat, Step step);
    void hold(Seat seat, Instant deadline, Step step);
    void release(Seat seat, DisconnectReason reason, Step step);

    void flag(Seat seat) { tenants_[seat.index].flagged = true; }

    /// Visits the reserved and held seats whose time is up.
    void each_overdue(Instant now, FunctionRef<void(Seat)> visit);

    /// Adds to the frame what the game has yet to hear, one change for each seat.
    void tell(Frame& frame);

private:
    /// What the game believes.
    struct Told {
        bool joined = false;
        bool connected = false;
        bool lapsed = false;  ///< The connection that it knows of has ended since.
        std::uint64_t serial = 0;
        Step not_before;
    };

    void note_change(Seat seat, Step step);
    void set_deadline(Tenant& tenant, Instant deadline);
    std::optional<SeatChange::Kind> next_change(Seat seat) const;

    std::vector<Tenant> tenants_;
    std::vector<Told> told_;
    std::vector<Seat> changed_;
    int taken_ = 0;
    int next_seat_ = 0;
    Instant first_deadline_ = Instant::max();
};

}  // namespace tactus
