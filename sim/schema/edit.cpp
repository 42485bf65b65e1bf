#include <tactus/core/limits.hpp>
#include <tactus/sim/schema/edit.hpp>
#include <tactus/sim/schema/fields.hpp>

namespace tactus::detail {
namespace {

std::uint32_t bit_of_field(const LeafField& leaf) {
    return 1U << (leaf.field - header_columns);
}

}  // namespace

std::optional<MessageType> edit_type_of(const Kind& kind) {
    Layout layout{.name = "edit " + kind.layout().name, .defaults = kind.layout().defaults};
    store(layout.defaults.data(), EditHeader{});
    Fields<EditHeader> header(layout);
    header.add("(target)", &EditHeader::target);
    header.add("(changed)", &EditHeader::changed);
    const std::size_t header_leaves = layout.leaves.size();
    for (const LeafField& leaf : kind.layout().leaves) {
        if (leaf.conflict == Conflict::read_only) {
            continue;
        }
        if (leaf.field - header_columns >= 32 || leaf.audience == Audience::server) {
            bad_declaration(kind.layout().name, "'" + leaf.path +
                                                    "' is writable, so clients must be sent it, "
                                                    "and it must be among the first 32 fields");
        }
        layout.leaves.push_back(leaf);
    }
    if (layout.leaves.size() == header_leaves) {
        return {};
    }
    return MessageType(std::move(layout), Precision::declared, max_message_bytes);
}

std::uint32_t changed_fields(const Kind& kind, const std::uint8_t* before,
                             const std::uint8_t* after) {
    std::uint32_t changed = 0;
    for (const LeafField& leaf : kind.layout().leaves) {
        if (leaf.conflict != Conflict::read_only && leaf.get(before) != leaf.get(after)) {
            changed |= bit_of_field(leaf);
        }
    }
    return changed;
}

bool apply_edit(const Kind& kind, Conflict conflict, const std::uint8_t* edit,
                std::uint8_t* stored) {
    const std::uint32_t changed = load<EditHeader>(edit).changed;
    const auto is_changed = [&](const LeafField& leaf) {
        return leaf.conflict == conflict && (changed & bit_of_field(leaf)) != 0;
    };
    if (std::ranges::none_of(kind.layout().leaves, is_changed)) {
        return false;
    }
    for (const LeafField& leaf : kind.layout().leaves) {
        if (is_changed(leaf) ||
            (leaf.conflict == conflict && conflict == Conflict::last_write_wins)) {
            store_scalar(leaf.scalar, stored + leaf.offset,
                         load_scalar(leaf.scalar, edit + leaf.offset));
        }
    }
    return true;
}

}  // namespace tactus::detail
