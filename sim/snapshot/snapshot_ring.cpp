#include <tactus/core/prefetch.hpp>
#include <tactus/sim/snapshot/snapshot_ring.hpp>

namespace tactus {
namespace {

/// Moves each age's set one tick older, and adds what happened at the new tick to them all.
void age_and_add(std::array<std::uint64_t, baseline_ticks>& since, std::uint64_t happened) {
    if ((since.back() | happened) == 0) {
        return;
    }
    for (int age = baseline_ticks - 1; age > 0; --age) {
        since[age] = since[age - 1] | happened;
    }
}

}  // namespace

SnapshotRing::SnapshotRing(const Map& map, std::uint64_t first_tick)
    : map_(&map),
      tick_(first_tick + baseline_ticks),
      blocks_(map.blocks()),
      first_owned_(map.seats(), no_slot),
      next_owned_(map.blocks() * block_slots, no_slot) {
    for (int index = 0; index < map.blocks(); ++index) {
        Block& block = blocks_[index];
        const Kind& kind = *map.pool_of_block(index).kind;
        for (const int exact : {0, 1}) {
            block.offsets[exact] = codes_per_tick_;
            block.widths[exact] = kind.row(static_cast<Precision>(exact)).size();
            codes_per_tick_ += block.widths[exact] * std::popcount(map.usable_slots(index));
        }
        for (const Detail detail : kind.details()) {
            block.changes[static_cast<int>(detail)] = static_cast<std::uint32_t>(changes_.size());
            changes_.emplace_back();
        }
        if (kind.detail_for(Audience::team) != kind.detail_for(Audience::everyone)) {
            block.teams.resize(max_teams);
        }
    }
    codes_.resize(codes_per_tick_ * baseline_ticks);
}

SnapshotRing::Rows SnapshotRing::rows(int block, Detail detail, int age) const {
    const int exact = is_exact(detail) ? 1 : 0;
    return {codes_.data() + entry(age) * codes_per_tick_ + blocks_[block].offsets[exact],
            blocks_[block].widths[exact]};
}

void SnapshotRing::capture(const World& world) {
    ++tick_;
    steps_[entry(0)] = world.step();
    std::ranges::fill(first_owned_, no_slot);
    // From the last block down, so that each seat's list comes out in rising order.
    for (int block = map_->blocks() - 1; block >= 0; --block) {
        capture_block(world, block);
        note_changes(block);
        index_relations(world, block);
    }
}

void SnapshotRing::capture_block(const World& world, int block) {
    const Pool& pool = map_->pool_of_block(block);
    const std::uint64_t living = world.alive()[block];
    blocks_[block].alive[entry(0)] = living;
    for (const int exact : {0, 1}) {
        const Columns columns = pool.kind->row(static_cast<Precision>(exact));
        Code* cell = codes_.data() + entry(0) * codes_per_tick_ + blocks_[block].offsets[exact];
        // These rows are 32 ticks old. Asking for them all at once overlaps the misses.
        prefetch(cell, std::bit_width(living) * columns.size() * sizeof(Code));
        for (const Column& column : columns) {
            column.read_many(world.stored(block * block_slots), pool.stride, living, cell++,
                             columns.size());
        }
    }
}

void SnapshotRing::note_changes(int block) {
    const Kind& kind = *map_->pool_of_block(block).kind;
    const std::uint64_t lasting = alive(block) & alive(block, 1);
    std::uint64_t born = alive(block) & ~lasting;
    for (const Detail detail : kind.details()) {
        const Rows now = rows(block, detail);
        const Rows before = rows(block, detail, 1);
        const std::size_t bytes = kind.projection(detail).columns.size() * sizeof(Code);
        std::uint64_t changed = born;
        for (const int index : SetBits{lasting}) {
            if (std::memcmp(now[index], before[index], bytes) != 0) {
                changed |= bit_at(index);
                if (now[index][generation_column] != before[index][generation_column]) {
                    born |= bit_at(index);
                }
            }
        }
        age_and_add(changes_[blocks_[block].changes[static_cast<int>(detail)]], changed);
    }
    age_and_add(blocks_[block].born, born);
}

void SnapshotRing::index_relations(const World& world, int block) {
    std::vector<std::uint64_t>& teams = blocks_[block].teams;
    std::ranges::fill(teams, 0);
    const std::uint8_t* first = world.stored(block * block_slots);
    const std::size_t stride = map_->pool_of_block(block).stride;
    for (std::uint64_t left = alive(block); left != 0;) {
        const int index = static_cast<int>(std::bit_width(left)) - 1;
        left ^= bit_at(index);
        const auto header = load<EntityHeader>(first + index * stride);
        if (header.owner) {
            const auto slot = static_cast<std::uint16_t>(block * block_slots + index);
            next_owned_[slot] = first_owned_[header.owner.index];
            first_owned_[header.owner.index] = slot;
        }
        if (!teams.empty()) {
            teams[header.team % max_teams] |= bit_at(index);
        }
    }
}

}  // namespace tactus
