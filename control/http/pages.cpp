#include <fstream>
#include <sstream>

#include <fmt/format.h>

#include <tactus/control/http/pages.hpp>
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
    if (is_empty() && (request.path == "/" || request.path == "/dashboard")) {
        return problem(404, "the web pages are not built; run scripts/build-web, and start again");
    }
    const auto found = by_path_.find(request.path);
    if (found == by_path_.end() || request.method != "GET") {
        return {};
    }
    const HttpResponse& page = found->second;
    const auto held = request.headers.find("if-none-match");
    if (held != request.headers.end() && held->second == page.headers.at("ETag")) {
        return HttpResponse{.status = 304, .headers = page.headers};
    }
    return page;
}

}  // namespace tactus::detail
