// A stand-in for Agones's sidecar, after its REST reference.
#pragma once

#include <mutex>

#include <nlohmann/json.hpp>

#include <tactus/control/http/server.hpp>

#include "support/waiting.hpp"

namespace tactus::detail {

class AgonesSidecar {
public:
    struct GameServer {
        bool is_up = true;
        bool has_counter = true;
        std::string status =
            R"({"address": "127.0.0.9", "ports": [{"name": "game", "port": 7042}]})";
        std::vector<std::string> states;
        int requests = 0;
        int health_pings = 0;
        int count = 0;
        int capacity = 3;
    };

    std::uint16_t port() const { return server_.address().port; }

    /// Reads or changes it.
    auto with(const auto& action) {
        const std::scoped_lock lock(mutex_);
        return action(game_);
    }

    bool sees(const auto& condition) {
        return comes_true([&] { return with(condition); });
    }

private:
    HttpResponse answer(const HttpRequest& request) {
        const std::scoped_lock lock(mutex_);
        const std::string route = request.method + " " + request.path;
        ++game_.requests;
        if (!game_.is_up) {
            return problem(503, "starting");
        }
        if (route == "GET /gameserver") {
            return {200, "application/json", R"({"status": )" + game_.status + "}"};
        }
        if (request.path == "/v1beta1/counters/matches" && game_.has_counter) {
            return answer_counter(request);
        }
        if (route == "POST /health" && request.body == "{}") {
            ++game_.health_pings;
        } else if (request.body == "{}" && (route == "POST /ready" || route == "POST /allocate" ||
                                            route == "POST /shutdown")) {
            game_.states.push_back(request.path.substr(1));
        } else {
            return problem(404, route);
        }
        return {200, "application/json", "{}"};
    }

    HttpResponse answer_counter(const HttpRequest& request) {
        if (request.method == "PATCH") {
            const nlohmann::json body = nlohmann::json::parse(request.body);
            const int count = std::stoi(body.at("count").get<std::string>());
            const int capacity = std::stoi(body.at("capacity").get<std::string>());
            if (count > capacity) {
                return problem(400, "out of range");
            }
            game_.count = count;
            game_.capacity = capacity;
        }
        const nlohmann::json counter{{"name", "matches"},
                                     {"count", std::to_string(game_.count)},
                                     {"capacity", std::to_string(game_.capacity)}};
        return {200, "application/json", counter.dump()};
    }

    std::mutex mutex_;
    GameServer game_;
    HttpServer server_{Address::ipv4({127, 0, 0, 1}, 0), 1,
                       [this](const HttpRequest& request) { return answer(request); }};
};

}  // namespace tactus::detail
