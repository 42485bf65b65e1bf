#include <tactus/sim/replication/snapshot/checksum.hpp>

namespace tactus::detail {

std::uint16_t ChecksumRow::hash(Step step) const {
    const Bytes bytes{reinterpret_cast<const std::uint8_t*>(codes),
                      projection->columns.size() * sizeof(Code)};
    const auto salt = static_cast<std::uint64_t>(step.number) * block_slots + index;
    return static_cast<std::uint16_t>(hash_bytes(bytes, salt));
}

void DesyncReport::add(const Kind& kind, const ChecksumRow& row) {
    checked |= bit_at(row.index);
    entity_hashes[row.index] = row.hash(step);
    const Code* code = row.codes;
    for (const Column& column : row.projection->columns) {
        Hasher hasher;
        hasher.add(column.leaf() * block_slots + row.index);
        hasher.add(*code++);
        const std::size_t field = kind.layout().leaves[column.leaf()].field;
        field_hashes[field % field_hash_count] += static_cast<std::uint16_t>(hasher.value());
    }
}

void DesyncReport::write(ByteWriter& out) const {
    out.u24(step.number);
    out.u16(block);
    out.u64(checked);
    out.u64(withheld);
    for (const int index : SetBits{checked}) {
        out.u16(entity_hashes[index]);
    }
    for (const std::uint16_t hash : field_hashes) {
        out.u16(hash);
    }
}

std::optional<DesyncReport> DesyncReport::read(Bytes bytes, const Map& map, Step nearby) {
    ByteReader in(bytes);
    DesyncReport report{
        .step = {static_cast<std::int64_t>(expand_low_bits(in.u24(), 24, nearby.number))},
        .block = in.u16(),
        .checked = in.u64(),
        .withheld = in.u64()};
    for (const int index : SetBits{report.checked}) {
        report.entity_hashes[index] = in.u16();
    }
    for (std::uint16_t& hash : report.field_hashes) {
        hash = in.u16();
    }
    if (!in.finished() || report.block >= map.blocks() ||
        (report.checked & ~map.usable_slots(report.block)) != 0) {
        return {};
    }
    return report;
}

}  // namespace tactus::detail
