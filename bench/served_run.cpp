// The real server and the real load generator, each a process on a core of its own.
#include <thread>

#include <tactus/control/http/client.hpp>
#include <tactus/control/keys.hpp>
#include <tactus/net/io/system_clock.hpp>

#include "measurement.hpp"
#include "pinned_process.hpp"

namespace tactus::bench {
namespace {

/// The number after `name`, in metrics or in JSON.
double figure(const std::string& text, const std::string& name) {
    const std::size_t found = text.find(name);
    if (found == std::string::npos) {
        throw std::runtime_error("no " + name + " in: " + text);
    }
    return std::stod(text.substr(found + name.size()));
}

struct Reading {
    Instant time;
    Duration cpu;
    std::string metrics;

    double operator[](const std::string& name) const {
        return figure(metrics, "\ntactus_" + name + "{shard=\"0\"} ");
    }
};

}  // namespace

Measurement measure_server(const Load& load) {
    const Keys keys = Keys::random();
    setenv("TACTUS_API_KEY", keys.api.c_str(), 1);
    setenv("TACTUS_CLUSTER_KEY", Keys::random().api.c_str(), 1);
    PinnedProcess server(load.server_cpu, STDERR_FILENO,
                         {TACTUS_PROGRAM, "serve", "--udp", "127.0.0.1:0", "--http", "127.0.0.1:0",
                          "--shards", "1"});
    const std::string greeting = server.read_through("shard(s)");
    const std::size_t url_start = greeting.find("http://");
    const std::string url = greeting.substr(url_start, greeting.find(';', url_start) - url_start);

    PinnedProcess clients(
        load.client_cpu, STDOUT_FILENO,
        {TACTUS_PROGRAM, "loadgen", "--url", url, "--map", "arena", "--cipher", "aes-gcm",
         "--matches", std::to_string(load.matches), "--seconds", "120", "--json"});
    HttpClient http(url, {});
    const auto read_after = [&](Duration wait) {
        std::this_thread::sleep_for(wait);
        return Reading{SystemClock().now(), read_cpu_clock(server.cpu_clock()),
                       http.request("GET", "/metrics").body};
    };
    for (int tries = 0; read_after(200ms)["players"] < load.matches * Load::players; ++tries) {
        if (tries == 150) {
            throw std::runtime_error("the players did not all join");
        }
    }
    const Reading start = read_after(load.warm_up);
    const Reading end = read_after(load.window);
    clients.interrupt();
    const std::string report = clients.read_through("\n}");
    const Reading last = read_after(0s);

    const Duration time = end.time - start.time;
    const auto change = [&](const std::string& name) { return end[name] - start[name]; };
    return {
        to_seconds(end.cpu - start.cpu) / to_seconds(time) / load.matches,
        std::min({change("packets_received_total") / load.inputs_in(time),
                  change("snapshots_total") / load.snapshots_in(time),
                  figure(report, "\"snapshots_received\": ") / last["snapshots_total"]}),
        static_cast<std::size_t>(change("bytes_received_total") / change("packets_received_total")),
        static_cast<std::size_t>(change("bytes_sent_total") / change("packets_sent_total"))};
}

}  // namespace tactus::bench
