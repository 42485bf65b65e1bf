// The OBJ reader, which heeds `v` and `f` lines and skips all others.
#include "obj.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>

namespace heist {
namespace {

using tactus::Problem;

std::optional<Problem> read_vertex(std::istream& words, std::vector<Corner>& vertices) {
    for (float& coordinate : vertices.emplace_back()) {
        if (!(words >> coordinate) || std::abs(coordinate) > 8192) {
            return Problem{"a vertex needs three numbers from -8192 to 8192"};
        }
    }
    return std::nullopt;
}

std::optional<Problem> read_face(std::istream& words, const std::vector<Corner>& vertices,
                                 std::vector<Triangle>& triangles) {
    std::vector<Corner> corners;
    for (std::string word; words >> word;) {
        const char* end = word.data() + std::min(word.find('/'), word.size());
        int number = 0;
        const bool is_whole = std::from_chars(word.data(), end, number).ptr == end;
        // OBJ counts from 1, or back from the latest vertex.
        const auto index = number < 0 ? std::ssize(vertices) + number : number - 1;
        if (!is_whole || index < 0 || index >= std::ssize(vertices)) {
            return Problem{"there is no vertex " + word};
        }
        corners.push_back(vertices[index]);
    }
    if (corners.size() < 3) {
        return Problem{"a face needs three vertices or more"};
    }
    for (std::size_t i = 2; i < corners.size(); ++i) {
        triangles.push_back({corners[0], corners[i - 1], corners[i]});
    }
    return std::nullopt;
}

}  // namespace

std::optional<Problem> read_obj(std::string text, std::vector<Triangle>& triangles) {
    if (text.starts_with("\xEF\xBB\xBF")) {
        text.erase(0, 3);
    }
    if (text.find('\0') != std::string::npos) {
        return Problem{"it is not ASCII or UTF-8 text"};
    }
    std::vector<Corner> vertices;
    for (std::size_t start = 0, number = 1; start < text.size(); ++number) {
        const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
        const std::string line = text.substr(start, end - start);
        start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);

        std::istringstream words(line.substr(0, line.find('#')));
        words.imbue(std::locale::classic());  // An engine may have set one with decimal commas.
        std::string keyword;
        words >> keyword;
        const auto problem = keyword == "v"   ? read_vertex(words, vertices)
                             : keyword == "f" ? read_face(words, vertices, triangles)
                                              : std::nullopt;
        if (problem) {
            return Problem{"line " + std::to_string(number) + ": " + problem->text};
        }
    }
    return triangles.empty() ? std::optional(Problem{"it has no faces"}) : std::nullopt;
}

}  // namespace heist
