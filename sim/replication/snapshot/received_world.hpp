// A client's copy of the world: decodes snapshots, and keeps enough of each entity's past for
// baselines, for drawing and for rewinding.
#pragma once

#include <deque>

#include <tactus/sim/replication/snapshot/block_pages.hpp>
#include <tactus/sim/replication/snapshot/checksum.hpp>
#include <tactus/sim/world/rewound_world.hpp>

namespace tactus::detail {

class ReceivedWorld final : public RewindSource {
public:
    /// `nearby` is any step within a day of the first snapshot's.
    ReceivedWorld(const Map& map, Step nearby);

    /// Decodes a snapshot that is newer than all before it, and changes nothing that can be seen.
    /// None if it is malformed.
    std::optional<SnapshotHeader> decode(Bytes snapshot);

    /// Applies what the last `decode` gave. States are kept back to `keep_from` at least. Returns
    /// a report if the snapshot's checksums show that this copy is wrong.
    std::optional<DesyncReport> apply(Step keep_from);

    /// The newest state of each entity. Those that the client predicts are awake.
    const World& latest() const { return latest_; }

    /// The steps of the snapshots that arrived, oldest first.
    const std::deque<Step>& steps() const { return steps_; }

    /// A slot's state at a step, as far as this client knew then.
    ReceivedState state_at(int slot, Step step) const {
        return blocks_[slot / block_slots].pages.at(step).at(slot % block_slots);
    }

    /// Whether an entity that is gone had only left this client's interest, as far as it was told.
    bool has_left_view(EntityId id) const {
        const int block = id.slot / block_slots;
        return block < map_->blocks() &&
               (blocks_[block].out_of_view & bit_at(id.slot % block_slots)) != 0 &&
               latest_.id_of(id.slot) == id;
    }

    /// The slots of a block whose last news was that their entity is out of view.
    std::uint64_t out_of_view(int block) const { return blocks_[block].out_of_view; }

    std::uint64_t candidates(int block, const View& view) const override;

    /// Writes every field that the client is sent, not the rewound ones alone.
    bool sample(int slot, const View& view, std::uint8_t* stored) const override;
    std::optional<Place> place_at(int slot, Step step) const override;

    /// Damages one field of one entity, to prove that desyncs are found. False if there is none.
    bool corrupt(Random& random);

private:
    struct Block {
        BlockPages pages;
        /// Slots whose entity left the view, and was not destroyed.
        std::uint64_t out_of_view = 0;

        // Sets of slots in the snapshot being decoded.
        std::uint64_t named = 0;
        std::uint64_t withheld = 0;
        std::uint64_t leaving_view = 0;
    };

    struct Checksum {
        int block = 0;
        std::uint16_t sum = 0;
    };

    struct Baseline {
        std::optional<std::uint8_t> tick;
        Step step;
    };

    void decode_group(ByteReader& in);
    void decode_records(ByteReader& in, const GroupHeader& group, std::uint64_t slots);
    void apply_block(int number, Step keep_from);
    void show_latest(int slot, const ReceivedState& state);
    std::optional<DesyncReport> verify(const Checksum& checksum) const;
    Step oldest_baseline() const;

    const Map* map_;
    World latest_;
    std::vector<Block> blocks_;
    std::deque<Step> steps_;
    std::array<Baseline, baseline_ticks> baselines_{};

    // What `decode` leaves for `apply`.
    SnapshotHeader header_;
    std::vector<Checksum> checksums_;
};

}  // namespace tactus::detail
