#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/core.h>

#include <tactus/control/maps/tiled/element.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail::tiled {

std::string_view Element::text(std::string_view attribute) const {
    const auto found = attributes.find(attribute);
    return found == attributes.end() ? std::string_view{} : found->second;
}

double Element::number(std::string_view attribute, double fallback) const {
    return has(attribute) ? parse_number(*this, attribute, text(attribute)) : fallback;
}

std::int64_t Element::integer(std::string_view attribute, std::int64_t min,
                              std::int64_t max) const {
    if (!has(attribute)) {
        fail(fmt::format("has no {}; save the file again in Tiled", attribute));
    }
    const double value = number(attribute);
    if (value != std::floor(value) || value < static_cast<double>(min) ||
        value > static_cast<double>(max)) {
        fail(fmt::format("{} is {}; give a whole number from {} to {}", attribute,
                         excerpt(text(attribute)), min, max));
    }
    return static_cast<std::int64_t>(value);
}

std::filesystem::path Element::path(std::string_view attribute) const {
    std::string name(text(attribute));
    std::ranges::replace(name, '\\', '/');
    return file->parent_path() / name;
}

const Element* Element::child(std::string_view child_tag) const {
    const auto found = std::ranges::find(children, child_tag, &Element::tag);
    return found == children.end() ? nullptr : &*found;
}

void Element::fail(std::string_view problem_and_fix) const {
    std::string place = printable(file->native());
    if (line > 0) {
        place += fmt::format(":{}", line);
    }
    if (!tag.empty()) {
        place += ": " + excerpt(tag);
    }
    if (has("id")) {
        place += " " + excerpt(text("id"));
    }
    if (!text("name").empty()) {
        place += fmt::format(" \"{}\"", excerpt(text("name")));
    }
    throw InputError(fmt::format("{}: {}", place, problem_and_fix));
}

double parse_number(const Element& owner, std::string_view what, std::string_view text) {
    text = trimmed(text);
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end() || !std::isfinite(value)) {
        owner.fail(fmt::format("{} is \"{}\"; give a number such as 12.5", what, excerpt(text)));
    }
    return value;
}

}  // namespace tactus::detail::tiled
