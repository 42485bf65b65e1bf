#include <tactus/sim/schema/edit.hpp>
#include <tactus/sim/world/game_type.hpp>

namespace tactus::detail {
namespace {

bool has_proposals(const Kind& kind) {
    return std::ranges::count(kind.layout().leaves, Conflict::server_decides,
                              &LeafField::conflict) > 0;
}

}  // namespace

std::vector<std::string> GameType::warnings() const {
    std::vector<std::string> found;
    const bool has_settle = std::ranges::count(hooks, "settle") > 0;
    if (can_see != nullptr &&
        std::ranges::none_of(kinds, [](const Kind& kind) { return kind.declaration().filtered; })) {
        found.emplace_back("can_see() never runs, because no kind is declared `filtered`");
    }
    if (may_edit != nullptr &&
        std::ranges::all_of(edit_commands, [](int edit) { return edit < 0; })) {
        found.emplace_back("may_edit() never runs, because no field is writable()");
    }
    if (has_settle && std::ranges::none_of(kinds, has_proposals)) {
        found.emplace_back(
            "settle() never runs, because no field is writable(Conflict::server_decides)");
    }
    for (const Kind& kind : kinds) {
        if (!has_settle && has_proposals(kind)) {
            found.push_back(
                "edits of " + kind.layout().name +
                "'s server_decides fields have no effect, because the game has no settle()");
        }
    }
    return found;
}

void GameType::declare_edits() {
    for (const Kind& kind : kinds) {
        std::optional<MessageType> edit = edit_type_of(kind);
        if ((edit && may_edit == nullptr) || (kind.declaration().filtered && can_see == nullptr)) {
            bad_declaration(
                kind.layout().name,
                "a writable field needs the game's may_edit(), and a filtered kind its can_see()");
        }
        if (has_proposals(kind) && std::ranges::count(hooks, "settle") > 0 &&
            !settled_kinds[edit_commands.size()]) {
            bad_declaration(
                kind.layout().name,
                "it has a server_decides field, and the game's settle() does not take it. "
                "Add `static void settle(const Referee<Game>&, Seat, Entity<T>, const T& "
                "proposed)` for it");
        }
        edit_commands.push_back(edit ? static_cast<int>(commands.size()) : -1);
        if (edit) {
            commands.push_back(std::move(*edit));
        }
    }
}

void GameType::seal() {
    Hasher hasher;
    hasher.add(name);
    hasher.add(version);
    input.layout().add_to(hasher);
    rules.layout().add_to(hasher);
    luggage.layout().add_to(hasher);
    outcome.layout().add_to(hasher);
    for (const Kind& kind : kinds) {
        kind.layout().add_to(hasher);
        hasher.add(kind.declaration().per_seat);
        hasher.add(static_cast<int>(kind.declaration().predicted));
        if (kind.blocks()) {
            hasher.add(kind.declaration().carries ? 2 : 1);
        }
        has_attachments = has_attachments || kind.can_attach();
        has_large_kinds = has_large_kinds || kind.longest_large_record() > 0;
        has_blockers = has_blockers || kind.blocks();
    }
    for (const auto* types : {&events, &commands, &outbox, &instructions}) {
        hasher.add(types->size());
        for (const MessageType& type : *types) {
            type.layout().add_to(hasher);
        }
    }
    build_id = hasher.value();
}

std::size_t largest_struct(std::span<const MessageType> types) {
    std::size_t largest = 1;
    for (const MessageType& type : types) {
        largest = std::max(largest, type.layout().size());
    }
    return (largest + 7) / 8 * 8;
}

std::size_t longest_of(std::span<const MessageType> types) {
    std::size_t longest = 0;
    for (const MessageType& type : types) {
        longest = std::max(longest, type.max_bytes());
    }
    return longest;
}

void encode_message(std::span<const MessageType> types, int type, const void* object,
                    ByteWriter& out) {
    out.varint(static_cast<std::uint32_t>(type));
    types[type].encode(object, out);
}

std::optional<int> decode_message(std::span<const MessageType> types, Bytes bytes, void* object) {
    ByteReader in(bytes);
    const std::uint32_t type = in.varint();
    if (!in.ok() || type >= types.size()) {
        return {};
    }
    types[type].decode(in, object);
    return in.finished() ? std::optional(static_cast<int>(type)) : std::nullopt;
}

}  // namespace tactus::detail
