#include <tactus/core/limits.hpp>
#include <tactus/sim/schema/fields.hpp>
#include <tactus/sim/schema/kind.hpp>

namespace tactus::detail {
namespace {

Layout with_header(const Layout& state) {
    Layout layout{.name = state.name};
    Fields<EntityHeader> header(layout);
    header.add("(generation)", &EntityHeader::generation).rewound();
    header.add("(teleports)", &EntityHeader::teleports).rewound();
    header.add("(is_avatar)", &EntityHeader::is_avatar);
    header.add("(owner)", &EntityHeader::owner);
    header.add("(team)", &EntityHeader::team).range(0, max_teams - 1);

    for (LeafField leaf : state.leaves) {
        leaf.field += header_columns;
        leaf.offset += sizeof(EntityHeader);
        leaf.list_size_offset += sizeof(EntityHeader);
        layout.leaves.push_back(std::move(leaf));
    }
    layout.fields.insert(layout.fields.end(), state.fields.begin(), state.fields.end());
    layout.field_types = state.field_types;
    layout.defaults.resize(sizeof(EntityHeader) + (state.size() + 7) / 8 * 8);
    store(layout.defaults.data(), EntityHeader{});
    std::memcpy(layout.defaults.data() + sizeof(EntityHeader), state.defaults.data(), state.size());
    return layout;
}

/// The leaf field for the column that starts at leaf `index`, and how many leaves it covers. The
/// bytes of a text go four to a column, which makes rows with names in them half as long.
std::pair<LeafField, std::size_t> column_at(const Layout& layout, std::size_t index) {
    LeafField leaf = layout.leaves[index];
    const LeafField& size =
        layout.leaves[leaf.list_position < 0 ? index : index - leaf.list_position - 1];
    const bool is_in_text = leaf.scalar == Scalar::u8 && size.value_type == ValueType::text_size &&
                            size.offset == leaf.list_size_offset;
    if (!is_in_text || leaf.list_position + 4 > size.max || leaf.blend != Blend::none ||
        leaf.precision > 0 || leaf.max - leaf.min < 255) {
        return {leaf, 1};
    }
    leaf.scalar = Scalar::i32;
    leaf.value_type = ValueType::bits;
    return {leaf, 4};
}

/// A bound on the record codec's output: a changed steady column costs its gap, its length and
/// its bits; a moving one costs no more than an escape, a length and its bits.
std::size_t record_bound(const Projection& projection) {
    std::size_t bits = 8;
    for (const Column& column : projection.columns) {
        const int length = column.code_bits() + 1;
        bits += column.blends()
                    ? 13 + std::max(length, 11)
                    : 2 + 2 * int(std::bit_width(unsigned(std::bit_width(unsigned(length))))) +
                          int(std::bit_width(unsigned(length))) + length;
    }
    constexpr std::size_t splice_bytes = 9;
    return bits / 8 + 4 + projection.lists.size() * (1 + max_splices * splice_bytes);
}

/// The outermost lists that are long enough to be worth a splice.
std::vector<ListColumns> find_lists(const Layout& layout, const std::vector<Column>& columns) {
    constexpr std::size_t least_elements = 8;
    std::vector<ListColumns> lists;
    for (std::size_t index = 0; index < layout.leaves.size();) {
        const LeafField& size = layout.leaves[index++];
        if (size.value_type != ValueType::list_size || size.max < least_elements) {
            continue;
        }
        const std::string_view prefix(size.path.data(), size.path.rfind('.') + 1);
        const std::size_t first_leaf = index;
        while (index < layout.leaves.size() && layout.leaves[index].path.starts_with(prefix) &&
               layout.leaves[index].field == size.field) {
            ++index;
        }
        for (const Audience audience : {Audience::everyone, Audience::team, Audience::owner}) {
            const auto belongs = [&](const Column& column) {
                const auto leaf = static_cast<std::size_t>(column.leaf());
                return leaf >= first_leaf && leaf < index &&
                       layout.leaves[leaf].audience == audience;
            };
            const auto elements = static_cast<std::size_t>(size.max);
            const auto first = std::ranges::find_if(columns, belongs) - columns.begin();
            if (const std::size_t width = std::ranges::count_if(columns, belongs) / elements) {
                lists.push_back({static_cast<std::size_t>(first), width, elements});
            }
        }
    }
    return lists;
}

}  // namespace

Kind::Kind(const EntityKind& declaration, const Layout& state, HitboxFunction shapes)
    : declaration_(declaration), layout_(with_header(state)), hitboxes_(shapes) {
    if ((declaration.capacity > 0) == (declaration.per_seat > 0) || declaration.priority < 1) {
        bad_declaration(state.name,
                        "set one of capacity and per_seat, and a priority of 1 or more");
    }
    if ((declaration.fogged || declaration.dozes) && !has_position()) {
        bad_declaration(state.name, "it is fogged or dozes, so a field must be marked locates()");
    }
    if (declaration.dozes && declaration.predicted != Predicted::never) {
        bad_declaration(state.name, "a predicted kind runs at every step, so it cannot doze");
    }
    if (layout_.size() > max_entity_bytes) {
        bad_declaration(state.name, "it takes " + std::to_string(state.size()) +
                                        " bytes, and the limit is " +
                                        std::to_string(max_entity_bytes - sizeof(EntityHeader)) +
                                        "; split it into several entities");
    }
    for (int detail = 0; detail < detail_count; ++detail) {
        projections_[detail] = project(static_cast<Detail>(detail), false);
        if (record_bound(projections_[detail]) > max_record_bytes) {
            projections_[detail] = project(static_cast<Detail>(detail), true);
        }
    }
    choose_details();

    for (const LeafField& leaf : state.leaves) {
        if (leaf.rewound && leaf.audience != Audience::everyone) {
            bad_declaration(state.name, "'" + leaf.path + "' is rewound, so everyone must see it");
        }
    }
    std::ranges::copy_if(projection(Detail::everyone).columns, std::back_inserter(rewound_),
                         &Column::rewound);
    rewound_place_ = find_place(rewound_);
    sent_place_ = find_place(projection(Detail::everyone).columns);
    find_pose();
    if (declaration.reach != 0 && (declaration.reach < 0 || !rewound_place_.position)) {
        bad_declaration(state.name,
                        "its reach must be positive, from a rewound Vec3 that locates() it");
    }
    if (std::ranges::none_of(state.leaves, &LeafField::rewound)) {
        rewound_.clear();
        if (has_hitboxes()) {
            bad_declaration(state.name, "mark the fields that its hitboxes use as rewound()");
        }
    }
}

Kind::PlaceColumns Kind::find_place(Columns columns) const {
    PlaceColumns found;
    for (std::size_t index = 0; index < columns.size(); ++index) {
        const LeafField& leaf = layout_.leaves[columns[index].leaf()];
        if (leaf.locates && !has_float_position_) {
            found.position = index;
        } else if (leaf.attaches) {
            found.parent = index;
        }
    }
    return found;
}

void Kind::find_pose() {
    for (const LeafField& leaf : layout_.leaves) {
        if (leaf.orients) {
            rotation_offset_ = leaf.offset;
            has_quat_ = leaf.quat_part == 0;
        } else if (leaf.attaches) {
            parent_offset_ = leaf.offset;
        }
    }
    has_pose_ = rotation_offset_ || parent_offset_;
    if (has_pose_ && !rewound_place_.position) {
        bad_declaration(layout_.name,
                        "a field orients() or attaches() it, so a Vec3 must be marked both "
                        "locates() and rewound()");
    }
    if (blocks() && (!has_hitboxes() || declaration_.reach == 0)) {
        bad_declaration(layout_.name, "it blocks or carries, so it needs hitboxes() and a reach");
    }
}

Pose Kind::pose(const std::uint8_t* stored) const {
    if (!rotation_offset_) {
        return {position(stored)};
    }
    const std::uint8_t* at = stored + *rotation_offset_;
    return {position(stored), has_quat_ ? load<Quat>(at) : Quat::from_angles(load<Angle>(at))};
}

void Kind::set_pose(std::uint8_t* stored, const Pose& pose) const {
    set_position(stored, pose.position);
    if (rotation_offset_ && has_quat_) {
        store(stored + *rotation_offset_, pose.rotation);
    } else if (rotation_offset_) {
        store(stored + *rotation_offset_, pose.rotation.yaw());
    }
}

Vec3 Kind::position_in_floats(const std::uint8_t* at) {
    const auto [x, y, z] = load<std::array<float, 3>>(at);
    // The comparison is written so that NaN is clamped too.
    const auto clamped = [](float metres) {
        return Fixed::from_double(metres > -32767 ? std::min(metres, 32767.0F) : -32767);
    };
    return {clamped(x), clamped(y), clamped(z)};
}

void Kind::choose_details() {
    const auto has = [&](Audience audience) {
        return std::ranges::count(layout_.leaves, audience, &LeafField::audience) > 0;
    };
    const Audience for_team = has(Audience::team) ? Audience::team : Audience::everyone;
    const Audience for_owner = has(Audience::owner) ? Audience::owner : for_team;
    const int exact = static_cast<int>(Detail::exact_everyone);
    const int base = declaration_.predicted == Predicted::by_everyone ? exact : 0;
    details_ = {Detail(base), Detail(base + int(for_team)), Detail(base + int(for_owner))};
    if (declaration_.predicted == Predicted::by_owner) {
        details_.back() = Detail::exact_owner;
    }

    std::ranges::unique_copy(details_, std::back_inserter(used_details_));
    for (const Detail detail : used_details_) {
        const Projection& used = projection(detail);
        rows_[is_exact(detail) ? 1 : 0] = used.columns;
        std::size_t& longest = used.is_large ? longest_large_record_ : longest_record_;
        longest = std::max(longest, record_bound(used));
    }
    if (longest_large_record_ > max_large_record_bytes) {
        bad_declaration(layout_.name, "it may take " + std::to_string(longest_large_record_) +
                                          " bytes in a snapshot, and the limit is " +
                                          std::to_string(max_large_record_bytes) +
                                          "; narrow its ranges, or split it into several entities");
    }
}

Projection Kind::project(Detail detail, bool is_large) const {
    const Precision precision = is_exact(detail) ? Precision::exact : Precision::declared;
    Projection projection;
    for (int audience = 0; audience <= static_cast<int>(detail) % 3; ++audience) {
        for (std::size_t index = 0; index < layout_.leaves.size(); ++index) {
            if (layout_.leaves[index].audience != static_cast<Audience>(audience)) {
                continue;
            }
            const auto [leaf, leaves_taken] = column_at(layout_, index);
            const bool moving =
                leaf.blend != Blend::none && !is_exact(detail) && !is_private(detail) && !is_large;
            (moving ? projection.moving : projection.steady)
                .push_back(static_cast<std::uint16_t>(projection.columns.size()));
            projection.steady_masks.push_back(moving ? 0 : -1);
            const Column& column = projection.columns.emplace_back(leaf, int(index), precision);
            projection.defaults.push_back(column.read(layout_.defaults.data()));
            index += leaves_taken - 1;
        }
    }
    if (is_large) {
        projection.is_large = true;
        projection.lists = find_lists(layout_, projection.columns);
    }
    if (projection.steady.size() <= 32) {
        projection.steady_bits.resize(projection.columns.size());
        for (std::size_t nth = 0; nth < projection.steady.size(); ++nth) {
            projection.steady_bits[projection.steady[nth]] = 1U << nth;
        }
    }
    return projection;
}

Hitboxes Kind::hitboxes(const std::uint8_t* stored) const {
    Hitboxes boxes;
    if (has_hitboxes()) {
        hitboxes_(stored + sizeof(EntityHeader), boxes);
    }
    return boxes;
}

bool blend_rows(Columns columns, const Code* from, const Code* to, int fraction,
                std::uint8_t* stored) {
    const Code* shown = fraction < fraction_parts ? from : to;
    if (shown == nullptr) {
        return false;
    }
    if (from == nullptr || to == nullptr || from[generation_column] != to[generation_column] ||
        from[teleports_column] != to[teleports_column]) {
        write_row(columns, shown, stored);
        return true;
    }
    for (std::size_t index = 0; index < columns.size(); ++index) {
        if (columns[index].blends_as_rotation()) [[unlikely]] {
            columns[index].write_rotation(stored, from + index, to + index, fraction);
            index += 3;
        } else {
            columns[index].write_blend(stored, from[index], to[index], fraction);
        }
    }
    return true;
}

}  // namespace tactus::detail
