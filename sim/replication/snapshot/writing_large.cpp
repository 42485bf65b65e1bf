// How a SnapshotWriter fits large entities around the others. A large record is never cut, so a
// client always has an entity as it was at one step; the snapshot grows past a packet instead.
#include <tactus/sim/replication/snapshot/snapshot_writer.hpp>

namespace tactus::detail {

int SnapshotWriter::write_with_large(const SnapshotRing& ring, Replica& replica, Weight weight,
                                     ByteWriter& out, std::size_t usual, std::size_t budget) {
    const std::size_t start = out.size();
    const std::size_t end = start + out.room();
    const auto room_up_to = [&](std::size_t size) { return std::clamp(size, start, end) - start; };
    const std::size_t share = room_up_to(std::min(usual, budget)) / 4;
    const std::size_t kept_for_others = std::min(room_up_to(usual), out.room() / 2);

    // Large entities go first, up to their share, so that a crowd of others cannot keep them out.
    rank_large(ring, replica, weight);
    auto next = large_candidates_.begin();
    int withheld = 0;
    for (bool has_another = false; next != large_candidates_.end(); ++next) {
        // Together with the client's own, another might take a slow link too long for a baseline.
        const bool is_full = budget < usual && out.size() > usual && replica.takes_deltas();
        const bool may_overflow = next->is_essential || (!has_another && !is_full);
        if (try_large(ring, replica, *next, out,
                      may_overflow ? end - kept_for_others : start + share)) {
            has_another = has_another || !next->is_essential;
        } else if (may_overflow) {
            ++withheld;
        } else {
            break;
        }
    }

    // What they took beyond their share is not taken from the others.
    const std::size_t taken = std::min(out.size() - start, share);
    ByteWriter others(out.rest().first(std::min(room_up_to(usual) - taken, out.room())));
    withheld += write_by_priority(ring, replica, weight, others, room_up_to(budget) - taken);
    out.skip(others.size());

    while (next != large_candidates_.end() &&
           try_large(ring, replica, *next, out, std::min({usual, budget, end}))) {
        ++next;
    }
    return withheld + static_cast<int>(large_candidates_.end() - next);
}

void SnapshotWriter::rank_large(const SnapshotRing& ring, Replica& replica, Weight weight) {
    large_candidates_.clear();
    for (ReplicaBlock& block : replica.blocks()) {
        const auto add = [&](const RecordKey& key, std::uint64_t slots) {
            for (const int index : SetBits{slots}) {
                const int slot = block.block * block_slots + index;
                const bool is_first = is_private(key.detail) || (block.urgent & bit_at(index)) != 0;
                std::uint16_t& priority = replica.priority(ring.map(), slot);
                priority = static_cast<std::uint16_t>(
                    std::min<int>(priority + (is_first ? 4 : 1) * weight(slot), UINT16_MAX));
                large_candidates_.push_back({&block, key, priority,
                                             static_cast<std::uint8_t>(index),
                                             is_exact(key.detail)});
            }
        };
        for (const Audience relation : {Audience::owner, Audience::team, Audience::everyone}) {
            if (block.related_as(relation) != 0 && is_large(ring, block.block, relation)) {
                each_change(ring, replica, block, relation, add);
            }
        }
    }
    std::ranges::sort(large_candidates_, [](const LargeCandidate& a, const LargeCandidate& b) {
        return std::tie(b.is_essential, b.priority, a.key.block, a.index) <
               std::tie(a.is_essential, a.priority, b.key.block, b.index);
    });
}

bool SnapshotWriter::try_large(const SnapshotRing& ring, Replica& replica,
                               const LargeCandidate& candidate, ByteWriter& out,
                               std::size_t limit) {
    const std::uint64_t slots = bit_at(candidate.index);
    ByteWriter group(out.rest().first(limit - std::min(limit, out.size())));
    candidate.key.header().write(group);
    write_slot_mask(group, slots);
    group.bytes(large_records_.get(ring, candidate.key, candidate.index));
    if (!group.ok()) {
        return false;
    }
    out.skip(group.size());
    candidate.block->covered[replica.entry(0)] |= slots;
    candidate.block->may_have |= slots;
    replica.priority(ring.map(), candidate.key.block * block_slots + candidate.index) = 0;
    return true;
}

}  // namespace tactus::detail
