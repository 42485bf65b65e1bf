// Reading a request's JSON, with a 400 that names the member for each way in which it can be wrong.
#pragma once

#include <optional>

#include <nlohmann/json.hpp>

#include <tactus/control/http/message.hpp>

namespace tactus::detail {

using Json = nlohmann::ordered_json;

/// A JSON object whose members must all be among `known`.
class Body {
public:
    using Names = std::vector<std::string>;

    Body(const HttpRequest& request, const Names& known);

    /// For a route where every member is optional, so that no body will do as well.
    static Body if_any(const HttpRequest& request, const Names& known);

    bool has(const std::string& name) const { return json_.contains(name); }
    const Json& json() const { return json_; }

    std::string text(const std::string& name) const;

    // An absent member gives the fallback, or else nothing.
    std::string text_if_any(const std::string& name) const { return has(name) ? text(name) : ""; }
    bool flag(const std::string& name, bool fallback = false) const;
    std::uint64_t count(const std::string& name, std::uint64_t max) const;
    std::vector<Body> objects(const std::string& name, const Names& known) const;
    Json object(const std::string& name) const;
    std::vector<std::string> texts(const std::string& name) const;

    std::string player() const;

    [[noreturn]] void fail(const std::string& name, const std::string& problem) const;

private:
    Body(Json json, const Names& known, std::string place);

    Json json_;
    std::string place_;  ///< "the body", or an element such as "roster[2]".
};

HttpResponse reply(int status, const Json& body);

}  // namespace tactus::detail
