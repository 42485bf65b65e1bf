#include <algorithm>
#include <set>

#include <tactus/sim/schema/fields.hpp>

namespace tactus::detail {
namespace {

bool is_size(const Lane& lane) {
    return lane.meaning == Meaning::list_size || lane.meaning == Meaning::text_size;
}

bool is_number(const Lane& lane) {
    return lane.meaning == Meaning::integer || lane.meaning == Meaning::fixed ||
           lane.meaning == Meaning::angle || lane.meaning == Meaning::real;
}

}  // namespace

}  // namespace tactus::detail

namespace tactus {

using namespace detail;

void FieldOptions::fail(std::string_view problem) const {
    bad_declaration(layout_.name, "field '" + layout_.fields.back() + "' " + std::string(problem));
}

FieldOptions& FieldOptions::range(double min, double max) {
    for (Lane& lane : lanes()) {
        if (is_size(lane)) {
            continue;
        }
        if (!is_number(lane)) {
            fail("cannot have a range; use a signed or narrower integer, Fixed, Angle or float");
        }
        if (!(lane.min <= min && min <= max && max <= lane.max)) {
            fail("has a range that is empty, or wider than its type");
        }
        lane.min = min;
        lane.max = max;
    }
    return *this;
}

FieldOptions& FieldOptions::precision(double step) {
    for (Lane& lane : lanes()) {
        if (is_size(lane)) {
            continue;
        }
        if (!is_number(lane) || !(step > 0 && step <= (lane.max - lane.min) / 2)) {
            fail("needs a numeric type, and a precision above zero and within half its range");
        }
        if (lane.meaning == Meaning::real && (lane.max - lane.min) / step > 0x1p24) {
            fail("is a float, so it needs range() before precision(), in at most 2^24 steps");
        }
        lane.precision = step;
    }
    return *this;
}

FieldOptions& FieldOptions::audience(Audience audience) {
    for (Lane& lane : lanes()) {
        lane.audience = std::max(lane.audience, audience);
    }
    return *this;
}

FieldOptions& FieldOptions::blended() {
    for (Lane& lane : lanes()) {
        if (is_number(lane)) {
            lane.blend = lane.meaning == Meaning::angle ? Blend::angle : Blend::linear;
        } else if (!is_size(lane)) {
            fail("is not a number, so it cannot be blended");
        }
    }
    return *this;
}

FieldOptions& FieldOptions::blended_as_angle() {
    for (Lane& lane : lanes()) {
        if (lane.meaning != Meaning::real || lane.max - lane.min != 360) {
            fail("must be a float with a range of 360 degrees to be blended as an angle");
        }
        lane.blend = Blend::angle;
    }
    return *this;
}

FieldOptions& FieldOptions::rewound() {
    for (Lane& lane : lanes()) {
        lane.rewound = true;
    }
    return *this;
}

FieldOptions& FieldOptions::press() {
    for (Lane& lane : lanes()) {
        lane.press = true;
    }
    return *this;
}

FieldOptions& FieldOptions::locates() {
    const auto is = [](Meaning meaning) {
        return [meaning](const Lane& lane) { return lane.meaning == meaning; };
    };
    if (lanes().size() != 3 ||
        !(std::ranges::all_of(lanes(), is(Meaning::fixed)) ||
          std::ranges::all_of(lanes(), is(Meaning::real))) ||
        lanes()[1].offset != lanes()[0].offset + 4 || lanes()[2].offset != lanes()[0].offset + 8 ||
        layout_.position_offset()) {
        fail(
            "must be a Vec3, or three floats in a row, and the only such field, to locate its "
            "struct");
    }
    lanes().front().locates = true;
    return *this;
}

FieldOptions& FieldOptions::writable(Conflict conflict) {
    for (Lane& lane : lanes()) {
        lane.conflict = conflict;
    }
    return *this;
}

}  // namespace tactus

namespace tactus::detail {

void LaneBuilder::add_lane(const std::string& path, std::size_t offset, Scalar scalar,
                           Meaning meaning, double min, double max) {
    layout.lanes.push_back({.path = path,
                            .field = static_cast<int>(layout.fields.size()) - 1,
                            .offset = static_cast<std::uint32_t>(offset),
                            .scalar = scalar,
                            .meaning = meaning,
                            .min = min,
                            .max = max});
}

void LaneBuilder::add_struct(const std::string& path, std::size_t offset, const Layout& inner) {
    for (Lane lane : inner.lanes) {
        lane.path = path + "." + lane.path;
        lane.field = static_cast<int>(layout.fields.size()) - 1;
        lane.offset += static_cast<std::uint32_t>(offset);
        lane.list_size_offset += static_cast<std::uint32_t>(offset);
        layout.lanes.push_back(std::move(lane));
    }
}

void LaneBuilder::mark_elements(std::size_t first_lane, std::size_t count,
                                std::size_t size_offset) {
    const std::size_t lane_count = layout.lanes.size() - first_lane;
    for (std::size_t index = 0; index < lane_count; ++index) {
        Lane& lane = layout.lanes[first_lane + index];
        // A lane of a list within this one already depends on that list's size.
        if (lane.list_position < 0) {
            lane.list_position = static_cast<int>(index / (lane_count / count));
            lane.list_size_offset = static_cast<std::uint32_t>(size_offset);
        }
    }
}

void check_complete(const Layout& layout, std::size_t members) {
    std::set<std::uint32_t> offsets;
    std::set<std::string_view> paths;
    for (const Lane& lane : layout.lanes) {
        if (!offsets.insert(lane.offset).second || !paths.insert(lane.path).second) {
            bad_declaration(layout.name, "'" + lane.path + "' repeats a name or a member");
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
