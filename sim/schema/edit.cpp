#include <tactus/core/limits.hpp>
#include <tactus/sim/schema/edit.hpp>
#include <tactus/sim/schema/fields.hpp>

namespace tactus::detail {
namespace {

std::uint32_t bit_of_field(const Lane& lane) {
    return 1U << (lane.field - header_columns);
}

}  // namespace

std::optional<MessageType> edit_type_of(const Kind& kind) {
    Layout layout{.name = "edit " + kind.layout().name, .defaults = kind.layout().defaults};
    store(layout.defaults.data(), EditHeader{});
    Fields<EditHeader> header(layout);
    header.add("(target)", &EditHeader::target);
    header.add("(changed)", &EditHeader::changed);
    const std::size_t header_lanes = layout.lanes.size();
    for (const Lane& lane : kind.layout().lanes) {
        if (lane.conflict == Conflict::read_only) {
            continue;
        }
        if (lane.field - header_columns >= 32 || lane.audience == Audience::server) {
            bad_declaration(kind.layout().name, "'" + lane.path +
                                                    "' is writable, so clients must be sent it, "
                                                    "and it must be among the first 32 fields");
        }
        layout.lanes.push_back(lane);
    }
    if (layout.lanes.size() == header_lanes) {
        return {};
    }
    return MessageType(std::move(layout), Precision::declared, max_message_bytes);
}

std::uint32_t changed_fields(const Kind& kind, const std::uint8_t* before,
                             const std::uint8_t* after) {
    std::uint32_t changed = 0;
    for (const Lane& lane : kind.layout().lanes) {
        if (lane.conflict != Conflict::read_only && lane.get(before) != lane.get(after)) {
            changed |= bit_of_field(lane);
        }
    }
    return changed;
}

bool apply_edit(const Kind& kind, Conflict conflict, const std::uint8_t* edit,
                std::uint8_t* stored) {
    const std::uint32_t changed = load<EditHeader>(edit).changed;
    const auto is_changed = [&](const Lane& lane) {
        return lane.conflict == conflict && (changed & bit_of_field(lane)) != 0;
    };
    if (std::ranges::none_of(kind.layout().lanes, is_changed)) {
        return false;
    }
    for (const Lane& lane : kind.layout().lanes) {
        if (is_changed(lane) ||
            (lane.conflict == conflict && conflict == Conflict::last_write_wins)) {
            store_scalar(lane.scalar, stored + lane.offset,
                         load_scalar(lane.scalar, edit + lane.offset));
        }
    }
    return true;
}

}  // namespace tactus::detail
