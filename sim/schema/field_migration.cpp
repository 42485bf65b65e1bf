#include <tactus/sim/schema/field_migration.hpp>
#include <tactus/sim/schema/number.hpp>

namespace tactus::detail {
namespace {

bool can_become(const FieldType& from, const FieldType& to) {
    return from.sort == to.sort || (from.is_number() && to.is_number()) ||
           (from.sort == FieldType::Sort::array && to.sort == FieldType::Sort::list);
}

std::string range_text(const FieldType& type) {
    return Number::of(type.min).to_text() + " to " + Number::of(type.max).to_text();
}

bool declares_a_range(const FieldType& type) {
    return takes_a_range(type.sort) && std::pair(type.min, type.max) != full_range(type.sort);
}

std::vector<const FieldType*> members_of(const FieldType& record) {
    std::vector<const FieldType*> members;
    members.reserve(record.parts.size());
    for (const FieldType& member : record.parts) {
        members.push_back(&member);
    }
    return members;
}

}  // namespace

std::vector<std::optional<std::size_t>> pair_by_name(std::span<const FieldType* const> old_types,
                                                     std::span<const FieldType* const> new_types) {
    std::vector<std::optional<std::size_t>> sources(new_types.size());
    std::vector<bool> is_taken(old_types.size());
    const auto find = [&](const std::string& name) -> std::optional<std::size_t> {
        for (std::size_t index = 0; index < old_types.size(); ++index) {
            if (!is_taken[index] && old_types[index]->name == name) {
                return index;
            }
        }
        return {};
    };
    const auto take = [&](std::size_t index, const std::string& name) {
        if (sources[index]) {
            return false;
        }
        sources[index] = find(name);
        if (sources[index]) {
            is_taken[*sources[index]] = true;
        }
        return sources[index].has_value();
    };
    // One rename can set off another: b becomes c, and so a becomes b.
    for (bool has_renamed = true; std::exchange(has_renamed, false);) {
        for (std::size_t index = 0; index < new_types.size(); ++index) {
            for (const std::string& former : new_types[index]->former_names) {
                has_renamed |= !find(new_types[index]->name) && take(index, former);
            }
        }
    }
    for (std::size_t index = 0; index < new_types.size(); ++index) {
        take(index, new_types[index]->name);
    }
    return sources;
}

bool is_reordered(std::span<const std::optional<std::size_t>> sources) {
    std::size_t last = 0;
    return std::ranges::any_of(sources, [&](std::optional<std::size_t> source) {
        return source && *source < std::exchange(last, *source);
    });
}

FieldMigration::FieldMigration(const SavedLayout& from, const SavedLayout& to,
                               const std::string& name, MigrationReport& report, Seat first_removed)
    : from_(from),
      to_(to),
      report_(report),
      first_removed_(first_removed),
      root_(plan(from.type, to.type, name)) {}

FieldMigration::Node FieldMigration::plan(const FieldType& from, const FieldType& to,
                                          const std::string& path) {
    Node node{&from, &to, path};
    if (from.sort != to.sort) {
        report_.note(path, "changed from " + std::string(name_of(from.sort)) + " to " +
                               std::string(name_of(to.sort)));
    }
    if (!can_become(from, to)) {
        return node;
    }
    if (to.sort == FieldType::Sort::record) {
        plan_members(node);
    } else if (to.has_elements()) {
        if (from.count != to.count) {
            report_.note(path, "has room for " + std::to_string(to.count) + ", and had for " +
                                   std::to_string(from.count));
        }
        node.parts.push_back(plan(from.parts[0], to.parts[0], path));
    } else if ((declares_a_range(from) || declares_a_range(to)) &&
               (from.min != to.min || from.max != to.max)) {
        report_.note(path, "its range is " + range_text(to) + ", and was " + range_text(from));
    }
    return node;
}

void FieldMigration::plan_members(Node& node) {
    const auto sources = pair_by_name(members_of(*node.from), members_of(*node.to));
    for (std::size_t index = 0; index < sources.size(); ++index) {
        const FieldType& member = node.to->parts[index];
        const std::string path = node.path + "." + member.name;
        if (!sources[index]) {
            report_.note(path, "added, with its default");
            continue;
        }
        const FieldType& source = node.from->parts[*sources[index]];
        if (source.name != member.name) {
            report_.note(path, "renamed from " + source.name);
        }
        node.parts.push_back(plan(source, member, path));
    }
    for (std::size_t index = 0; index < node.from->parts.size(); ++index) {
        if (std::ranges::count(sources, std::optional(index)) == 0) {
            const FieldType& removed = node.from->parts[index];
            node.parts.push_back({&removed, nullptr, node.path + "." + removed.name});
        }
    }
    if (is_reordered(sources)) {
        report_.note(node.path, "its fields are in a new order");
    }
}

Packed FieldMigration::convert(const Packed& value, IdRewriter new_id) {
    Packed converted = to_.defaults;
    carry(root_, {value.data(), from_.defaults.data(), converted.data()}, new_id);
    return converted;
}

void FieldMigration::carry(Node& node, Place place, IdRewriter new_id) {
    if (node.to == nullptr || !can_become(*node.from, *node.to)) {
        node.losses += same_value(*node.from, place.from, place.old_default) ? 0 : 1;
    } else if (node.to->is_number()) {
        carry_number(node, place);
        clear_removed_seat(node, place);
    } else if (node.to->sort == FieldType::Sort::entity) {
        store(place.to, new_id(load<EntityId>(place.from)));
    } else if (node.to->has_elements()) {
        carry_elements(node, place, new_id);
    } else {
        for (Node& member : node.parts) {
            const std::size_t to_offset = member.to != nullptr ? member.to->offset : 0;
            carry(member, place.inside(member.from->offset, to_offset), new_id);
        }
    }
}

void FieldMigration::carry_number(Node& node, Place place) {
    const FieldType& from = *node.from;
    const FieldType& to = *node.to;
    const Number number = Number::read(from.sort, place.from);
    // The server may keep a value outside its range, so only a bound that has moved in can be
    // at fault.
    const bool is_below =
        to.min > from.min && number.value < Number::of(to.min).nearest(to.sort).value;
    const bool is_above =
        to.max < from.max && number.value > Number::of(to.max).nearest(to.sort).value;
    if (is_below || is_above) {
        Number::of(is_below ? to.min : to.max).write(to.sort, place.to);
    } else if (from.sort == to.sort) {
        std::copy_n(place.from, from.bytes, place.to);
        return;
    } else if (number.write(to.sort, place.to)) {
        return;
    }
    if (node.losses++ == 0) {
        node.first_loss =
            number.to_text() + " would become " + Number::read(to.sort, place.to).to_text();
    }
}

void FieldMigration::clear_removed_seat(Node& node, Place place) const {
    const Seat seat = node.to->is_seat ? load<Seat>(place.to) : Seat{};
    if (seat && seat >= first_removed_) {
        store(place.to, Seat{});
        if (node.losses++ == 0) {
            node.first_loss = "seat " + std::to_string(seat.index) + " would become nobody";
        }
    }
}

void FieldMigration::carry_elements(Node& node, Place place, IdRewriter new_id) {
    const FieldType& from = *node.from;
    const FieldType& to = *node.to;
    const std::size_t count = element_count(from, place.from);
    std::size_t kept = std::min<std::size_t>(count, to.count);
    bool has_lost = kept < count && from.has_size();
    for (std::size_t index = kept; index < count && !has_lost; ++index) {
        const Place cut = place.inside(offset_of_element(from, index), 0);
        has_lost = !same_value(from.parts[0], cut.from, cut.old_default);
    }
    if (has_lost && node.losses++ == 0) {
        node.first_loss =
            "a length of " + std::to_string(count) + " would become " + std::to_string(to.count);
    }
    if (to.sort == FieldType::Sort::text) {
        // As a Text does, cut between two characters.
        while (kept > 0 && kept < count &&
               (place.from[offset_of_element(from, kept)] & 0xc0) == 0x80) {
            --kept;
        }
        std::fill_n(place.to, to.bytes, 0);
    }
    if (to.has_size()) {
        store(place.to, static_cast<std::uint16_t>(kept));
    }
    for (std::size_t index = 0; index < kept; ++index) {
        carry(node.parts[0],
              place.inside(offset_of_element(from, index), offset_of_element(to, index)), new_id);
    }
}

void FieldMigration::report_losses(const Node& node) const {
    const std::string values = count_of(node.losses, "value", "values");
    if (node.to == nullptr && node.losses == 0) {
        report_.note(node.path, "removed; it held only its default");
    } else if (node.to == nullptr) {
        report_.lose(node.path, "removed, with " + values + " other than its default",
                     "declare .was(\"" + node.from->name + "\") on the field that it became");
    } else if (node.losses > 0 && node.first_loss.empty()) {
        report_.lose(node.path, values + " cannot go from " +
                                    std::string(name_of(node.from->sort)) + " to " +
                                    std::string(name_of(node.to->sort)));
    } else if (node.losses > 0) {
        report_.lose(node.path, values + " cannot be kept whole: " + node.first_loss,
                     node.to->is_seat ? "raise max_players" : "widen the field");
    }
    for (const Node& part : node.parts) {
        report_losses(part);
    }
}

}  // namespace tactus::detail
