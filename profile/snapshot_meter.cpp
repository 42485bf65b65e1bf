#include <utility>

#include <tactus/profile/snapshot_meter.hpp>
#include <tactus/sim/replication/snapshot/format.hpp>
#include <tactus/sim/replication/snapshot/record.hpp>

namespace tactus::detail {
namespace {

/// Reads the records of one group as `decode_splices` and `decode_record` do, and keeps only their
/// sizes.
class RecordMeter {
public:
    RecordMeter(const Kind& kind, Detail detail, TrafficTallies::OfKind& tallies)
        : layout_(kind.layout()), projection_(kind.projection(detail)), tallies_(tallies) {}

    /// Returns the bits that it charged to fields.
    std::uint64_t read(ByteReader& in, int records) {
        orders_.read(projection_, in);
        for (int record = 0; record < records && in.ok(); ++record) {
            read_splices(in);
            read_record(in);
            ++tallies_.framing.count;
        }
        return charged_;
    }

private:
    void read_splices(ByteReader& in) {
        if (projection_.lists.empty()) {
            return;
        }
        BitReader bits(in);
        while (const std::uint32_t number = bits.gamma()) {
            if (number > projection_.lists.size()) {
                bits.fail();
                break;
            }
            const unsigned place = length_code(bits.with_length()).count;
            const unsigned count = length_code(bits.with_length()).count;
            // The list's size or an element changes too, which counts the record.
            charge_bits(projection_.lists[number - 1].first,
                        gamma_code(number).count + place + count);
        }
        bits.align();
    }

    void read_record(ByteReader& in) {
        BitReader bits(in);
        last_ = nullptr;
        for (std::size_t index = 0; index < projection_.moving.size(); ++index) {
            const std::uint32_t value = bits.rice(static_cast<int>(orders_[index]));
            charge(projection_.moving[index], rice_code(value, orders_[index]).count);
        }
        std::size_t passed = 0;
        while (const std::uint32_t distance = bits.gamma()) {
            if (distance > projection_.steady.size() - passed) {
                bits.fail();
                break;
            }
            passed += distance;
            charge(projection_.steady[passed - 1],
                   gamma_code(distance).count + length_code(bits.with_length()).count);
        }
        bits.align();
    }

    BitTally& charge_bits(std::size_t column, unsigned bits) {
        const int field = layout_.leaves[projection_.columns[column].leaf()].field;
        BitTally& tally = tallies_.fields[field < header_columns ? 0 : field];
        tally.bits += bits;
        charged_ += bits;
        return tally;
    }

    /// A field's columns are next to each other, so it is counted once for each record.
    void charge(std::size_t column, unsigned bits) {
        BitTally& tally = charge_bits(column, bits);
        tally.count += std::exchange(last_, &tally) != &tally ? 1 : 0;
    }

    const Layout& layout_;
    const Projection& projection_;
    TrafficTallies::OfKind& tallies_;
    RiceOrders orders_;
    const BitTally* last_ = nullptr;
    std::uint64_t charged_ = 0;
};

/// Returns how many bytes it charged: none if the group is malformed from its start.
std::size_t meter_group(const Map& map, Bytes bytes, TrafficTallies& tallies) {
    ByteReader in(bytes);
    const auto taken = [&] { return in.ok() ? bytes.size() - in.rest().size() : bytes.size(); };
    const GroupHeader group = GroupHeader::read(in);
    if (group.type == GroupHeader::checksums) {
        in.bytes(sizeof(std::uint16_t) * group.argument);
        tallies.down[Overhead::checksums].add_bytes(taken());
        return taken();
    }
    const std::uint64_t slots = read_slot_mask(in);
    if (!in.ok() || group.block >= map.blocks()) {
        return 0;
    }
    const Kind& kind = *map.pool_of_block(group.block).kind;
    TrafficTallies::OfKind& of_kind = tallies.kinds[&kind - map.game().kinds.data()];
    std::uint64_t in_fields = 0;
    if (group.type != GroupHeader::absences) {
        const auto detail = static_cast<Detail>(group.type);
        if (std::ranges::count(kind.details(), detail) == 0) {
            return 0;
        }
        in_fields = RecordMeter(kind, detail, of_kind).read(in, std::popcount(slots));
    }
    of_kind.framing.bits += 8 * taken() - std::min<std::uint64_t>(in_fields, 8 * taken());
    return taken();
}

}  // namespace

void meter_snapshot(const Map& map, Bytes groups, TrafficTallies& tallies) {
    while (!groups.empty()) {
        const std::size_t taken = meter_group(map, groups, tallies);
        if (taken == 0) {
            tallies.down[Overhead::frame_headers].add_bytes(groups.size());
            return;
        }
        groups = groups.subspan(taken);
    }
}

}  // namespace tactus::detail
