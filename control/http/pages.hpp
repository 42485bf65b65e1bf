// The built web pages. They are read at start-up, so no request ever names a file.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include <tactus/control/http/message.hpp>

namespace tactus::detail {

class WebPages {
public:
    /// An empty path means the bundled ones, which need not exist. Throws an InputError.
    explicit WebPages(const std::filesystem::path& folder);

    bool is_empty() const { return by_path_.empty(); }

    /// NAME.html is at /NAME, and index.html at /. None if the request is not for a page.
    std::optional<HttpResponse> answer(const HttpRequest& request) const;

private:
    std::map<std::string, HttpResponse> by_path_;
};

}  // namespace tactus::detail
