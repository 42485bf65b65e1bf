// What the tests of joining share.
#pragma once

#include <future>

#include "cluster/fixture.hpp"

namespace tactus::detail {

class JoinTest : public ClusterTest {
protected:
    explicit JoinTest(Duration lease_period = 30s, std::string_view more_config = "")
        : ClusterTest(lease_period, more_config) {
        rig.folder.write("maps/four.toml", "game = 'metronome'\nmax_players = 4\n");
        rig.folder.write("maps/hub.toml",
                         "game = 'metronome'\nmax_players = 2\nempty_timeout_s = 0\n");
    }

    using Players = std::vector<std::string>;

    /// The body of a join, or of a creation. `more` has its other members.
    static Json party(const std::string& map, const Players& players,
                      const Json& more = Json::object()) {
        Json body = more;
        body["map"] = map;
        for (const std::string& player : players) {
            body["roster"].push_back({{"player", player}});
        }
        return body;
    }

    /// Joins, expects the status, and gives the answer.
    static Json join(int status, const Member& api, const Json& body,
                     const HttpHeaders& headers = {}) {
        const ApiAnswer answer = api.call("POST", "/v1/join", body, headers);
        EXPECT_EQ(answer.status, status) << body << ": " << answer.json;
        return answer.json;
    }

    static Made made_from(const Json& match) {
        return {match.at("id"), "/v1/matches/" + match.at("id").get<std::string>()};
    }
    static std::string path_of(const Json& match) { return made_from(match).path; }

    /// One member of each of the answer's tickets.
    static std::vector<int> of_tickets(const Json& match, const std::string& member) {
        std::vector<int> values;
        for (const Json& ticket : match.at("tickets")) {
            values.push_back(ticket.at(member));
        }
        return values;
    }

    /// Makes the calls at once. Each is given its number.
    static std::vector<ApiAnswer> race(int count, const std::function<ApiAnswer(int)>& call) {
        std::vector<std::future<ApiAnswer>> racing;
        racing.reserve(count);
        for (int index = 0; index < count; ++index) {
            racing.push_back(std::async(std::launch::async, call, index));
        }
        std::vector<ApiAnswer> answers(count);
        std::ranges::transform(racing, answers.begin(), &std::future<ApiAnswer>::get);
        return answers;
    }

    /// The values of the match's echoes, once there are so many.
    static std::vector<int> echoes(const Member& api, const Json& match, std::size_t count) {
        std::vector<Json> messages;
        comes_true([&] {
            messages = outbox(api, made_from(match), "echo");
            return messages.size() >= count;
        });
        std::vector<int> values(messages.size());
        std::ranges::transform(messages, values.begin(),
                               [](const Json& echo) { return echo.at("value").get<int>(); });
        return values;
    }
};

}  // namespace tactus::detail
