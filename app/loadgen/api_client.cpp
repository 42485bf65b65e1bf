#include <nlohmann/json.hpp>

#include <tactus/app/loadgen/api_client.hpp>
#include <tactus/app/loadgen/bot_network.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/keys.hpp>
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

/// A key found on disk is this machine's own, and must not be offered to any other.
bool is_loopback(const std::string& url) {
    const std::string host = parse_url(url).host;
    return host == "localhost" || host == "::1" ||
           (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

/// With its members in the server's order.
nlohmann::ordered_json read_profile(const HttpResponse& response) {
    return read_answer(response, [&](const Json& json) {
        std::ignore = json.at("traffic");
        return nlohmann::ordered_json::parse(response.body);
    });
}

}  // namespace

std::string api_key_for(const std::string& url, const std::string& data_dir) {
    const std::optional<std::string> key = find_api_key(
        is_loopback(url) ? std::optional<std::filesystem::path>(data_dir) : std::nullopt);
    if (!key) {
        throw InputError(
            "there is no API key; set TACTUS_API_KEY, or for a server on this machine "
            "give its --data-dir");
    }
    return *key;
}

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

nlohmann::ordered_json ApiClient::start_profile(const std::string& match, int seconds) {
    const std::string body = dump_json({{"seconds", seconds}});
    return read_profile(http_.request("POST", "/v1/matches/" + match + "/profile", body));
}

nlohmann::ordered_json ApiClient::profile(const std::string& match) {
    return read_profile(http_.request("GET", "/v1/matches/" + match + "/profile"));
}

void ApiClient::end_match(const std::string& match) {
    read_answer(http_.request("DELETE", "/v1/matches/" + match), [](const Json&) {});
}

}  // namespace tactus::detail
