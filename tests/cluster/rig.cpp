#include "cluster/rig.hpp"

#include <csignal>
#include <regex>

#include <fmt/format.h>

#include <tactus/control/http/client.hpp>

#include "support/port.hpp"

namespace tactus::detail {

TestRedis::TestRedis() {
    port_holder_ = reserve_port(port_);
    start();
}

void TestRedis::start() {
    process_.emplace(folder_,
                     Words{"--bind", "127.0.0.1", "--port", std::to_string(port_), "--save", ""},
                     Words{}, "redis-server");
    const auto is_ready = [&] {
        return process_->out().find("Ready to accept") != std::string::npos;
    };
    if (!comes_true([&] { return is_ready() || process_->has_ended(); }) || !is_ready()) {
        throw std::runtime_error("redis-server did not start: " + process_->out());
    }
}

RedisReply TestRedis::run(const RedisCommand& command) const {
    return Redis(RedisUrl::parse(url()), test_patience).run(command);
}

std::string TestRedis::url_for(const std::string& user) const {
    run({"ACL", "SETUSER", user, "on", ">open sesame", "~tactus:*", "+@all"});
    return fmt::format("redis://{}:open%20sesame@127.0.0.1:{}", user, port_);
}

void TestRedis::cut_off(const std::string& user) const {
    run({"ACL", "DELUSER", user});
}

Member::Member(const WorkFolder& folder, Words arguments, Words variables, std::string api_key,
               std::string program)
    : folder_(folder),
      arguments_(std::move(arguments)),
      variables_(std::move(variables)),
      api_key_(std::move(api_key)),
      program_(std::move(program)) {
    restart();
}

void Member::kill() {
    process_->signal(SIGKILL);
    process_->status();
}

void Member::restart() {
    Words arguments = arguments_;
    arguments.insert(arguments.end(), {"--udp", udp_, "--http", http_});
    const std::regex serving(R"(udp (\S+) and http://([^;]+);)");
    std::string logged;
    std::smatch found;
    comes_true([&] {
        // The kernel frees a killed process's io_uring, and so its port, a moment after its death.
        if (!process_ || (process_->has_ended() &&
                          (logged.empty() || logged.find("in use") != std::string::npos))) {
            process_.emplace(folder_, arguments, variables_, program_);
        }
        const bool has_ended = process_->has_ended();
        logged = log();
        return std::regex_search(logged, found, serving) ||
               (has_ended && logged.find("in use") == std::string::npos);
    });
    if (found.empty()) {
        throw std::runtime_error("a member did not start: " + logged);
    }
    udp_ = found[1];
    http_ = found[2];
}

ApiAnswer Member::call(std::string_view method, const std::string& path, const nlohmann::json& body,
                       HttpHeaders headers) const {
    const HttpResponse response =
        HttpClient(url(), api_key_, test_patience)
            .request(method, path, body.is_null() ? "" : body.dump(), std::move(headers));
    const auto json = nlohmann::json::parse(response.body, nullptr, false);
    return {response.status, json.is_discarded() ? nlohmann::json(response.body) : json};
}

namespace {

nlohmann::json successful(const ApiAnswer& answer, const std::string& path) {
    if (answer.status / 100 != 2) {
        throw std::runtime_error(fmt::format("{}: {} {}", path, answer.status, answer.json.dump()));
    }
    return answer.json;
}

}  // namespace

nlohmann::json Member::get(const std::string& path) const {
    return successful(call("GET", path), path);
}

nlohmann::json Member::post(const std::string& path, const nlohmann::json& body) const {
    return successful(call("POST", path, body), path);
}

std::vector<nlohmann::json> Member::get_all(const std::string& path,
                                            const std::string& list) const {
    const std::string first =
        path + (path.find('?') == std::string::npos ? "?" : "&") + "limit=1000";
    std::vector<nlohmann::json> all;
    for (nlohmann::json page = get(first);;
         page = get(first + "&after=" + page["next"].get<std::string>())) {
        all.insert(all.end(), page.at(list).begin(), page.at(list).end());
        if (page["next"].is_null() || page[list].empty()) {
            return all;
        }
    }
}

double Member::metric(const std::string& name) const {
    std::istringstream lines(get("/metrics").get<std::string>());
    double sum = 0;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with(name + " ") || line.starts_with(name + "{")) {
            sum += std::stod(line.substr(line.rfind(' ')));
        }
    }
    return sum;
}

ClusterRig::ClusterRig(std::string_view config, std::string program, bool is_durable)
    : postgres(is_durable), program_(std::move(program)) {
    folder.write("server.toml", config);
}

Words ClusterRig::variables() const {
    Words all = more_variables;
    all.push_back("TACTUS_API_KEY=" + keys.api);
    return all;
}

Member& ClusterRig::add(Words arguments, const Words& flags) {
    // All share one data folder, as several servers on one machine may.
    if (!std::filesystem::exists(folder.path() / "data/cluster.key")) {
        folder.write("data/cluster.key", fmt::format("{:02x}\n", fmt::join(keys.cluster, "")));
    }
    arguments.insert(arguments.end(), {"--config", "server.toml", "--data-dir", "data"});
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return members_.emplace_back(folder, arguments, variables(), keys.api, program_);
}

Member& ClusterRig::add_host(const Words& flags, const std::string& own_redis_url) {
    return add({"serve", "--redis", own_redis_url.empty() ? redis_url : own_redis_url, "--database",
                database_url},
               flags);
}

Member& ClusterRig::add_coordinator() {
    return add({"coordinator", "--redis", redis_url, "--database", database_url}, {});
}

Member& ClusterRig::add_lone_host(const Words& flags) {
    return add({"serve"}, flags);
}

std::string ClusterRig::logs() const {
    std::string all;
    for (const Member& member : members_) {
        all += "--- " + member.udp() + "\n" + member.log();
    }
    return all;
}

}  // namespace tactus::detail
