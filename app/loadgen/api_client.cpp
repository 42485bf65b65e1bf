#include <nlohmann/json.hpp>

#include <tactus/app/loadgen/api_client.hpp>
#include <tactus/app/loadgen/bot_network.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

using Json = nlohmann::json;

/// Passes the answer's JSON to `read`.
template <class Read>
auto read_answer(const HttpResponse& response, Read read) {
    if (response.status == 401) {
        throw InputError("the server refused the API key; set TACTUS_API_KEY to its key");
    }
    try {
        const Json json = Json::parse(response.body);
        if (response.status >= 300) {
            throw ApiRefusal(response.status, printable(json.at("detail").get<std::string>()));
        }
        return read(json);
    } catch (const Json::exception&) {
        throw std::runtime_error("the answer (" + std::to_string(response.status) +
                                 ") is not from a Tactus server; check --url");
    }
}

std::string read_ticket(const Json& json) {
    return with_names_resolved(json.at("ticket").get<std::string>());
}

}  // namespace

std::vector<RemoteMap> ApiClient::maps() {
    return read_answer(http_.request("GET", "/v1/maps"), [](const Json& json) {
        std::vector<RemoteMap> maps;
        for (const Json& map : json.at("maps")) {
            maps.push_back({map.at("name"), map.at("game"), map.at("max_players")});
        }
        return maps;
    });
}

std::string ApiClient::create_match(const std::string& map) {
    const std::string body = dump_json({{"map", map}, {"endless", true}});
    return read_answer(http_.request("POST", "/v1/matches", body),
                       [](const Json& json) { return json.at("id").get<std::string>(); });
}

std::string ApiClient::ticket(const std::string& match, const std::string& player) {
    const std::string body = dump_json({{"player", player}});
    return read_answer(http_.request("POST", "/v1/matches/" + match + "/tickets", body),
                       read_ticket);
}

std::string ApiClient::spectator_ticket(const std::string& match) {
    return read_answer(http_.request("POST", "/v1/matches/" + match + "/spectators"), read_ticket);
}

bool ApiClient::has_ended(const std::string& match) {
    return read_answer(http_.request("GET", "/v1/matches/" + match), [](const Json& json) {
        return json.at("status") != "lobby" && json.at("status") != "active";
    });
}

void ApiClient::end_match(const std::string& match) {
    read_answer(http_.request("DELETE", "/v1/matches/" + match), [](const Json&) {});
}

}  // namespace tactus::detail
