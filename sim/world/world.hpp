// The state of a match: its entities and seats, in one flat run of bytes with no pointers, so that
// a copy is a checkpoint.
#pragma once

#include <tactus/core/random.hpp>
#include <tactus/sim/world/map.hpp>

namespace tactus {

namespace detail {

struct WorldHeader {
    Step step;
    Random random;
    bool endless = false;  ///< The game may not finish the match: it is a load test.
    bool finished = false;
    std::uint16_t occupied_seats = 0;
    std::uint16_t eliminated_seats = 0;
    Step combat_until;  ///< The game's hint to the tick governor. It changes nothing in the world.
    std::uint16_t fill_to = 0;  ///< The server's bots keep this many seats played.
    bool closed = false;        ///< The game wants no more players sent to it.
};

struct SeatState {
    EntityId avatar;
    Team team = 0;
    bool occupied = false;
    bool connected = false;
    bool eliminated = false;
    EntityId watching;  ///< Whom the player watches, once eliminated.
    bool is_bot = false;

    /// The entity from which the player sees the world.
    EntityId viewpoint() const { return eliminated ? watching : avatar; }
};

/// Never zero, which stands for no entity.
constexpr std::uint16_t generation_after(std::int64_t number) {
    return static_cast<std::uint16_t>(number % 0xffff + 1);
}

}  // namespace detail

/// The entities of one kind that are in a set. Spawning and destroying while iterating is safe;
/// whether a newly spawned entity is visited depends on its slot.
template <class T>
class Entities {
public:
    using Byte = typename Entity<T>::Byte;

    struct End {};

    /// `masks` and `bytes` are those of the whole world.
    Entities(const detail::Pool& pool, const std::uint64_t* masks, Byte* bytes)
        : masks_(masks),
          bytes_(bytes + pool.offset),
          first_slot_(pool.first_slot()),
          block_(pool.first_block - 1),
          end_block_(pool.end_block) {
        find_next();
    }

    Entities begin() const { return *this; }
    End end() const { return {}; }
    bool operator==(End) const { return left_ == 0; }

    /// It goes through them all.
    int count() const {
        int found = 0;
        for (Entities rest = *this; rest != End{}; ++rest) {
            ++found;
        }
        return found;
    }

    Entity<T> operator*() const {
        const int slot = block_ * detail::block_slots + std::countr_zero(left_);
        return {bytes_ + (slot - first_slot_) * stride, slot};
    }

    void operator++() {
        left_ &= (left_ - 1) & masks_[block_];
        find_next();
    }

private:
    static constexpr std::size_t stride = sizeof(detail::EntityHeader) + (sizeof(T) + 7) / 8 * 8;

    void find_next() {
        while (left_ == 0 && ++block_ < end_block_) {
            left_ = masks_[block_];
        }
    }

    const std::uint64_t* masks_;
    Byte* bytes_;
    int first_slot_;
    int block_;
    int end_block_;
    std::uint64_t left_ = 0;
};

namespace detail {

class World {
public:
    /// An empty world. The map must outlive it.
    explicit World(const Map& map);

    const Map& map() const { return *map_; }

    WorldHeader& header() { return *at<WorldHeader>(0); }
    const WorldHeader& header() const { return *at<WorldHeader>(0); }
    Step step() const { return header().step; }

    SeatState& seat(Seat seat) { return at<SeatState>(sizeof(WorldHeader))[seat.index]; }
    const SeatState& seat(Seat seat) const {
        return at<SeatState>(sizeof(WorldHeader))[seat.index];
    }

    /// A word for each block: the slots that hold an entity.
    const std::uint64_t* alive() const { return at<std::uint64_t>(alive_offset_); }

    /// The living slots that the shared rules run on: all on the server, the predicted on a client.
    const std::uint64_t* awake() const { return at<std::uint64_t>(awake_offset_); }

    /// The slots that are far from every player, and so awake at only some steps.
    const std::uint64_t* dozing() const { return at<std::uint64_t>(dozing_offset_); }

    void set_awake(int block, std::uint64_t slots) {
        at<std::uint64_t>(awake_offset_)[block] = slots & alive()[block];
    }
    void set_dozing(int block, std::uint64_t slots) {
        at<std::uint64_t>(dozing_offset_)[block] = slots;
    }

    bool is_dozing(int slot) const { return has_bit(dozing(), slot); }
    bool is_alive(int slot) const { return has_bit(alive(), slot); }
    bool is_awake(int slot) const { return has_bit(awake(), slot); }

    /// False for no id, a stale id, and any that a client made up.
    bool contains(EntityId id) const {
        return id.slot < map_->blocks() * block_slots && is_alive(id.slot) &&
               header_of(id.slot).generation == id.generation;
    }

    /// An entity's header and fields.
    std::uint8_t* stored(int slot) { return entity_bytes() + offset_of(slot); }
    const std::uint8_t* stored(int slot) const { return entity_bytes() + offset_of(slot); }

    EntityHeader& header_of(int slot) { return *reinterpret_cast<EntityHeader*>(stored(slot)); }
    const EntityHeader& header_of(int slot) const {
        return *reinterpret_cast<const EntityHeader*>(stored(slot));
    }

    EntityId id_of(int slot) const {
        return {static_cast<std::uint16_t>(slot), header_of(slot).generation};
    }

    /// In the level's space, through any parents. None if there is no such entity, or its kind has
    /// no position.
    std::optional<Pose> pose_of(EntityId id, int depth = 0) const;
    std::optional<Vec3> position_of(EntityId id) const {
        const Kind* kind = contains(id) ? map_->pool_of_slot(id.slot).kind : nullptr;
        return kind != nullptr && kind->has_position()
                   ? std::optional(position_of(*kind, stored(id.slot)))
                   : std::nullopt;
    }

    /// The same for a stored entity of a kind that has a position.
    Vec3 position_of(const Kind& kind, const std::uint8_t* entity) const {
        return kind.can_attach() ? position_through_parent(kind, entity) : kind.position(entity);
    }

    /// In the level's space.
    Hitboxes hitboxes_of(int slot) const;

    std::uint8_t* entity_bytes() { return at<std::uint8_t>(entities_offset_); }
    const std::uint8_t* entity_bytes() const { return at<std::uint8_t>(entities_offset_); }

    /// The slot of a new entity with default fields, or none if there is no room.
    std::optional<int> spawn(const Pool& pool, Seat owner, bool is_prediction = false);

    /// What was attached to it stays where it is.
    void destroy(int slot);
    void destroy_owned_by(Seat owner);

    /// Marks a slot as filled or empty, for a client, which is told what exists.
    void set_presence(int slot, bool alive, bool awake);

    /// Copies what exists in `other`, at a cost that follows its entities and not its capacity.
    void mirror(const World& other);

    /// A hash of every field, by value: the same on any platform, whatever the structs' padding
    /// holds.
    std::uint64_t hash() const;

    /// Calls `visit(slot)` for each slot in a set of masks such as `alive()`.
    template <class Visit>
    void each_slot(const std::uint64_t* masks, Visit visit) const {
        for (int block = 0; block < map_->blocks(); ++block) {
            for (const int index : SetBits{masks[block]}) {
                visit(block * block_slots + index);
            }
        }
    }

private:
    template <class T>
    T* at(std::size_t offset) {
        return reinterpret_cast<T*>(bytes_.data() + offset);
    }

    template <class T>
    const T* at(std::size_t offset) const {
        return reinterpret_cast<const T*>(bytes_.data() + offset);
    }

    static bool has_bit(const std::uint64_t* masks, int slot) {
        return (masks[slot / block_slots] & bit_at(slot % block_slots)) != 0;
    }

    std::size_t offset_of(int slot) const {
        const Pool& pool = map_->pool_of_slot(slot);
        return pool.offset + (slot - pool.first_slot()) * pool.stride;
    }

    Vec3 position_through_parent(const Kind& kind, const std::uint8_t* entity) const;
    std::optional<int> free_slot(const Pool& pool, Seat owner) const;

    const Map* map_;
    std::size_t alive_offset_;
    std::size_t awake_offset_;
    std::size_t dozing_offset_;
    std::size_t entities_offset_;
    std::vector<std::uint8_t> bytes_;
};

}  // namespace detail

}  // namespace tactus
