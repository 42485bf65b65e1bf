#include <tactus/sim/replication/snapshot/large_records.hpp>
#include <tactus/sim/replication/snapshot/splices.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t large_record_entries = 1024;
constexpr std::size_t large_arena_bytes = 1 << 20;

}  // namespace

LargeRecords::LargeRecords()
    : entries_(large_record_entries),
      bytes_(std::make_unique_for_overwrite<std::uint8_t[]>(large_arena_bytes)),
      baseline_(std::make_unique_for_overwrite<Code[]>(max_entity_bytes)) {}

Bytes LargeRecords::get(const SnapshotRing& ring, const RecordKey& key, int index) {
    const int slot = key.block * block_slots + index;
    const auto whole_key = static_cast<std::uint32_t>(
        (slot * detail_count + static_cast<int>(key.detail)) * baseline_ticks + key.age);
    Entry& entry = entries_[mix(whole_key) % entries_.size()];
    if (entry.run == run_ && entry.key == whole_key) {
        return entry.record;
    }
    if (bytes_used_ + max_large_record_bytes + RecordBits::slack_bytes > large_arena_bytes) {
        clear();
    }

    const Projection& projection = ring.map().pool_of_block(key.block).kind->projection(key.detail);
    const Code* const row = ring.rows(key.block, key.detail)[index];
    std::copy_n(key.age == 0 ? projection.defaults.data()
                             : ring.rows(key.block, key.detail, key.age)[index],
                projection.columns.size(), baseline_.get());
    std::uint8_t* const first = bytes_.get() + bytes_used_;
    RecordBits bits(put_splices(projection, row, baseline_.get(), first));
    put_steady(projection, row, baseline_.get(), bits);
    entry = {run_, whole_key, {first, bits.finish()}};
    bytes_used_ += entry.record.size();
    return entry.record;
}

}  // namespace tactus::detail
