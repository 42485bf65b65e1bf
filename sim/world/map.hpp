// All that server and client must agree on before a match: level, rules and the world's size. The
// server compiles it to bytes, and both sides load those same bytes.
#pragma once

#include <tactus/core/time.hpp>
#include <tactus/sim/geometry/level.hpp>
#include <tactus/sim/world/game_type.hpp>

namespace tactus::detail {

/// Slots come in blocks of 64 of one kind, so that a set of entities is a word for each block.
inline constexpr int block_slots = 64;

/// The slots of one kind.
struct Pool {
    const Kind* kind = nullptr;
    int first_block = 0;
    int end_block = 0;
    int capacity = 0;
    std::size_t offset = 0;  ///< Where its first entity is in a world's entity bytes.
    std::size_t stride = 0;
    int entities_before = 0;  ///< The capacity of the pools before it.

    int first_slot() const { return first_block * block_slots; }
};

struct MapSource {
    /// The game's default rules and capacities, and an empty level.
    explicit MapSource(const GameType& game);

    std::string name;
    StepRate rate;
    int seats = 64;
    Fixed hot_radius = 0;  ///< Nothing dozes this near an avatar. Zero: nothing dozes at all.
    std::vector<int> capacities;      ///< By kind. Unused for a kind that is sized by seat.
    std::vector<std::uint8_t> rules;  ///< The game's Rules struct.
    LevelSource level;
    int commands_per_step = 1;  ///< From each player.
};

/// Immutable, and shared by every match and client that plays it.
class Map {
public:
    static Result<std::shared_ptr<const Map>> compile(const GameType& game,
                                                      const MapSource& source);

    /// The bytes may come from a server that is not to be trusted.
    static Result<std::shared_ptr<const Map>> load(const GameType& game, Bytes compiled);

    const GameType& game() const { return game_; }
    const std::string& name() const { return name_; }
    StepRate rate() const { return rate_; }
    int seats() const { return seats_; }
    Fixed hot_radius() const { return hot_radius_; }
    int commands_per_step() const { return commands_per_step_; }
    const Level& level() const { return level_; }
    const void* rules() const { return rules_.data(); }
    const void* assets() const { return assets_.get(); }

    Bytes compiled() const { return compiled_; }
    std::uint64_t hash() const { return hash_; }

    /// The start of `compiled`, without what only a side that runs every rule needs. It loads as a
    /// map too.
    Bytes client_part() const { return compiled().first(client_bytes_); }
    std::uint64_t client_hash() const { return client_hash_; }

    std::span<const Pool> pools() const { return pools_; }
    int blocks() const { return static_cast<int>(pool_of_block_.size()); }
    const Pool& pool_of_block(int block) const { return pools_[pool_of_block_[block]]; }
    const Pool& pool_of_slot(int slot) const { return pool_of_block(slot / block_slots); }
    std::size_t entity_bytes() const { return entity_bytes_; }
    int entities() const { return entities_; }

    /// The slots of a block that are within its kind's capacity.
    std::uint64_t usable_slots(int block) const;

private:
    Map(const GameType& game, MapSource source, Bytes compiled, std::size_t client_bytes);

    const GameType& game_;
    std::string name_;
    StepRate rate_;
    int seats_;
    Fixed hot_radius_;
    int commands_per_step_;
    std::vector<std::uint8_t> rules_;
    Level level_;
    std::shared_ptr<const void> assets_;
    std::vector<std::uint8_t> compiled_;
    std::uint64_t hash_;
    std::size_t client_bytes_;
    std::uint64_t client_hash_;
    std::vector<Pool> pools_;
    std::vector<std::uint16_t> pool_of_block_;
    std::size_t entity_bytes_ = 0;
    int entities_ = 0;
};

}  // namespace tactus::detail
