// The calls that the load generator makes, as a studio's backend would.
#pragma once

#include <vector>

#include <tactus/control/http/client.hpp>

namespace tactus {

struct RemoteMap {
    std::string name;
    std::string game;
    int max_players = 0;
};

/// A refusal is thrown with the server's own words: an InputError where the user can mend it.
class ApiClient {
public:
    ApiClient(std::string_view url, std::string key) : http_(url, std::move(key)) {}

    std::vector<RemoteMap> maps();

    /// Returns its id. It lasts until it is ended, whatever the map's limits.
    std::string create_match(const std::string& map);

    std::string ticket(const std::string& match, const std::string& player);
    void end_match(const std::string& match);

private:
    HttpClient http_;
};

}  // namespace tactus
