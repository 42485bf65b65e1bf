// Inputs, events, commands and rules on the wire: each field in just the bits that its range needs.
#pragma once

#include <tactus/sim/schema/word_decoder.hpp>

namespace tactus::detail {

class MessageType {
public:
    /// Stops the program if the encoded struct could be longer than `limit_bytes`.
    MessageType(Layout layout, Precision precision, std::size_t limit_bytes);

    const Layout& layout() const { return layout_; }

    /// The longest encoding. Lists and texts that are not full make it shorter.
    std::size_t max_bytes() const { return max_bytes_; }

    /// Values are clamped to their ranges.
    void encode(const void* object, ByteWriter& out) const;

    /// Overwrites all of `object`. Fails the reader if a value is outside its range.
    void decode(ByteReader& in, void* object) const;

    /// The same for an encoding of `max_bytes`, into an object that has been decoded into before or
    /// holds the defaults. False if a value is outside its range.
    bool decode_over(Bytes encoded, void* object) const {
        if (word_decoder_) [[likely]] {
            return word_decoder_->decode(little_endian(encoded),
                                         static_cast<std::uint8_t*>(object));
        }
        ByteReader in(encoded);
        decode(in, object);
        return in.ok();
    }

    /// Sets the fields declared as presses to their defaults.
    void release_presses(void* object) const;

    /// Copies each press that is down in `from`. True if there was one.
    bool merge_presses(const void* from, void* into) const;

    bool has_press(const void* object) const {
        int differences = 0;
        for (const PressByte& byte : press_bytes_) {
            differences |= static_cast<const std::uint8_t*>(object)[byte.offset] ^ byte.at_rest;
        }
        return differences != 0;
    }

    /// Where the struct's EntityId fields are.
    std::span<const std::uint32_t> entity_offsets() const { return entity_offsets_; }

    std::optional<std::uint32_t> position_offset() const { return position_offset_; }

private:
    struct PressByte {
        std::uint32_t offset;
        std::uint8_t at_rest;
    };

    bool is_past_list_end(const Column& column, const std::uint8_t* object) const;

    Layout layout_;
    std::optional<std::uint32_t> position_offset_ = layout_.position_offset();
    std::vector<Column> columns_;
    std::vector<Column> presses_;
    std::vector<PressByte> press_bytes_;
    std::vector<std::uint32_t> entity_offsets_;
    std::size_t max_bytes_ = 0;
    bool has_lists_ = false;
    std::optional<WordDecoder> word_decoder_;
};

}  // namespace tactus::detail
