#include <tactus/sim/replication/snapshot/format.hpp>

namespace tactus::detail {
namespace {

enum MaskForm : std::uint8_t { one_slot = 0x00, listed = 0x40, all_but = 0x80, raw_bytes = 0xc0 };

void write_list(ByteWriter& out, MaskForm form, std::uint64_t slots) {
    out.u8(form | static_cast<unsigned>(std::popcount(slots)));
    for (const int index : SetBits{slots}) {
        out.u8(index);
    }
}

}  // namespace

SnapshotHeader SnapshotHeader::read(ByteReader& in, Step nearby) {
    return {.tick = in.u8(),
            .step = {static_cast<std::int64_t>(expand_low_bits(in.u24(), 24, nearby.number))},
            .phase = in.u8() * phase_unit,
            .interval = in.u16() * 1ms};
}

void write_slot_mask(ByteWriter& out, std::uint64_t mask) {
    const int count = std::popcount(mask);
    const int bytes = (static_cast<int>(std::bit_width(mask)) + 7) / 8;
    if (count == 1) {
        out.u8(one_slot | static_cast<unsigned>(std::countr_zero(mask)));
    } else if (count <= bytes) {
        write_list(out, listed, mask);
    } else if (64 - count < bytes) {
        write_list(out, all_but, ~mask);
    } else {
        out.u8(raw_bytes | static_cast<unsigned>(bytes));
        out.bytes(Bytes(std::bit_cast<std::array<std::uint8_t, 8>>(mask)).first(bytes));
    }
}

std::uint64_t read_slot_mask(ByteReader& in) {
    const std::uint8_t first = in.u8();
    const int form = first & 0xc0;
    const int number = first & 0x3f;
    if (form == one_slot) {
        return bit_at(number);
    }
    if (number > 8) {
        in.fail();
        return 0;
    }
    std::uint64_t mask = 0;
    for (int index = 0; index < number; ++index) {
        const std::uint64_t byte = in.u8();
        mask |= form == raw_bytes ? byte << (8 * index) : bit_at(static_cast<int>(byte % 64));
    }
    return form == all_but ? ~mask : mask;
}

}  // namespace tactus::detail
