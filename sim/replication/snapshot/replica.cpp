#include <tactus/core/cpu_features.hpp>
#include <tactus/sim/replication/snapshot/replica.hpp>

namespace tactus::detail {

Replica::Replica(const Map& map, Seat seat, bool takes_deltas)
    : seat_(seat), takes_deltas_(takes_deltas), priorities_(map.entities()) {
    blocks_.reserve(map.blocks());
}

void Replica::clear() {
    blocks_.clear();
    std::ranges::fill(priorities_, 0);
    checksum_cursor_.reset();
    forget_baselines();
}

void Replica::forget_baselines() {
    acknowledged_ = 0;
    awaited_ = 0;
}

TACTUS_HOT void Replica::begin(const SnapshotRing& ring, std::uint64_t packet, Team team,
                               std::span<const SlotSet> relevant) {
    const auto last_age =
        static_cast<int>(std::min<std::uint64_t>(ring.tick() - tick_, baseline_ticks - 1));
    if (last_age != 1) {
        forget_baselines();
    }
    tick_ = ring.tick();
    acknowledged_ = acknowledged_ << 1 & ring.kept_ages();
    awaited_ = awaited_ << 1 | 1;
    newest_packet_ = packet;
    packets_[entry(0)] = static_cast<std::uint16_t>(packet);

    if (last_age == 1 && sees_the_same(ring, team, relevant)) [[likely]] {
        const std::size_t newest = entry(0);
        for (ReplicaBlock& block : blocks_) {
            block.covered[newest] = 0;
        }
    } else {
        update_blocks(ring, team, relevant, last_age);
    }
}

/// Whether the client should have the same entities as at the last tick, at the same details, and
/// has no others.
bool Replica::sees_the_same(const SnapshotRing& ring, Team team,
                            std::span<const SlotSet> relevant) const {
    const auto is_same = [](const ReplicaBlock& block, const SlotSet& set) {
        return block.block == set.block && block.relevant == set.slots &&
               (block.may_have & ~set.slots) == 0;
    };
    return takes_deltas_ && team == team_ && !ring.has_new_relations() &&
           std::ranges::equal(blocks_, relevant, is_same);
}

void Replica::update_blocks(const SnapshotRing& ring, Team team, std::span<const SlotSet> relevant,
                            int last_age) {
    team_ = team;
    // Walk the tracked blocks, the relevant sets and the seat's own entities together.
    auto set = relevant.begin();
    int own = seat_ ? ring.first_owned(seat_) : SnapshotRing::no_slot;
    own_slot_ = static_cast<std::uint16_t>(own);
    for (auto block = blocks_.begin(); block != blocks_.end() || set != relevant.end();) {
        if (set != relevant.end() && (block == blocks_.end() || set->block < block->block)) {
            block = blocks_.insert(block, {.block = set->block});
        }
        const bool in_view = set != relevant.end() && set->block == block->block;
        std::uint64_t owned = 0;
        for (; own / block_slots <= block->block; own = ring.next_owned(own)) {
            owned |= own / block_slots == block->block ? bit_at(own % block_slots) : 0;
        }
        update_block(ring, *block, in_view ? (set++)->slots : 0, owned, team, last_age);
        block = (block->relevant | block->may_have) == 0 ? blocks_.erase(block) : block + 1;
    }
}

void Replica::update_block(const SnapshotRing& ring, ReplicaBlock& block, std::uint64_t relevant,
                           std::uint64_t owned, Team team, int last_age) {
    owned &= relevant;
    const std::uint64_t teamed = ring.on_team(block.block, team) & relevant & ~owned;
    const std::uint64_t changed = (relevant ^ block.relevant) | (owned ^ block.owned) |
                                  (teamed ^ block.teamed) |
                                  (ring.born_since(block.block, 1) & relevant);
    if (changed != 0) {
        for (std::uint64_t& covered : block.covered) {
            covered &= ~changed;
        }
        const std::uint64_t lasting =
            ring.alive(block.block) & ~ring.born_since(block.block, last_age);
        block.left_view = (block.left_view | (block.relevant & lasting)) & ~relevant;
    }
    block.covered[entry(0)] = 0;
    block.urgent &= takes_deltas_ ? relevant : 0;
    block.relevant = relevant;
    block.owned = owned;
    block.teamed = teamed;

    if (const std::uint64_t leaving = block.may_have & ~relevant; leaving != 0) {
        for (const int age : SetBits{acknowledged_}) {
            block.may_have &= ~(leaving & block.covered[entry(age)]);
        }
    }
}

void Replica::each_row(const SnapshotRing& ring, const ReplicaBlock& block, std::uint64_t slots,
                       int age, FunctionRef<void(const ChecksumRow&)> visit) {
    const Kind& kind = *ring.map().pool_of_block(block.block).kind;
    for (const Audience relation : {Audience::everyone, Audience::team, Audience::owner}) {
        const Detail detail = kind.detail_for(relation);
        const SnapshotRing::Rows rows = ring.rows(block.block, detail, age);
        for (const int index : SetBits{slots & block.related_as(relation)}) {
            visit({index, &kind.projection(detail), rows[index]});
        }
    }
}

ReplicaBlock& Replica::find_or_add(int block) {
    const auto found = std::ranges::lower_bound(blocks_, block, {}, &ReplicaBlock::block);
    const bool tracked = found != blocks_.end() && found->block == block;
    return tracked ? *found : *blocks_.insert(found, {.block = block});
}

std::optional<Desync> Replica::resynchronise(const SnapshotRing& ring, const DesyncReport& report) {
    // Checksums come once a second, so more reports than that are repeats, or abuse.
    const std::int64_t quiet_steps = ring.map().rate().per_second / 2;
    if (report.step <= resynchronised_at_ || report.step > ring.step() ||
        ring.step() - resynchronised_at_ < quiet_steps) {
        return {};
    }
    ReplicaBlock& block = find_or_add(report.block);
    Desync desync{.kind = ring.map().pool_of_block(report.block).kind->layout().name,
                  .field = "(unknown)"};
    for (int age = 0; age < ring.depth(); ++age) {
        if (ring.step(age) == report.step) {
            desync = locate(ring, report, block, age);
        }
    }
    // Whatever the client has and should not will now be removed like any other entity. It may name
    // any slot, so those that it was not sent are all said to be destroyed.
    block.left_view &= block.may_have;
    block.may_have |= report.checked;
    forget_baselines();
    resynchronised_at_ = ring.step();
    return desync;
}

Desync Replica::locate(const SnapshotRing& ring, const DesyncReport& report,
                       const ReplicaBlock& block, int age) const {
    const Kind& kind = *ring.map().pool_of_block(block.block).kind;
    const auto fault = [&](std::uint64_t slots, std::string_view field) {
        const int index = std::countr_zero(slots);
        const Code* row = ring.rows(block.block, kind.details().front(), age)[index];
        const EntityId id{static_cast<std::uint16_t>(block.block * block_slots + index),
                          static_cast<std::uint16_t>(row[generation_column])};
        return Desync{kind.layout().name, id, field};
    };

    const std::uint64_t expected = block.covered[entry(age)] & block.relevant & ~report.withheld;
    if (const std::uint64_t ghosts = report.checked & ~ring.alive(block.block, age); ghosts != 0) {
        return fault(ghosts, "(should not exist)");
    }
    if (const std::uint64_t missing = expected & ~report.checked; missing != 0) {
        return fault(missing, "(missing)");
    }

    DesyncReport truth{.step = report.step};
    std::uint64_t wrong = 0;
    each_row(ring, block, expected, age, [&](const ChecksumRow& row) {
        truth.add(kind, row);
        const bool differs = truth.entity_hashes[row.index] != report.entity_hashes[row.index];
        wrong |= differs ? bit_at(row.index) : 0;
    });
    if (wrong == 0) {
        return {.kind = kind.layout().name, .field = "(unknown)"};
    }
    const auto field = static_cast<std::size_t>(
        std::ranges::mismatch(truth.field_hashes, report.field_hashes).in1 -
        truth.field_hashes.begin());
    // The fields' hashes compare only if both sides summed the same entities.
    const bool comparable = truth.checked == report.checked && field < truth.field_hashes.size() &&
                            field < kind.layout().fields.size();
    return fault(wrong, comparable ? std::string_view(kind.layout().fields[field]) : "(unknown)");
}

}  // namespace tactus::detail
