#include <tactus/sim/schema/message_type.hpp>

namespace tactus {

MessageType::MessageType(Layout layout, Precision precision, std::size_t limit_bytes)
    : layout_(std::move(layout)) {
    std::size_t bits = 0;
    for (const Lane& lane : layout_.lanes) {
        const int index = static_cast<int>(columns_.size());
        bits += columns_.emplace_back(lane, index, precision).code_bits();
        if (lane.audience != Audience::everyone && lane.conflict == Conflict::read_only) {
            bad_declaration(layout_.name, "'" + lane.path +
                                              "' has an audience, which only an entity's fields "
                                              "can; all of this struct is sent");
        }
        has_lists_ = has_lists_ || lane.list_position >= 0;
        if (lane.meaning == Meaning::entity) {
            entity_offsets_.push_back(lane.offset);
        }
        if (lane.press) {
            presses_.emplace_back(lane, index, Precision::exact);
        }
    }
    max_bytes_ = (bits + 7) / 8;
    if (max_bytes_ > limit_bytes) {
        bad_declaration(layout_.name, "it may take " + std::to_string(max_bytes_) +
                                          " bytes on the wire, and the limit is " +
                                          std::to_string(limit_bytes) + "; narrow its ranges");
    }
}

bool MessageType::is_past_list_end(const Column& column, const std::uint8_t* object) const {
    if (!has_lists_) {
        return false;
    }
    const Lane& lane = layout_.lanes[column.lane()];
    return lane.list_position >= 0 &&
           lane.list_position >= load<std::uint16_t>(object + lane.list_size_offset);
}

void MessageType::encode(const void* object, ByteWriter& out) const {
    const auto* bytes = static_cast<const std::uint8_t*>(object);
    BitWriter bits(out);
    for (const Column& column : columns_) {
        if (!is_past_list_end(column, bytes)) {
            const std::int64_t above_lowest =
                std::int64_t{column.read(bytes)} - column.lowest_code();
            bits.bits(static_cast<std::uint32_t>(above_lowest), column.code_bits());
        }
    }
    bits.align();
}

void MessageType::decode(ByteReader& in, void* object) const {
    auto* bytes = static_cast<std::uint8_t*>(object);
    std::memcpy(bytes, layout_.defaults.data(), layout_.size());
    BitReader bits(in);
    for (const Column& column : columns_) {
        if (is_past_list_end(column, bytes)) {
            continue;
        }
        const auto code =
            static_cast<Code>(std::int64_t{bits.bits(column.code_bits())} + column.lowest_code());
        if (!column.accepts(code)) {
            in.fail();
            return;
        }
        column.write(bytes, code);
    }
    bits.align();
}

void MessageType::release_presses(void* object) const {
    for (const Column& press : presses_) {
        press.write(static_cast<std::uint8_t*>(object), press.read(layout_.defaults.data()));
    }
}

bool MessageType::merge_presses(const void* from, void* into) const {
    bool any = false;
    for (const Column& press : presses_) {
        const Code code = press.read(static_cast<const std::uint8_t*>(from));
        if (code != press.read(layout_.defaults.data())) {
            press.write(static_cast<std::uint8_t*>(into), code);
            any = true;
        }
    }
    return any;
}

bool MessageType::has_press(const void* object) const {
    return std::ranges::any_of(presses_, [&](const Column& press) {
        return press.read(static_cast<const std::uint8_t*>(object)) !=
               press.read(layout_.defaults.data());
    });
}

}  // namespace tactus
