#include "served_load.hpp"

#include <thread>

#include <tactus/control/keys.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::bench {
namespace {

/// Both children take their keys from the environment, so nothing is written to disk.
std::string export_keys() {
    std::string api_key = Keys::random().api;
    setenv("TACTUS_API_KEY", api_key.c_str(), 1);
    setenv("TACTUS_CLUSTER_KEY", Keys::random().api.c_str(), 1);
    return api_key;
}

std::string url_in(const std::string& greeting) {
    const std::size_t start = greeting.find("http://");
    return greeting.substr(start, greeting.find(';', start) - start);
}

}  // namespace

double figure(const std::string& text, const std::string& label) {
    const std::size_t found = text.find(label);
    if (found == std::string::npos) {
        throw std::runtime_error("no " + label + " in: " + text);
    }
    return std::stod(text.substr(found + label.size()));
}

ServedLoad::ServedLoad(const Load& load, int bots_in_each)
    : api_key_(export_keys()),
      server_(load.server_cpu, STDERR_FILENO,
              {TACTUS_PROGRAM, "serve", "--udp", "127.0.0.1:0", "--http", "127.0.0.1:0", "--shards",
               "1"}),
      url_(url_in(server_.read_through("shard(s)"))),
      http_(url_, {}),
      bots_(load.client_cpu, STDOUT_FILENO,
            {TACTUS_PROGRAM, "loadgen", "--url", url_, "--map", "arena", "--cipher", "aes-gcm",
             "--matches", std::to_string(load.matches), "--players", std::to_string(bots_in_each),
             "--seconds", "120", "--json"}) {
    for (int tries = 0; read_after(200ms)["players"] < load.matches * bots_in_each; ++tries) {
        if (tries == 150) {
            throw std::runtime_error("the bots did not all join");
        }
    }
}

ServedLoad::Reading ServedLoad::read_after(Duration wait) {
    std::this_thread::sleep_for(wait);
    return {SystemClock().now(), read_cpu_clock(server_.cpu_clock()),
            http_.request("GET", "/metrics").body};
}

std::string ServedLoad::stop_bots() {
    bots_.interrupt();
    return bots_.read_through("\n}");
}

}  // namespace tactus::bench
