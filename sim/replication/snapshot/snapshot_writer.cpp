#include <tactus/core/cpu_features.hpp>
#include <tactus/sim/replication/snapshot/snapshot_writer.hpp>

namespace tactus::detail {
namespace {

/// A sweep of checksums over all blocks is spread over snapshots, so that one in which nothing
/// changed stays under 50 bytes.
constexpr int checksums_per_snapshot = 6;

/// Room kept during a sweep: the checksums, and the withheld slots of at least two blocks.
constexpr std::size_t checksum_bytes = 3 + 2 * checksums_per_snapshot;
constexpr std::size_t checksum_reserve = checksum_bytes + 2 * max_group_overhead;

/// The records of this many groups stay in the cache from one client to the next.
constexpr std::size_t few_groups = 4;

/// Writes a group if it ends within `limit`, and otherwise leaves `out` as it was.
template <class WriteBody>
bool try_group(ByteWriter& out, std::size_t limit, const GroupHeader& header, std::uint64_t slots,
               WriteBody write_body) {
    ByteWriter group(out.rest().first(limit - std::min(limit, out.size())));
    header.write(group);
    write_slot_mask(group, slots);
    write_body(group);
    out.skip(group.ok() ? group.size() : 0);
    return group.ok();
}

bool try_absence(ByteWriter& out, std::size_t limit, int block, Absence absence,
                 std::uint64_t slots) {
    return try_group(out, limit, {block, GroupHeader::absences, static_cast<int>(absence)}, slots,
                     [](ByteWriter&) {});
}

}  // namespace

SnapshotWriter::SnapshotWriter()
    : large_snapshot_(std::make_unique_for_overwrite<std::uint8_t[]>(large_snapshot_bytes)) {
    // Each vector has at most one element for each entity.
    groups_.reserve(max_slots);
    candidates_.reserve(max_slots);
    large_candidates_.reserve(max_slots);
}

TACTUS_HOT int SnapshotWriter::write(const SnapshotRing& ring, Replica& replica, Weight weight,
                                     ByteWriter& out, std::size_t budget) {
    if (!replica.checksum_cursor() && write_changes(ring, replica, out, budget)) [[likely]] {
        return 0;
    }
    return write_by_priority(ring, replica, weight, out, budget);
}

/// For nearly every snapshot: the client's newest baseline has all that it should have and no more,
/// and all the changes since then fit. Otherwise it returns false, having changed nothing. It
/// writes the same groups as `write_by_priority` would.
bool SnapshotWriter::write_changes(const SnapshotRing& ring, Replica& replica, ByteWriter& out,
                                   std::size_t budget) {
    if (replica.baselines() == 0) {
        return false;
    }
    const int age = std::countr_zero(replica.baselines());
    const std::span<ReplicaBlock> blocks = replica.blocks();
    const std::size_t baseline = replica.entry(age);
    std::uint64_t irregular = 0;
    for (const ReplicaBlock& block : blocks) {
        irregular |=
            (block.relevant & ~block.covered[baseline]) | (block.may_have ^ block.relevant);
    }
    if (irregular != 0) {
        return false;
    }

    ByteWriter body = out;
    for (const ReplicaBlock& block : blocks) {
        const auto write_related = [&](Audience relation) {
            const std::uint64_t related = block.related_as(relation);
            const RecordKey key{block.block, ring.detail_for(block.block, relation), age};
            const std::uint64_t slots =
                related == 0 ? 0 : related & ring.changed_since(key.block, key.detail, age);
            if (slots != 0) {
                write_group(ring, key, slots, body);
            }
        };
        write_related(Audience::owner);
        write_related(Audience::team);
        write_related(Audience::everyone);
    }
    if (!body.ok() || body.size() > budget) {
        return false;
    }
    out = body;
    const std::size_t newest = replica.entry(0);
    for (ReplicaBlock& block : blocks) {
        block.covered[newest] = block.relevant;
        block.urgent = 0;
    }
    return true;
}

void SnapshotWriter::write_group(const SnapshotRing& ring, const RecordKey& key,
                                 std::uint64_t slots, ByteWriter& out) {
    key.header().write(out);
    write_slot_mask(out, slots);
    if (is_private(key.detail)) {
        encode_private_records(ring, key, slots, out);
    } else {
        cache_.get(ring, key).copy(slots, out);
    }
}

TACTUS_NOINLINE TACTUS_HOT int SnapshotWriter::write_by_priority(const SnapshotRing& ring,
                                                                 Replica& replica, Weight weight,
                                                                 ByteWriter& out,
                                                                 std::size_t budget) {
    const std::size_t reserve = replica.checksum_cursor() ? checksum_reserve : 0;
    Job job{ring, replica, out, out.size() + out.room() - std::min(reserve, out.room())};
    groups_.clear();
    for (ReplicaBlock& block : replica.blocks()) {
        if (block.owned != 0) {
            plan(job, block, Audience::owner);
        }
    }
    for (ReplicaBlock& block : replica.blocks()) {
        write_removals(job, block);
        plan(job, block, Audience::team);
        plan(job, block, Audience::everyone);
    }
    // Looked up together, so that in a large world their cache misses overlap.
    for (const Group& group : std::span(groups_).subspan(std::min(groups_.size(), few_groups))) {
        const EncodedRecords& records = cache_.get(ring, group.key);
        prefetch(records.bytes);
        prefetch(records.bytes + records.starts[std::countr_zero(group.wanted)]);
    }
    if (!write_shared(job, &Group::wanted, std::min(job.limit, budget))) {
        choose(job, weight, budget);
        write_shared(job, &Group::chosen, job.limit);
    }
    if (replica.checksum_cursor()) {
        write_checksums(job);
    }
    return job.withheld;
}

void SnapshotWriter::write_removals(Job& job, ReplicaBlock& block) {
    const std::uint64_t gone = block.may_have & ~block.relevant;
    if (gone == 0) {
        return;
    }
    for (const Absence absence : {Absence::destroyed, Absence::out_of_view}) {
        const std::uint64_t slots =
            gone & (absence == Absence::destroyed ? ~block.left_view : block.left_view);
        if (slots != 0 && try_absence(job.out, job.limit, block.block, absence, slots)) {
            block.covered[job.replica.entry(0)] |= slots;
        }
    }
}

void SnapshotWriter::plan(Job& job, ReplicaBlock& block, Audience relation) {
    if (block.related_as(relation) == 0 ||
        (job.ring.map().game().has_large_kinds && is_large(job.ring, block.block, relation))) {
        return;
    }
    each_change(
        job.ring, job.replica, block, relation,
        [&](const RecordKey& key, std::uint64_t slots) { add_group(job, {&block, key, slots}); });
}

void SnapshotWriter::add_group(Job& job, const Group& group) {
    if (group.wanted == 0) {
        return;
    }
    if (!is_private(group.key.detail)) {
        groups_.push_back(group);
    } else if (!write_private(job, group, group.wanted)) {
        for (const int index : SetBits{group.wanted}) {
            job.withheld += write_private(job, group, bit_at(index)) ? 0 : 1;
        }
    }
}

bool SnapshotWriter::write_private(Job& job, const Group& group, std::uint64_t slots) {
    const bool fitted = try_group(
        job.out, job.limit, group.key.header(), slots,
        [&](ByteWriter& out) { encode_private_records(job.ring, group.key, slots, out); });
    if (fitted) {
        mark_sent(job, group, slots);
    }
    return fitted;
}

bool SnapshotWriter::write_shared(Job& job, std::uint64_t Group::* slots, std::size_t limit) {
    ByteWriter all = job.out;
    for (const Group& group : groups_) {
        const auto copy = [&](ByteWriter& out) {
            cache_.get(job.ring, group.key).copy(group.*slots, out);
        };
        if (group.*slots != 0 && !try_group(all, limit, group.key.header(), group.*slots, copy)) {
            return false;
        }
    }
    job.out = all;
    for (const Group& group : groups_) {
        mark_sent(job, group, group.*slots);
    }
    return true;
}

void SnapshotWriter::mark_sent(Job& job, const Group& group, std::uint64_t slots) {
    group.block->covered[job.replica.entry(0)] |= slots;
    group.block->may_have |= slots;
}

TACTUS_NOINLINE void SnapshotWriter::choose(Job& job, Weight weight, std::size_t budget) {
    candidates_.clear();
    for (std::uint32_t number = 0; number < groups_.size(); ++number) {
        const Group& group = groups_[number];
        const EncodedRecords& records = cache_.get(job.ring, group.key);
        // What the client predicts goes first: it cannot reconcile against a state that is old.
        const std::uint64_t first = is_exact(group.key.detail) ? group.wanted : group.block->urgent;
        for (const int index : SetBits{group.wanted}) {
            std::uint16_t& priority =
                job.replica.priority(job.ring.map(), group.key.block * block_slots + index);
            const int gain = (first & bit_at(index)) != 0
                                 ? UINT16_MAX
                                 : weight(group.key.block * block_slots + index);
            priority = static_cast<std::uint16_t>(std::min<int>(priority + gain, UINT16_MAX));
            candidates_.push_back({number, priority,
                                   static_cast<std::uint16_t>(records.size_of(index)),
                                   static_cast<std::uint8_t>(index),
                                   static_cast<std::uint8_t>(records.size_of_orders()),
                                   (first & bit_at(index)) != 0});
        }
    }
    // A heap, since a packet takes a few hundred of what may be thousands.
    const auto less_urgent = [](const Candidate& a, const Candidate& b) {
        return std::tie(a.is_essential, a.priority, b.group, b.index) <
               std::tie(b.is_essential, b.priority, a.group, a.index);
    };
    std::ranges::make_heap(candidates_, less_urgent);
    std::size_t size = job.out.size();
    bool has_another = false;
    while (!candidates_.empty()) {
        const Candidate next = candidates_.front();
        Group& group = groups_[next.group];
        // A mask takes a byte for its form, and at most one for each of its first eight slots.
        const std::size_t opening = group.chosen == 0 ? 4 + next.order_bytes : 0;
        const std::size_t cost = opening + (std::popcount(group.chosen) < 8 ? 1 : 0) + next.bytes;
        if (size + cost <= (has_another ? std::min(job.limit, budget) : job.limit)) {
            has_another = has_another || !next.is_essential;
            size += cost;
            group.chosen |= bit_at(next.index);
            job.replica.priority(job.ring.map(), group.key.block * block_slots + next.index) = 0;
        } else if (job.out.size() + cost > job.limit) {
            // This record would not fit even by itself, so it must not block all the others.
            ++job.withheld;
        } else {
            break;
        }
        std::ranges::pop_heap(candidates_, less_urgent);
        candidates_.pop_back();
    }
    job.withheld += static_cast<int>(candidates_.size());
}

TACTUS_NOINLINE void SnapshotWriter::write_checksums(Job& job) {
    const std::span<ReplicaBlock> blocks = job.replica.blocks();
    std::optional<int>& cursor = job.replica.checksum_cursor();
    auto block = std::ranges::lower_bound(blocks, *cursor, {}, &ReplicaBlock::block);
    if (block == blocks.end()) {
        cursor.reset();
        return;
    }
    if (job.out.room() < checksum_reserve) {
        return;
    }
    const int first = block->block;
    const std::size_t limit = job.out.size() + job.out.room() - checksum_bytes;
    std::array<std::uint16_t, checksums_per_snapshot> sums{};
    int count = 0;
    for (; block != blocks.end() && block->block < first + checksums_per_snapshot; ++block) {
        const std::uint64_t current = block->covered[job.replica.entry(0)];
        const std::uint64_t withheld = (block->relevant | block->may_have) & ~current;
        if (withheld != 0 &&
            !try_absence(job.out, limit, block->block, Absence::withheld, withheld)) {
            break;
        }
        count = block->block - first + 1;
        for (const Audience relation : {Audience::everyone, Audience::team, Audience::owner}) {
            if (const std::uint64_t slots = current & block->related_as(relation); slots != 0) {
                const Detail detail = job.ring.detail_for(block->block, relation);
                sums[count - 1] += cache_.checksum(job.ring, block->block, detail, slots);
            }
        }
    }
    GroupHeader{first, GroupHeader::checksums, count}.write(job.out);
    for (int index = 0; index < count; ++index) {
        job.out.u16(sums[index]);
    }
    cursor = block == blocks.end() ? std::nullopt : std::optional(block->block);
}

}  // namespace tactus::detail
