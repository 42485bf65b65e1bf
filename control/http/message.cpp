#include <fmt/core.h>

#include <tactus/control/http/message.hpp>
#include <tactus/control/http/wire.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {

HttpResponse problem(int status, std::string_view detail) {
    return {
        .status = status,
        .content_type = "application/problem+json",
        .body = fmt::format("{{\"title\": {}, \"status\": {}, \"detail\": {}}}\n",
                            string_literal(status_title(status)), status, string_literal(detail))};
}

}  // namespace tactus::detail
