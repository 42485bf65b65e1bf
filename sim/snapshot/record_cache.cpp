#include <tactus/core/assert.hpp>
#include <tactus/core/prefetch.hpp>
#include <tactus/sim/snapshot/record_cache.hpp>

namespace tactus {
namespace {

// When either runs out the cache starts again, which costs time and nothing else.
constexpr std::size_t max_entries = 8192;
constexpr std::size_t arena_bytes = 4 << 20;

constexpr std::size_t max_block_bytes = RiceOrders::capacity + block_slots * max_record_bytes;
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
      bytes_(std::make_unique_for_overwrite<std::uint8_t[]>(arena_bytes)) {
    entries_.reserve(max_entries);
}

std::size_t RecordCache::index_of(const RecordKey& key) {
    return (key.block * detail_count + static_cast<int>(key.detail)) * baseline_ticks + key.age;
}

void RecordCache::clear() {
    for (const Entry& entry : entries_) {
        entry_by_key_[entry.index] = 0;
    }
    entries_.clear();
    bytes_used_ = 0;
}

const EncodedRecords& RecordCache::get(const SnapshotRing& ring, const RecordKey& key) {
    const std::size_t index = index_of(key);
    if (const std::size_t found = entry_by_key_[index]; found != 0) [[likely]] {
        return entries_[found - 1].records;
    }
    if (entries_.size() == max_entries || bytes_used_ + max_block_bytes > arena_bytes) {
        clear();
    }
    EncodedRecords& records = entries_.emplace_back(Entry{index, {}}).records;
    entry_by_key_[index] = static_cast<std::uint16_t>(entries_.size());

    records.slots = ring.alive(key.block);
    if (key.age > 0) {
        records.slots &= ring.changed_since(key.block, key.detail, key.age);
        records.slots &= ~ring.born_since(key.block, key.age);
    }
    const Projection& projection = projection_of(ring, key);
    const SnapshotRing::Rows rows = ring.rows(key.block, key.detail);
    const SnapshotRing::Rows baselines = baselines_of(ring, key);

    // In a large world these have left the cache since they were captured.
    prefetch(rows[0], rows.width * sizeof(Code) * std::bit_width(records.slots));
    prefetch(baselines[0], baselines.width * sizeof(Code) * std::bit_width(records.slots));

    RiceOrders orders;
    for (std::size_t moving = 0; moving < projection.moving.size(); ++moving) {
        const std::size_t column = projection.moving[moving];
        std::uint64_t sum = 0;
        for (const int slot : SetBits{records.slots}) {
            // A teleport goes by the escape code. It must not lengthen everyone else's.
            if (key.age == 0 || rows[slot][teleports_column] == baselines[slot][teleports_column]) {
                sum += zigzag(projection.columns[column].difference(rows[slot][column],
                                                                    baselines[slot][column]));
            }
        }
        orders.fit(moving, sum, std::popcount(records.slots));
    }

    records.bytes = bytes_.get() + bytes_used_;
    ByteWriter out({bytes_.get() + bytes_used_, max_block_bytes});
    orders.write(projection, out);
    for (int slot = 0; slot < block_slots; ++slot) {
        records.starts[slot] = static_cast<std::uint16_t>(out.size());
        if ((records.slots & bit_at(slot)) != 0) {
            encode_record(projection, orders, rows[slot], baselines[slot], out);
        }
    }
    require(out.ok(), "records are no longer than their kind's bound");
    records.starts.back() = static_cast<std::uint16_t>(out.size());
    bytes_used_ += out.size();
    records_encoded_ += static_cast<std::uint64_t>(std::popcount(records.slots));
    return records;
}

void encode_private_records(const SnapshotRing& ring, const RecordKey& key, std::uint64_t slots,
                            ByteWriter& out) {
    const SnapshotRing::Rows rows = ring.rows(key.block, key.detail);
    const SnapshotRing::Rows baselines = baselines_of(ring, key);
    static const RiceOrders unused{};  // A private detail has no moving columns.
    for (const int slot : SetBits{slots}) {
        encode_record(projection_of(ring, key), unused, rows[slot], baselines[slot], out);
    }
}

}  // namespace tactus
