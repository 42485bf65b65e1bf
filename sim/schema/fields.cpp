#include <algorithm>
#include <numbers>
#include <set>

#include <tactus/sim/schema/fields.hpp>

namespace tactus::detail {
namespace {

bool is_size(const LeafField& leaf) {
    return leaf.value_type == ValueType::list_size || leaf.value_type == ValueType::text_size;
}

bool is_number(const LeafField& leaf) {
    return leaf.value_type == ValueType::integer || leaf.value_type == ValueType::fixed ||
           leaf.value_type == ValueType::angle || leaf.value_type == ValueType::real;
}

}  // namespace

}  // namespace tactus::detail

namespace tactus {

using namespace detail;

void FieldOptions::fail(std::string_view problem) const {
    bad_declaration(layout_.name, "field '" + layout_.fields.back() + "' " + std::string(problem));
}

FieldOptions& FieldOptions::range(double min, double max) {
    for (LeafField& leaf : leaves()) {
        if (is_size(leaf)) {
            continue;
        }
        if (leaf.quat_part >= 0) {
            fail("has a Quat, which needs no range; declare that as a field of its own");
        }
        if (!is_number(leaf)) {
            fail("cannot have a range; use a signed or narrower integer, Fixed, Angle or float");
        }
        if (!(leaf.min <= min && min <= max && max <= leaf.max)) {
            fail("has a range that is empty, or wider than its type");
        }
        leaf.min = min;
        leaf.max = max;
    }
    return *this;
}

FieldOptions& FieldOptions::precision(double step) {
    for (LeafField& leaf : leaves()) {
        if (is_size(leaf)) {
            continue;
        }
        if (leaf.quat_part >= 0 && step > 0 && step <= 45) {
            // A small turn changes the parts by half its angle, in radians.
            leaf.precision = step * std::numbers::pi / 360;
            continue;
        }
        if (!is_number(leaf) || !(step > 0 && step <= (leaf.max - leaf.min) / 2)) {
            fail("needs a numeric type, and a precision above zero and within half its range");
        }
        if (leaf.value_type == ValueType::real && (leaf.max - leaf.min) / step > 0x1p24) {
            fail("is a float, so it needs range() before precision(), in at most 2^24 steps");
        }
        leaf.precision = step;
    }
    return *this;
}

FieldOptions& FieldOptions::audience(Audience audience) {
    for (LeafField& leaf : leaves()) {
        leaf.audience = std::max(leaf.audience, audience);
    }
    return *this;
}

FieldOptions& FieldOptions::blended() {
    for (LeafField& leaf : leaves()) {
        if (is_number(leaf)) {
            leaf.blend = leaf.quat_part >= 0                   ? Blend::rotation
                         : leaf.value_type == ValueType::angle ? Blend::angle
                                                               : Blend::linear;
        } else if (!is_size(leaf)) {
            fail("is not a number, so it cannot be blended");
        }
    }
    return *this;
}

FieldOptions& FieldOptions::blended_as_angle() {
    for (LeafField& leaf : leaves()) {
        if (leaf.value_type != ValueType::real || leaf.max - leaf.min != 360) {
            fail("must be a float with a range of 360 degrees to be blended as an angle");
        }
        leaf.blend = Blend::angle;
    }
    return *this;
}

FieldOptions& FieldOptions::rewound() {
    for (LeafField& leaf : leaves()) {
        leaf.rewound = true;
    }
    return *this;
}

FieldOptions& FieldOptions::press() {
    for (LeafField& leaf : leaves()) {
        leaf.press = true;
    }
    return *this;
}

FieldOptions& FieldOptions::locates() {
    const auto is = [](ValueType value_type) {
        return [value_type](const LeafField& leaf) { return leaf.value_type == value_type; };
    };
    if (leaves().size() != 3 ||
        !(std::ranges::all_of(leaves(), is(ValueType::fixed)) ||
          std::ranges::all_of(leaves(), is(ValueType::real))) ||
        leaves()[1].offset != leaves()[0].offset + 4 ||
        leaves()[2].offset != leaves()[0].offset + 8 || layout_.position_offset()) {
        fail(
            "must be a Vec3, or three floats in a row, and the only such field, to locate its "
            "struct");
    }
    leaves().front().locates = true;
    return *this;
}

FieldOptions& FieldOptions::orients() {
    const bool is_quat = leaves().size() == 4 && leaves().front().quat_part == 0;
    const bool is_yaw = leaves().size() == 1 && leaves().front().value_type == ValueType::angle;
    if ((!is_quat && !is_yaw) || std::ranges::any_of(layout_.leaves, &LeafField::orients)) {
        fail("must be a Quat or an Angle, and the only such field, to orient its entity");
    }
    leaves().front().orients = true;
    return rewound();
}

FieldOptions& FieldOptions::attaches() {
    if (leaves().size() != 1 || leaves().front().value_type != ValueType::entity ||
        std::ranges::any_of(layout_.leaves, &LeafField::attaches)) {
        fail("must be an EntityId, and the only such field, to attach its entity");
    }
    leaves().front().attaches = true;
    return rewound();
}

FieldOptions& FieldOptions::writable(Conflict conflict) {
    for (LeafField& leaf : leaves()) {
        leaf.conflict = conflict;
    }
    return *this;
}

FieldOptions& FieldOptions::was(std::string_view name) {
    layout_.field_types[field_].former_names.emplace_back(name);
    return *this;
}

}  // namespace tactus

namespace tactus::detail {

void LeafBuilder::add_leaf(const std::string& path, std::size_t offset, Scalar scalar,
                           ValueType value_type, double min, double max) {
    layout.leaves.push_back({.path = path,
                             .field = static_cast<int>(layout.fields.size()) - 1,
                             .offset = static_cast<std::uint32_t>(offset),
                             .scalar = scalar,
                             .value_type = value_type,
                             .min = min,
                             .max = max});
}

std::vector<FieldType> LeafBuilder::add_vector(const std::string& path, std::size_t offset) {
    std::vector<FieldType> axes;
    for (const auto& [name, at] :
         {std::pair{"x", offsetof(Vec3, x)}, std::pair{"y", offsetof(Vec3, y)},
          std::pair{"z", offsetof(Vec3, z)}}) {
        axes.push_back(add(path + "." + name, offset + at, Fixed{}));
        axes.back().name = name;
    }
    return axes;
}

std::vector<FieldType> LeafBuilder::add_quat(const std::string& path, std::size_t offset) {
    std::vector<FieldType> parts;
    for (const char* name : {"x", "y", "z", "w"}) {
        add_leaf(path + "." + name, offset + parts.size() * sizeof(Fixed), Scalar::i32,
                 ValueType::fixed, -1, 1);
        layout.leaves.back().quat_part = static_cast<int>(parts.size());
        parts.push_back({.sort = FieldType::Sort::fixed, .name = name});
    }
    return parts;
}

std::vector<FieldType> LeafBuilder::add_struct(const std::string& path, std::size_t offset,
                                               const Layout& inner) {
    for (LeafField leaf : inner.leaves) {
        leaf.path = path + "." + leaf.path;
        leaf.field = static_cast<int>(layout.fields.size()) - 1;
        leaf.offset += static_cast<std::uint32_t>(offset);
        leaf.list_size_offset += static_cast<std::uint32_t>(offset);
        layout.leaves.push_back(std::move(leaf));
    }
    return inner.field_types;
}

void LeafBuilder::mark_elements(std::size_t first_leaf, std::size_t count,
                                std::size_t size_offset) {
    const std::size_t leaf_count = layout.leaves.size() - first_leaf;
    for (std::size_t index = 0; index < leaf_count; ++index) {
        LeafField& leaf = layout.leaves[first_leaf + index];
        // A leaf field of a list within this one already depends on that list's size.
        if (leaf.list_position < 0) {
            leaf.list_position = static_cast<int>(index / (leaf_count / count));
            leaf.list_size_offset = static_cast<std::uint32_t>(size_offset);
        }
    }
}

void check_complete(const Layout& layout, std::size_t members) {
    std::set<std::uint32_t> offsets;
    std::set<std::string_view> paths;
    for (const LeafField& leaf : layout.leaves) {
        if (!offsets.insert(leaf.offset).second || !paths.insert(leaf.path).second) {
            bad_declaration(layout.name, "'" + leaf.path + "' repeats a name or a member");
        }
    }
    if (layout.fields.size() != members) {
        bad_declaration(layout.name, "it has " + std::to_string(members) +
                                         " members, but describe() names " +
                                         std::to_string(layout.fields.size()) +
                                         "; name them all, and in an entity give Audience::server "
                                         "to those that are not sent");
    }
}

}  // namespace tactus::detail
