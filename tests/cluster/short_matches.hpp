// A backend that makes and ends one match after another, whatever the test is doing to the cluster.
#pragma once

#include <atomic>

#include "cluster/rig.hpp"

namespace tactus::detail {

class ShortMatches {
public:
    explicit ShortMatches(const Member& api)
        : api_(api), thread_([this](const std::stop_token& stop) { run(stop); }) {}

    /// Stops, after one more. Gives the id of each match that the API said it had made.
    std::vector<std::string> finish() {
        const int so_far = count_;
        comes_true([&] { return count_ > so_far; });
        thread_.request_stop();
        thread_.join();
        return ids_;
    }

private:
    void run(const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(200ms)) {
            const ApiAnswer made = call("POST", "/v1/matches", {{"map", "beat"}});
            if (made.status == 201) {
                const std::string& id = ids_.emplace_back(made.json.at("id").get<std::string>());
                comes_true([&] { return call("DELETE", "/v1/matches/" + id).status < 500; });
                ++count_;
            }
        }
    }

    ApiAnswer call(std::string_view method, const std::string& path,
                   const nlohmann::json& body = {}) const {
        try {
            return api_.call(method, path, body);
        } catch (const std::runtime_error& error) {
            return {503, error.what()};
        }
    }

    const Member& api_;
    std::vector<std::string> ids_;
    std::atomic<int> count_{0};
    std::jthread thread_;
};

}  // namespace tactus::detail
