// Wavefront OBJ, through tinyobjloader. Objects and groups are its nodes, and it has no empties.
#include <charconv>
#include <cmath>
#include <sstream>

#define TINYOBJLOADER_USE_DOUBLE
#include <tiny_obj_loader.h>

#include <tactus/control/maps/meshes/model.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/control/support/text_file.hpp>

namespace tactus::detail {
namespace {

constexpr int most_polygon_corners = 2048;

/// Cuts off ears, so that a concave polygon keeps its shape. It always gives two triangles fewer
/// than there are corners: the library's own leaves out those that it finds hard.
std::vector<Real3> triangles_of(std::vector<Real3> polygon) {
    Real3 normal;
    for (std::size_t index = 2; index < polygon.size(); ++index) {
        normal = normal + cross(polygon[index - 1] - polygon[0], polygon[index] - polygon[0]);
    }
    const auto turn = [&](Real3 a, Real3 b, Real3 c) { return dot(cross(b - a, c - a), normal); };
    std::vector<Real3> corners;
    for (std::size_t tip = 1, tries = 0; polygon.size() >= 3; tip %= polygon.size()) {
        const Real3 a = polygon[(tip + polygon.size() - 1) % polygon.size()];
        const Real3 b = polygon[tip];
        const Real3 c = polygon[(tip + 1) % polygon.size()];
        const auto is_inside = [&](Real3 point) {
            return turn(a, b, point) > 0 && turn(b, c, point) > 0 && turn(c, a, point) >= 0;
        };
        // A polygon that crosses itself may have no ear.
        if (tries > polygon.size() ||
            (turn(a, b, c) >= 0 && std::ranges::none_of(polygon, is_inside))) {
            corners.insert(corners.end(), {a, b, c});
            polygon.erase(polygon.begin() + static_cast<std::ptrdiff_t>(tip));
            tries = tries > polygon.size() ? tries : 0;
        } else {
            ++tip;
            ++tries;
        }
    }
    return corners;
}

std::string_view take_word(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    const std::string_view word = text.substr(0, text.find_first_of(" \t"));
    text.remove_prefix(word.size());
    return word;
}

bool is_finite_number(std::string_view word) {
    word.remove_prefix(word.starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value);
    return error == std::errc{} && end == word.end() && std::isfinite(value);
}

/// The library reads what it can of a bad number and says nothing, and it knows neither continued
/// lines nor a comment after a face.
std::string checked_statements(const std::string& text) {
    std::istringstream lines(text);
    std::string result;
    std::string statement;
    std::string keyword;
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
        ++number;
        if (statement.empty()) {
            std::string_view start = line;
            keyword = take_word(start);
        }
        const bool has_numbers = keyword == "v" || keyword == "f";
        statement.append(line, 0, has_numbers ? line.find('#') : std::string::npos);
        if (has_numbers && statement.ends_with('\\')) {
            statement.back() = ' ';
            continue;
        }
        std::string_view rest = statement;
        take_word(rest);
        for (int axis = 0; keyword == "v" && axis < 3; ++axis) {
            if (!is_finite_number(take_word(rest))) {
                throw InputError("has a vertex that is not three numbers, on line " +
                                 std::to_string(number) + ": " + excerpt(statement));
            }
        }
        result += std::exchange(statement, {}) + '\n';
    }
    return result + statement;
}

struct ObjReading {
    void add_face(std::span<const tinyobj::index_t> indices) {
        if (indices.size() > most_polygon_corners) {
            throw InputError("has a face with over " + std::to_string(most_polygon_corners) +
                             " corners; export it as triangles");
        }
        std::vector<Real3> polygon;
        for (const tinyobj::index_t& given : indices) {
            const std::int64_t number = given.vertex_index;
            const std::int64_t index = number < 0 ? std::ssize(vertices) + number : number - 1;
            if (index < 0 || index >= std::ssize(vertices)) {
                throw InputError("has a face with a vertex that does not exist: number " +
                                 std::to_string(number));
            }
            polygon.push_back(vertices[index]);
        }
        if (sink.takes(in_group)) {
            sink.add_triangles(name, triangles_of(std::move(polygon)), transform);
        }
    }

    const Transform& transform;
    ModelSink& sink;
    std::vector<Real3> vertices{};
    std::string name{};
    ModelSink::Standing in_object{};
    ModelSink::Standing in_group{};
};

}  // namespace

void read_obj(const std::filesystem::path& path, const Transform& transform, ModelSink& sink) {
    tinyobj::callback_t calls;
    calls.vertex_cb = [](void* self, double x, double y, double z, double /*w*/) {
        static_cast<ObjReading*>(self)->vertices.push_back({x, y, z});
    };
    calls.index_cb = [](void* self, tinyobj::index_t* indices, int count) {
        static_cast<ObjReading*>(self)->add_face({indices, static_cast<std::size_t>(count)});
    };
    calls.object_cb = [](void* self, const char* name) {
        ObjReading& reading = *static_cast<ObjReading*>(self);
        reading.name = name;
        reading.in_group = reading.in_object = reading.sink.standing_of(name, {});
    };
    calls.group_cb = [](void* self, const char** names, int count) {
        ObjReading& reading = *static_cast<ObjReading*>(self);
        reading.in_group = reading.in_object;
        for (const char* name : std::span(names, count)) {
            reading.name = name;
            reading.in_group = reading.sink.standing_of(name, reading.in_group);
        }
    };
    ObjReading reading{transform, sink};
    std::istringstream text(
        checked_statements(decode_text(read_file(path, max_mesh_file_bytes), path.string())));
    if (std::string problem;
        !tinyobj::LoadObjWithCallback(text, calls, &reading, nullptr, nullptr, &problem)) {
        throw InputError("is not valid OBJ: " + excerpt(problem));
    }
}

}  // namespace tactus::detail
