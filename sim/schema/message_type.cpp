#include <tactus/sim/schema/message_type.hpp>

namespace tactus::detail {

MessageType::MessageType(Layout layout, Precision precision, std::size_t limit_bytes)
    : layout_(std::move(layout)) {
    if (layout_.has_float_position() &&
        !std::ranges::any_of(layout_.leaves, [](const LeafField& leaf) {
            return leaf.conflict != Conflict::read_only;
        })) {
        bad_declaration(layout_.name, "only an entity can be located by floats; use a Vec3");
    }
    std::size_t bits = 0;
    for (const LeafField& leaf : layout_.leaves) {
        const int index = static_cast<int>(columns_.size());
        bits += columns_.emplace_back(leaf, index, precision).code_bits();
        if (leaf.audience != Audience::everyone && leaf.conflict == Conflict::read_only) {
            bad_declaration(layout_.name, "'" + leaf.path +
                                              "' has an audience, which only an entity's fields "
                                              "can; all of this struct is sent");
        }
        has_lists_ = has_lists_ || leaf.list_position >= 0;
        if (leaf.value_type == ValueType::entity) {
            entity_offsets_.push_back(leaf.offset);
        }
        if (leaf.press) {
            presses_.emplace_back(leaf, index, Precision::exact);
            for (std::uint32_t at = leaf.offset; at < leaf.offset + bytes_in(leaf.scalar); ++at) {
                press_bytes_.push_back({at, layout_.defaults[at]});
            }
        }
    }
    max_bytes_ = (bits + 7) / 8;
    if (bits <= WordDecoder::most_bits && !has_lists_ &&
        std::ranges::count(layout_.leaves, Scalar::f32, &LeafField::scalar) == 0) {
        word_decoder_.emplace();
        for (const Column& column : columns_) {
            word_decoder_->add(column, layout_.leaves[column.leaf()]);
        }
    }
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
    const LeafField& leaf = layout_.leaves[column.leaf()];
    return leaf.list_position >= 0 &&
           leaf.list_position >= load<std::uint16_t>(object + leaf.list_size_offset);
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
    if (word_decoder_) {
        if (!word_decoder_->decode(little_endian(in.bytes(max_bytes_)), bytes)) {
            in.fail();
        }
        return;
    }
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

}  // namespace tactus::detail
