// A persistent match's checkpoint taken apart by the schema that it carries, with no need of its
// game. What only a move saves is left out, so it is always written as a recovery checkpoint.
#pragma once

#include <tactus/match/recording/chain.hpp>
#include <tactus/match/roster.hpp>
#include <tactus/sim/world/stored_world.hpp>

namespace tactus::detail {

/// The first byte of a match's state.
inline constexpr int plain_state_format = 1;
inline constexpr int schema_state_format = 2;

/// What to do about a persistent world that was saved in the plain format.
inline constexpr std::string_view schema_upgrade_step =
    "it has no schema, as Tactus 0.1 saved none. Compile the game that saved it, unchanged, with "
    "this version of Tactus, and run that once on the same map: it saves the world with its schema";

/// A problem if a later version of Tactus wrote the state.
std::optional<Problem> check_state_format(int format);

inline Problem damaged_checkpoint() {
    return {"the checkpoint is damaged"};
}

struct StoredSeat {
    Occupant occupant;  ///< Its deadline is the time that is left.
    Roster::Told told;
    Journey journey;
    std::vector<std::uint8_t> luggage{};  ///< Encoded.
};

struct StoredInstruction {
    std::size_t type = 0;  ///< In the schema's `instructions`.
    std::vector<std::uint8_t> encoded;
};

struct StoredSpectator {
    std::uint16_t place = 0;
    std::uint64_t serial = 0;
};

struct StoredMatch {
    /// With nothing and nobody in it.
    explicit StoredMatch(WorldSchema given)
        : schema(std::move(given)), world(schema), seats(schema.seats) {}

    static Result<StoredMatch> read(Bytes state);
    std::vector<std::uint8_t> write() const;

    /// Whether the waiting instructions fit a match's queue.
    bool has_room_for_instructions() const;

    WorldSchema schema;
    std::uint64_t build_id = 0;
    std::uint8_t status = 0;  ///< A Match::Status.
    std::uint64_t journal_sequence = 0;
    std::optional<std::vector<std::uint8_t>> outcome;  ///< Encoded, once it is settled.
    std::vector<StoredInstruction> instructions;
    StoredWorld world;
    int next_seat = 0;
    std::vector<StoredSeat> seats;
    Chain chain;
    std::optional<std::vector<StoredSpectator>> spectators;  ///< None if it never had one.
};

}  // namespace tactus::detail
