#include <boost/beast/http/status.hpp>
#include <nlohmann/json.hpp>

#include <tactus/control/http/message.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {

void add_header(HttpHeaders& headers, std::string_view name, std::string_view value) {
    std::string& values = headers[lower_case(name)];
    values += values.empty() ? "" : ", ";
    values += value;
}

HttpResponse problem(int status, std::string_view detail) {
    const auto reason = obsolete_reason(boost::beast::http::int_to_status(status));
    const std::string_view title(reason.data(), reason.size());
    return {.status = status,
            .content_type = "application/problem+json",
            .body = dump_json({{"title", title}, {"status", status}, {"detail", detail}}) + '\n'};
}

}  // namespace tactus::detail
