// The calls that the load generator makes, as a studio's backend would.
#pragma once

#include <stdexcept>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include <tactus/control/http/client.hpp>

namespace tactus::detail {

struct RemoteMap {
    std::string name;
    std::string game;
    int max_players = 0;
};

/// An answer that is not a success, in the server's own words.
struct ApiRefusal : std::runtime_error {
    ApiRefusal(int http_status, const std::string& detail)
        : std::runtime_error("the server answered " + std::to_string(http_status) + ": " + detail),
          status(http_status) {}

    int status;
};

/// From TACTUS_API_KEY, or for a server on this machine from its data folder. Throws an InputError
/// if there is none.
std::string api_key_for(const std::string& url, const std::string& data_dir);

/// Throws an InputError where the user can mend the cause, and otherwise an ApiRefusal.
class ApiClient {
public:
    ApiClient(std::string_view url, std::string key) : http_(url, std::move(key)) {}

    std::vector<RemoteMap> maps();

    /// Returns its id. It lasts until it is ended, whatever the map's limits.
    std::string create_match(const std::string& map);

    std::string ticket(const std::string& match, const std::string& player);
    std::string spectator_ticket(const std::string& match);
    nlohmann::ordered_json start_profile(const std::string& match, int seconds);
    nlohmann::ordered_json profile(const std::string& match);
    bool has_ended(const std::string& match);
    void end_match(const std::string& match);

private:
    HttpClient http_;
};

}  // namespace tactus::detail
