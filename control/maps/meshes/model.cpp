#include <fmt/format.h>
#include <fnmatch.h>

#include <tactus/control/maps/meshes/model.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t most_markers = 100'000;

Vec3 within_level(const std::string& name, Real3 point) {
    for (int axis = 0; axis < 3; ++axis) {
        // Written so that NaN fails too.
        if (!(std::abs(point[axis]) <= max_level_extent)) {
            throw InputError(
                fmt::format("{} has a point at ({:g}, {:g}, {:g}), and a level ends {} m from the "
                            "origin; if the "
                            "file is not in metres, give a scale",
                            name.empty() ? "it" : string_literal(name), point.x, point.y, point.z,
                            max_level_extent));
        }
    }
    return point.to_fixed();
}

/// Without the number that an editor gives to a copy: "spawn.001", "spawn (1)", "spawn_2",
/// "spawn2".
std::string type_of_empty(const std::string& name) {
    const std::size_t last = name.find_last_not_of("0123456789._- ()");
    return last == std::string::npos ? name : name.substr(0, last + 1);
}

}  // namespace

ModelSink::ModelSink(const ModelChoice& choice, LevelSource& level)
    : choice_(choice), level_(level) {}

bool ModelSink::matches(const std::vector<std::string>& patterns, const std::string& name) {
    bool is_found = false;
    for (const std::string& pattern : patterns) {
        if (pattern == name || ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0) {
            is_found = true;
            if (std::ranges::count(matched_, &pattern) == 0) {
                matched_.push_back(&pattern);
            }
        }
    }
    return is_found;
}

std::optional<std::string> ModelSink::unmatched(const std::vector<std::string>& patterns) const {
    for (const std::string& pattern : patterns) {
        if (std::ranges::count(matched_, &pattern) == 0) {
            return pattern;
        }
    }
    return {};
}

ModelSink::Standing ModelSink::standing_of(const std::string& name, Standing above) {
    return {matches(choice_.include, name) || above.is_included,
            matches(choice_.exclude, name) || above.is_excluded};
}

void ModelSink::expect_triangles(std::size_t count) const {
    if (count > max_triangles - level_.triangles.size()) {
        throw InputError(fmt::format(
            "the level would have over {} triangles; exclude what nothing collides with",
            max_triangles));
    }
}

void ModelSink::add_triangles(const std::string& name, std::span<const Real3> corners,
                              const Transform& transform) {
    expect_triangles(corners.size() / 3);
    const auto placed = [&](std::size_t index) {
        return within_level(name, transform * corners[index]);
    };
    // A mirror would turn each triangle inside out.
    const std::size_t second = transform.mirrors() ? 2 : 1;
    for (std::size_t first = 0; first + 2 < corners.size(); first += 3) {
        level_.triangles.push_back(
            {placed(first), placed(first + second), placed(first + 3 - second)});
    }
}

void ModelSink::add_empty(const std::string& name, const Transform& transform) {
    const std::string type = type_of_empty(name);
    if (!matches(choice_.markers, type)) {
        return;
    }
    if (level_.markers.size() >= most_markers) {
        throw InputError(fmt::format("the level would have over {} markers", most_markers));
    }
    const Vec3 position = within_level(name, transform.origin);
    const Vec3 ahead = within_level(name, transform.axes[2].unit());
    level_.markers.push_back({type, position, atan2(ahead.x, ahead.z), name});
}

}  // namespace tactus::detail
