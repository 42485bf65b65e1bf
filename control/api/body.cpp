#include <functional>

#include <fmt/core.h>

#include <tactus/control/api/body.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/limits.hpp>

namespace tactus::detail {
namespace {

constexpr int max_json_depth = 16;
constexpr std::string_view whole_body = "the body";

std::string example_of(const Body::Names& known) {
    if (known.empty()) {
        return "; this request takes no body";
    }
    return "; send an object such as {\"" + known.front() + "\": \"...\"}";
}

Json parse_body(const std::string& text, const Body::Names& known) {
    const auto limit_depth = [](int depth, Json::parse_event_t, Json&) {
        if (depth > max_json_depth) {
            throw HttpError(400, "the body is nested more than 16 deep");
        }
        return true;
    };
    try {
        return Json::parse(text, limit_depth);
    } catch (const Json::parse_error& error) {
        throw HttpError(400, fmt::format("the body is not valid JSON, at byte {}{}", error.byte,
                                         example_of(known)));
    } catch (const Json::out_of_range&) {
        throw HttpError(400, "the body holds a number that is too large");
    }
}

}  // namespace

Body::Body(const HttpRequest& request, const Names& known)
    : Body(parse_body(request.body, known), known, std::string(whole_body)) {}

Body::Body(Json json, const Names& known, std::string place)
    : json_(std::move(json)), place_(std::move(place)) {
    if (!json_.is_object()) {
        throw HttpError(400, place_ + " is not a JSON object" + example_of(known));
    }
    for (const auto& [name, value] : json_.items()) {
        if (std::ranges::count(known, name) == 0) {
            const std::optional<std::string> meant = nearest(name, known);
            throw HttpError(
                400, fmt::format("unknown member \"{}\" in {}{}", excerpt(name), place_,
                                 meant ? "; did you mean \"" + *meant + "\"?" : example_of(known)));
        }
    }
}

Body Body::if_any(const HttpRequest& request, const Names& known) {
    return request.body.empty() ? Body(Json::object(), known, std::string(whole_body))
                                : Body(request, known);
}

void Body::fail(const std::string& name, const std::string& problem) const {
    throw HttpError(400, fmt::format("\"{}\"{} {}", name,
                                     place_ == whole_body ? "" : " in " + place_, problem));
}

std::string Body::text(const std::string& name) const {
    if (!has(name) || !json_[name].is_string()) {
        throw HttpError(400, place_ + " needs \"" + name + "\", as a string");
    }
    return json_[name].get<std::string>();
}

bool Body::flag(const std::string& name, bool fallback) const {
    if (has(name) && !json_[name].is_boolean()) {
        fail(name, "must be true or false");
    }
    return json_.value(name, fallback);
}

std::uint64_t Body::count(const std::string& name, std::uint64_t max) const {
    if (has(name) &&
        (!json_[name].is_number_unsigned() || json_[name].get<std::uint64_t>() > max)) {
        fail(name, "must be a whole number from 0 to " + std::to_string(max));
    }
    return json_.value(name, std::uint64_t{0});
}

std::vector<Body> Body::objects(const std::string& name, const Names& known) const {
    if (has(name) && !json_[name].is_array()) {
        fail(name, "must be an array");
    }
    std::vector<Body> elements;
    for (const Json& element : json_.value(name, Json::array())) {
        elements.push_back(Body(element, known, fmt::format("{}[{}]", name, elements.size())));
    }
    return elements;
}

Json Body::object(const std::string& name) const {
    if (has(name) && !json_[name].is_object()) {
        fail(name, "must be an object");
    }
    return json_.value(name, Json::object());
}

std::vector<std::string> Body::texts(const std::string& name) const {
    const Json given = json_.value(name, Json::array());
    if (!given.is_array() ||
        !std::all_of(given.begin(), given.end(), std::mem_fn(&Json::is_string))) {
        fail(name, "must be an array of strings");
    }
    return given.get<std::vector<std::string>>();
}

std::string Body::player() const {
    std::string name = text("player");
    if (name.empty() || name.size() > max_player_name_bytes) {
        fail("player", "must be 1 to 64 bytes of UTF-8");
    }
    return name;
}

HttpResponse reply(int status, const Json& body) {
    return {status, "application/json",
            body.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"};
}

}  // namespace tactus::detail
