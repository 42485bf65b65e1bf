#include <tactus/core/cpu_features.hpp>
#include <tactus/core/prefetch.hpp>
#include <tactus/sim/replication/snapshot/checksum.hpp>
#include <tactus/sim/replication/snapshot/record_cache.hpp>

namespace tactus::detail {
namespace {

// When either runs out the cache starts again, which costs time and nothing else.
constexpr std::size_t max_entries = 8192;
constexpr std::size_t arena_bytes = 4 << 20;

constexpr std::size_t max_block_bytes =
    RiceOrders::capacity + block_slots * max_record_bytes + RecordBits::slack_bytes;
static_assert(max_block_bytes <= UINT16_MAX, "a record's start has 16 bits");

const Projection& projection_of(const SnapshotRing& ring, const RecordKey& key) {
    return ring.map().pool_of_block(key.block).kind->projection(key.detail);
}

SnapshotRing::Rows baselines_of(const SnapshotRing& ring, const RecordKey& key) {
    if (key.age == 0) {
        return {projection_of(ring, key).defaults.data(), 0};
    }
    return ring.rows(key.block, key.detail, key.age);
}

}  // namespace

void EncodedRecords::copy(std::uint64_t chosen, ByteWriter& out) const {
    out.bytes({bytes, size_of_orders()});
    const std::uint64_t passed_over = slots & ~chosen;
    while (chosen != 0) {
        const int first = std::countr_zero(chosen);
        const int end = std::countr_zero(passed_over & ~low_mask(first));
        out.bytes({bytes + starts[first], bytes + starts[end]});
        chosen &= ~low_mask(end);
    }
}

RecordCache::RecordCache()
    : entry_by_key_(index_of({.block = max_slots / block_slots})),
      bytes_(std::make_unique_for_overwrite<std::uint8_t[]>(arena_bytes)),

      hashes_(max_slots / block_slots * detail_count) {
    entries_.reserve(max_entries);
}

void RecordCache::begin_tick() {
    clear();
    ++tick_;
}

void RecordCache::clear() {
    for (const Entry& entry : entries_) {
        entry_by_key_[entry.index] = 0;
    }
    entries_.clear();
    bytes_used_ = 0;
}

TACTUS_NOINLINE TACTUS_HOT const EncodedRecords& RecordCache::encode(const SnapshotRing& ring,
                                                                     const RecordKey& key) {
    if (entries_.size() == max_entries || bytes_used_ + max_block_bytes > arena_bytes) {
        clear();
    }
    EncodedRecords& records = entries_.emplace_back(index_of(key)).records;
    entry_by_key_[index_of(key)] = static_cast<std::uint16_t>(entries_.size());

    records.slots = ring.alive(key.block);
    std::uint64_t unsteady = records.slots;
    if (key.age > 0) {
        records.slots &= ring.changed_since(key.block, key.detail, key.age);
        records.slots &= ~ring.born_since(key.block, key.age);
        unsteady = ring.unsteady_since(key.block, key.detail, key.age);
    }
    const Projection& projection = projection_of(ring, key);
    const SnapshotRing::Rows rows = ring.rows(key.block, key.detail);
    const SnapshotRing::Rows baselines = baselines_of(ring, key);
    // The baselines have left the CPU's cache since they were captured.
    if (2 * std::popcount(records.slots) > block_slots) {
        prefetch(baselines[0], std::bit_width(records.slots) * baselines.width * sizeof(Code));
    } else {
        for (const int slot : SetBits{records.slots}) {
            prefetch(baselines[slot], baselines.width * sizeof(Code));
        }
    }

    std::uint64_t teleported = 0;
    for (const int slot : SetBits{key.age > 0 ? records.slots & unsteady : 0}) {
        teleported |=
            std::uint64_t{rows[slot][teleports_column] != baselines[slot][teleports_column]}
            << slot;
    }
    motion_.find(projection, rows, baselines, records.slots, teleported);

    std::uint8_t* const first = bytes_.get() + bytes_used_;
    ByteWriter head({first, RiceOrders::capacity});
    motion_.orders().write(projection, head);
    std::uint8_t* out = first + head.size();
    records.order_bytes = head.size();
    int nth = 0;
    for (const int slot : SetBits{records.slots}) {
        records.starts[slot] = static_cast<std::uint16_t>(out - first);
        if ((unsteady & bit_at(slot)) == 0) [[likely]] {
            out = motion_.put_alone(nth++, out);
            continue;
        }
        RecordBits bits(out);
        motion_.put(nth++, bits);
        put_steady(projection, rows[slot], baselines[slot], bits);
        out = bits.finish();
    }
    records.bytes = first;
    records.starts.back() = static_cast<std::uint16_t>(out - first);
    bytes_used_ += records.starts.back();
    records_encoded_ += static_cast<std::uint64_t>(std::popcount(records.slots));
    return records;
}

std::uint16_t RecordCache::checksum(const SnapshotRing& ring, int block, Detail detail,
                                    std::uint64_t slots) {
    const Projection& projection = ring.map().pool_of_block(block).kind->projection(detail);
    RowHashes& known = hashes_[block * detail_count + static_cast<int>(detail)];
    if (known.tick != tick_) {
        known = {.tick = tick_};
    }
    const SnapshotRing::Rows rows = ring.rows(block, detail);
    for (const int index : SetBits{slots & ~known.slots}) {
        known.hashes[index] = ChecksumRow{index, &projection, rows[index]}.hash(ring.step());
        known.sum += known.hashes[index];
    }
    known.slots |= slots;

    // Most clients want all of them but their own, or their own alone.
    const std::uint64_t others = known.slots & ~slots;
    const bool subtracts = std::popcount(others) < std::popcount(slots);
    std::uint16_t sum = 0;
    for (const int index : SetBits{subtracts ? others : slots}) {
        sum += known.hashes[index];
    }
    return subtracts ? static_cast<std::uint16_t>(known.sum - sum) : sum;
}

void encode_private_records(const SnapshotRing& ring, const RecordKey& key, std::uint64_t slots,
                            ByteWriter& out) {
    const SnapshotRing::Rows rows = ring.rows(key.block, key.detail);
    const SnapshotRing::Rows baselines = baselines_of(ring, key);
    const Projection& projection = projection_of(ring, key);
    std::array<std::uint8_t, max_record_bytes + RecordBits::slack_bytes> spare;
    // A private detail has no moving columns.
    for (const int slot : SetBits{slots}) {
        const bool surely_fits = out.room() >= spare.size();
        std::uint8_t* const first = surely_fits ? out.rest().data() : spare.data();
        RecordBits bits(first);
        put_steady(projection, rows[slot], baselines[slot], bits);
        const Bytes record{first, bits.finish()};
        surely_fits ? out.skip(record.size()) : out.bytes(record);
    }
}

}  // namespace tactus::detail
