#include <fstream>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include <tactus/control/http/pages.hpp>
#include <tactus/control/http/url.hpp>
#include <tactus/control/support/bundled_files.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/hash.hpp>

namespace tactus::detail {
namespace {

/// Nothing runs or loads but what this server sent. A game's host and its coordinators may be
/// anywhere.
constexpr const char* content_policy =
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; "
    "connect-src 'self' ws: wss: http: https:; frame-ancestors 'none'; base-uri 'none'; "
    "form-action 'self'";

std::string content_type_of(const std::filesystem::path& file) {
    static const std::map<std::string, std::string> types{
        {".html", "text/html; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".wasm", "application/wasm"},
        {".svg", "image/svg+xml"},
        {".png", "image/png"},
    };
    const auto found = types.find(file.extension().string());
    return found == types.end() ? "" : found->second;
}

std::string path_for(const std::filesystem::path& file) {
    if (file == "index.html") {
        return "/";
    }
    return "/" + (file.extension() == ".html" ? file.stem() : file).string();
}

/// A page names its files relative to itself, so it cannot be served at "/NAME/". The location is
/// relative too, since a proxy may serve all of this under a prefix.
HttpResponse redirect_to_page(const std::string& path, const HttpRequest& request) {
    std::string location = ".." + path;
    char separator = '?';
    for (const auto& [name, value] : request.query) {
        location += std::exchange(separator, '&') + percent_encoded(name) + "=";
        location += percent_encoded(value);
    }
    return {.status = 308, .headers = {{"Location", location}}};
}

}  // namespace

WebPages::WebPages(const std::filesystem::path& folder) {
    std::error_code error;
    for (const auto& entry :
         std::filesystem::directory_iterator(folder.empty() ? bundled_pages() : folder, error)) {
        const std::string type = content_type_of(entry.path());
        if (type.empty() || !entry.is_regular_file()) {
            continue;
        }
        std::ostringstream text;
        text << std::ifstream(entry.path(), std::ios::binary).rdbuf();
        HttpResponse& page = by_path_[path_for(entry.path().filename())] = {200, type, text.str()};
        page.headers = {{"Cache-Control", "no-cache"},
                        {"Content-Security-Policy", content_policy},
                        {"ETag", fmt::format("\"{:016x}\"", hash_bytes(bytes_of(page.body)))},
                        {"X-Content-Type-Options", "nosniff"}};
    }
    if (is_empty() && !folder.empty()) {
        throw InputError(fmt::format("pages: {}: {}", printable(folder.string()),
                                     error ? error.message() : "it has no page"));
    }
}

std::optional<HttpResponse> WebPages::answer(const HttpRequest& request) const {
    const bool has_slash = request.path.size() > 2 && request.path.ends_with('/');
    const std::string path = request.path.substr(0, request.path.size() - (has_slash ? 1 : 0));
    if (is_empty() && (path == "/" || path == "/dashboard")) {
        return problem(404, "the web pages are not built; run scripts/build-web, and start again");
    }
    const auto found = by_path_.find(path);
    if (found == by_path_.end() || request.method != "GET") {
        return {};
    }
    if (has_slash) {
        return redirect_to_page(path, request);
    }
    const HttpResponse& page = found->second;
    const auto held = request.headers.find("if-none-match");
    if (held != request.headers.end() && held->second == page.headers.at("ETag")) {
        return HttpResponse{.status = 304, .headers = page.headers};
    }
    return page;
}

}  // namespace tactus::detail
