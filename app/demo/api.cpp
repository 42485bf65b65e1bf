#include <tactus/app/demo/api.hpp>

namespace tactus::detail {
namespace {

Json body_unless_refused(const HttpResponse& response) {
    Json answer = Json::parse(response.body);
    if (response.status >= 300) {
        throw ApiRefusal(response.status, answer.at("detail").get<std::string>());
    }
    return answer;
}

}  // namespace

Json DemoApi::get(const std::string& route) {
    return body_unless_refused(connection_.request("GET", "/v1/" + route));
}

Json DemoApi::post(const std::string& route, const Json& body) {
    return body_unless_refused(connection_.request("POST", "/v1/" + route, body.dump()));
}

}  // namespace tactus::detail
