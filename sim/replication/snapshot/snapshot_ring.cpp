#include <tactus/core/cpu_features.hpp>
#include <tactus/core/prefetch.hpp>
#include <tactus/sim/replication/snapshot/record.hpp>
#include <tactus/sim/replication/snapshot/snapshot_ring.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t small_world_blocks = 4;

struct Differences {
    Quad any{};
    Quad steady{};
};

Differences compare(const Projection& projection, const Code* a, const Code* b) {
    Differences found;
    const Code* const masks = projection.steady_masks.data();
    each_quad(projection, [&](std::size_t column) {
        const Quad bits = load_quad(a + column) ^ load_quad(b + column);
        found.any |= bits;
        found.steady |= bits & load_quad(masks + column);
    });
    return found;
}

/// Copies an entity over its last state, and says whether they differed.
bool replace(std::uint8_t* last, const std::uint8_t* now, std::size_t stride) {
    static_assert(sizeof(EntityHeader) + 8 >= sizeof(Quad));
    Quad differences{};
    const auto replace_at = [&](std::size_t at) {
        const Quad fresh = load_quad(now + at);
        differences |= fresh ^ load_quad(last + at);
        std::memcpy(last + at, &fresh, sizeof fresh);
    };
    for (std::size_t at = 0; at < stride - sizeof(Quad); at += sizeof(Quad)) {
        replace_at(at);
    }
    replace_at(stride - sizeof(Quad));
    return has_any_bit(differences);
}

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

SnapshotRing::SnapshotRing(const Map& map, std::uint64_t first_tick, int depth)
    : map_(&map),
      tick_(first_tick + baseline_ticks),
      depth_(depth),
      kept_ages_(static_cast<std::uint32_t>(low_mask(depth))),
      blocks_(map.blocks()),
      last_entities_(map.entity_bytes()),
      first_owned_(map.seats(), no_slot),
      next_owned_(map.blocks() * block_slots, no_slot) {
    const auto add_changes = [&] {
        changes_.emplace_back();
        return static_cast<std::uint16_t>(changes_.size() - 1);
    };
    for (int index = 0; index < map.blocks(); ++index) {
        Block& block = blocks_[index];
        const Kind& kind = *map.pool_of_block(index).kind;
        for (const int exact : {0, 1}) {
            Store& store = block.stores[exact];
            store.width =
                static_cast<std::uint32_t>(kind.row(static_cast<Precision>(exact)).size());
            store.per_tick = store.width * std::popcount(map.usable_slots(index));
            store.codes.resize(std::size_t{store.per_tick} * (depth + older_places()));
        }
        block.details = {kind.detail_for(Audience::everyone), kind.detail_for(Audience::team),
                         kind.detail_for(Audience::owner)};
        for (const Detail detail : kind.details()) {
            const int number = static_cast<int>(detail);
            block.changes[number] = add_changes();
            block.steady_changes[number] =
                kind.projection(detail).moving.empty() ? block.changes[number] : add_changes();
        }
        if (block.details[0] != block.details[1]) {
            block.teams.resize(max_teams);
        }
    }
}

void SnapshotRing::each_spare(SpareMemory::Visitor visit) const {
    for (int block = 0; block < map_->blocks(); ++block) {
        // A match with no player captures nothing, and a pool fills from its first slot.
        const Pool& pool = map_->pool_of_block(block);
        const int per_seat = pool.kind->declaration().per_seat;
        const int first_seat =
            per_seat > 0 ? (block - pool.first_block) * block_slots / per_seat : 0;
        for (const Store& store : blocks_[block].stores) {
            visit(SpareMemory::of(first_seat, store.codes));
        }
    }
}

void SnapshotRing::prefetch_for_capture() const {
    if (blocks_.size() <= small_world_blocks) {
        prefetch(blocks_.data(), blocks_.size() * sizeof(Block));
        prefetch(changes_.data(), changes_.size() * sizeof(ByAge));
        prefetch(last_entities_.data(), last_entities_.size());
    }
}

TACTUS_HOT void SnapshotRing::capture(const World& world) {
    ++tick_;
    kept_ages_ =
        static_cast<std::uint32_t>((kept_ages_ & ~low_mask(depth_)) << 1 | low_mask(depth_));
    if (tick_ < keeps_older_until_ && tick_ % older_stride == 0 && depth_ < baseline_ticks)
        [[unlikely]] {
        set_oldest_aside();
    }
    steps_[entry(0)] = world.step();
    has_new_relations_ = false;
    for (int block = 0; block < map_->blocks(); ++block) {
        blocks_[block].alive[entry(0)] = world.alive()[block];
        const std::uint64_t dirty = take_dirty(world, block);
        capture_block(world, block, dirty);
        note_changes(block, dirty);
    }
    if (has_new_relations_) {
        std::ranges::fill(first_owned_, no_slot);
        // From the last block down, so that each seat's list comes out in rising order.
        for (int block = map_->blocks() - 1; block >= 0; --block) {
            index_relations(world, block);
        }
    }
}

/// Before the new tick's rows take their place.
TACTUS_NOINLINE void SnapshotRing::set_oldest_aside() {
    for (Block& block : blocks_) {
        for (Store& store : block.stores) {
            Code* const codes = store.codes.data();
            std::copy_n(codes + place(0) * store.per_tick, store.per_tick,
                        codes + place(depth_) * store.per_tick);
        }
    }
    kept_ages_ |= 1U << depth_;
}

std::uint64_t SnapshotRing::take_dirty(const World& world, int block) {
    const std::size_t stride = map_->pool_of_block(block).stride;
    const std::uint8_t* now = world.stored(block * block_slots);
    std::uint8_t* last = last_entities_.data() + (now - world.entity_bytes());
    std::uint64_t dirty = alive(block) & ~alive(block, 1);
    for (const int index : SetBits{alive(block)}) {
        dirty |= std::uint64_t{replace(last + index * stride, now + index * stride, stride)}
                 << index;
    }
    return dirty;
}

void SnapshotRing::capture_block(const World& world, int block, std::uint64_t dirty) {
    const Pool& pool = map_->pool_of_block(block);
    const std::uint8_t* first = world.stored(block * block_slots);
    // The ring entry being overwritten is already right for entities that have not changed since it
    // was written.
    std::uint64_t stale = 0;
    for (const Detail detail : pool.kind->details()) {
        const ByAge& changes = changes_[blocks_[block].changes[static_cast<int>(detail)]];
        stale |= changes[depth_ - 1] & alive(block) & ~dirty;
    }
    const auto count = static_cast<int>(std::bit_width(dirty | stale));
    const bool reads_all = 2 * std::popcount(dirty) > count;

    for (const int exact : {0, 1}) {
        const Columns columns = pool.kind->row(static_cast<Precision>(exact));
        const std::size_t width = columns.size();
        Store& store = blocks_[block].stores[exact];
        Code* rows = store.codes.data() + place(0) * store.per_tick;
        const Code* before = store.codes.data() + place(1) * store.per_tick;
        if (reads_all) {
            // Both sets of rows have left the cache. Asking for them all at once overlaps the
            // misses.
            prefetch(rows, count * width * sizeof(Code));
            prefetch(before, count * width * sizeof(Code));
            read_rows(columns, first, pool.stride, count, rows);
            continue;
        }
        for (const int index : SetBits{width > 0 ? stale : 0}) {
            std::copy_n(before + index * width, width, rows + index * width);
        }
        for (const int index : SetBits{dirty}) {
            read_row(columns, first + index * pool.stride, rows + index * width);
        }
    }
}

void SnapshotRing::note_changes(int block, std::uint64_t dirty) {
    const Kind& kind = *map_->pool_of_block(block).kind;
    const std::uint64_t lasting = alive(block) & alive(block, 1);
    std::uint64_t born = alive(block) & ~lasting;
    for (const Detail detail : kind.details()) {
        const Projection& projection = kind.projection(detail);
        const Rows now = rows(block, detail);
        const Rows before = rows(block, detail, 1);
        std::uint64_t unsteady = 0;
        std::uint64_t changed = 0;
        for (const int index : SetBits{lasting & dirty}) {
            const Differences found = compare(projection, now[index], before[index]);
            unsteady |= std::uint64_t{has_any_bit(found.steady)} << index;
            changed |= std::uint64_t{has_any_bit(found.any)} << index;
        }
        for (const int index : SetBits{unsteady}) {
            if (now[index][generation_column] != before[index][generation_column]) {
                born |= bit_at(index);
            }
            has_new_relations_ |=
                !std::equal(now[index] + teleports_column + 1, now[index] + header_columns,
                            before[index] + teleports_column + 1);
        }
        const int number = static_cast<int>(detail);
        age_and_add(changes_[blocks_[block].steady_changes[number]], born | unsteady);
        if (!projection.moving.empty()) {
            age_and_add(changes_[blocks_[block].changes[number]], born | changed);
        }
    }
    age_and_add(blocks_[block].born, born);
    has_new_relations_ |= born != 0 || alive(block) != alive(block, 1);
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

}  // namespace tactus::detail
