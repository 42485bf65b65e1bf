// Who has which seat, and what the game has been told about it.
//
//     vacant -> reserved -> connected <-> held -> (departed ->) vacant
#pragma once

#include <tactus/core/function_ref.hpp>
#include <tactus/match/journey.hpp>
#include <tactus/sim/world/step_input.hpp>
#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

struct Occupant {
    enum class Status : std::uint8_t {
        vacant,
        reserved,
        connected,
        held,
        departed,  ///< For another match. The seat is kept a little, to tell the client where.
    };

    Status status = Status::vacant;
    bool playing = false;  ///< Connected, and has the map.
    bool flagged = false;
    bool has_connected = false;
    bool dismissed = false;  ///< Eliminated or kicked, and to be disconnected at the deadline.
    bool kicked = false;
    DisconnectReason ended_by = DisconnectReason::seat_lost;
    std::uint64_t serial = 0;
    Instant deadline;  ///< When a reserved or held seat is given up.
    PlayerIdentity player;

    bool is_here() const { return status != Status::vacant && status != Status::departed; }
};

class Roster {
public:
    /// What the game has been told of a seat.
    struct Told {
        bool joined = false;
        bool connected = false;
        bool lapsed = false;       ///< The connection that it knows of has ended since.
        bool turned_back = false;  ///< A journey failed, and the game has yet to hear it.
        bool is_bot = false;       ///< The seat's occupant, if any, has yet to start playing.
        /// Why its player went, if the seat was given out again before the game heard.
        Seat::LeaveReason left_because = Seat::LeaveReason::unknown;
        std::uint64_t serial = 0;
        Step not_before;
        Text<max_player_name_bytes> name;
    };

    explicit Roster(int seats, const GameType* game = nullptr);

    const Occupant& operator[](Seat seat) const { return occupants_[seat.index]; }
    Bytes luggage(Seat seat) const { return luggage_[seat.index]; }
    int size() const { return static_cast<int>(occupants_.size()); }

    /// Seats that are not vacant.
    int taken() const { return taken_; }

    int bots() const { return bots_; }

    /// Whether the seat's occupant is the player that the game believes is there.
    bool is_known_to_game(Seat seat) const {
        return occupants_[seat.index].is_here() && !told_[seat.index].is_bot &&
               told_[seat.index].serial == occupants_[seat.index].serial;
    }

    /// Of the player that the game believes is there, or last was. Empty for nobody.
    std::string_view name_in_game(Seat seat) const {
        return seat.index < size() ? told_[seat.index].name.view() : std::string_view{};
    }

    Seat find(std::string_view player_name) const;

    /// The player's seat if they have one; otherwise a bot's or a vacant one, reserved under
    /// `serial` until the deadline. Nobody if the match is full.
    Seat reserve(const PlayerInfo& player, std::uint64_t serial, Instant deadline);

    /// Why the holder of a ticket may not have the seat, if they may not.
    std::optional<DisconnectReason> refusal(Seat seat, std::uint64_t serial) const;

    // `step` is the first at which the game may hear of the change. It follows from the time alone,
    // so that step inputs do not depend on when ticks fall.
    void connect(Seat seat, Step step);
    void start_playing(Seat seat, Step step);
    void hold(Seat seat, Instant deadline, Step step);
    void release(Seat seat, DisconnectReason reason, Step step);

    void depart(Seat seat, Instant deadline, Step step);
    void turn_back(Seat seat, Step step);

    /// Whether the game has yet to hear that the seat's player was turned back.
    bool is_turning_back(Seat seat) const { return told_[seat.index].turned_back; }

    /// The seat is lost at the deadline, or at an earlier one that it has been given.
    void dismiss(Seat seat, Instant deadline, bool is_kick = false);
    void flag(Seat seat) { occupants_[seat.index].flagged = true; }

    /// Visits the seats whose deadline has come.
    void each_overdue(Instant now, FunctionRef<void(Seat)> visit);

    /// Adds to the step input what the game has yet to hear, one change for each seat. Bots come
    /// and go so that the world's `fill_to` seats are played.
    void tell(StepInput& step_input, const World* world = nullptr) {
        const int fill_to = world != nullptr ? std::min<int>(world->header().fill_to, size()) : 0;
        if (!changed_.empty() || played_ < fill_to || (played_ > fill_to && bots_ > 0)) {
            tell_changes(step_input, world, fill_to);
        }
    }

    /// A checkpoint has each seat's journey with its occupant.
    std::size_t saved_room() const;
    void save(Instant now, std::span<const Journey> journeys, ByteWriter& out) const;
    /// Into a new roster. Its deadlines stand still until `restart_deadlines`.
    void restore(const World& world, std::span<Journey> journeys, ByteReader& in);
    void restart_deadlines(Instant now);

    // One seat of that. Restoring it gives the luggage.
    static void save_seat(const Occupant& occupant, Bytes luggage, const Told& told,
                          const Journey& journey, Instant now, ByteWriter& out);
    static Bytes restore_seat(ByteReader& in, Occupant& occupant, Told& told, Journey& journey);

    /// Into a new roster, as `restore`: holds the seat for the player that a forked world has in
    /// it.
    void inherit(const World& world, Seat seat, std::string_view name, std::uint64_t serial,
                 Duration hold);

private:
    void note_change(Seat seat, Step step);
    void set_deadline(Occupant& occupant, Instant deadline);
    std::optional<SeatChange::Kind> next_change(Seat seat, bool hands_over, int fill_to) const;
    Seat::LeaveReason leave_reason(Seat seat) const;
    Seat free_seat();
    void tell_changes(StepInput& step_input, const World* world, int fill_to);
    void add_change(SeatChange::Kind kind, Seat seat, StepInput& step_input);
    void balance_bots(StepInput& step_input, int fill_to);

    std::vector<Occupant> occupants_;
    LuggageStore luggage_;
    std::vector<Told> told_;
    std::vector<Seat> changed_;
    int taken_ = 0;
    int played_ = 0;  ///< As far as the game has been told, bots included.
    int bots_ = 0;
    bool hands_over_;  ///< A seat passes between a person and a bot with no leave and no join.
    bool tells_reasons_;
    int next_seat_ = 0;
    Instant first_deadline_ = Instant::max();
};

}  // namespace tactus::detail
