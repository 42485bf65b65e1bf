#include "served_load.hpp"

#include <fstream>
#include <future>

#include <fmt/format.h>

#include <tactus/control/support/keys.hpp>
#include <tactus/games/arena/arena.hpp>

namespace tactus::detail::bench {
namespace {

namespace fs = std::filesystem;

std::string memif_device(const fs::path& folder, std::string_view role) {
    return fmt::format("net_memif0,role={},socket={},socket-abstract=no", role,
                       (folder / "memif.sock").string());
}

/// The server is given nothing of this user's own set-up, which might join it to a real cluster.
void forget_variables() {
    for (char** entry = environ; *entry != nullptr;) {
        const std::string_view variable = *entry;
        if (variable.starts_with("TACTUS_")) {
            unsetenv(std::string(variable.substr(0, variable.find('='))).c_str());
        } else {
            ++entry;
        }
    }
#ifdef TACTUS_DPDK_MODULE_FILE
    setenv("TACTUS_DPDK_MODULE", TACTUS_DPDK_MODULE_FILE, 1);
#endif
}

bool may_run_in_real_time() {
    try {
        std::async(std::launch::async, make_this_thread_realtime).get();
        return true;
    } catch (const std::runtime_error&) {
        fmt::print(stderr, "Without the right to real-time scheduling, more ticks will be late.\n");
        return false;
    }
}

std::vector<std::string> server_command(const Load& load, const fs::path& folder,
                                        ServedLoad::Path path) {
    forget_variables();
    std::ofstream config(folder / "server.toml");
    config << "http = '" << load.server_ip << ":0'\n";
    if (path == ServedLoad::Path::kernel) {
        config << "udp = '" << load.server_ip << ":0'\n";
    } else {
        config << fmt::format(
            "backend = 'dpdk'\nshards.realtime = {}\n[dpdk]\ndevice = '{}'\n"
            "ipv4 = '198.18.0.1/30'\nipv4_gateway = '198.18.0.2'\nring = 16384\n",
            may_run_in_real_time(), memif_device(folder, "server"));
    }
    config << load.config;
    std::vector<std::string> command{
        TACTUS_PROGRAM, "serve",         "--config", folder / "server.toml",
        "--data-dir",   folder / "data", "--shards", "1"};
    if (!load.server_namespace.empty()) {
        command.insert(command.begin(), {"/usr/bin/nsenter", "--net=" + load.server_namespace});
    }
    return command;
}

std::string url_of(const PinnedProcess& server) {
    const std::string greeting = server.await_log("shard(s)");
    const std::size_t start = greeting.find("http://");
    return greeting.substr(start, greeting.find(';', start) - start);
}

Trial start_trial(const Load& load, const PinnedProcess& server, const fs::path& folder,
                  LoadPlan plan, ServedLoad::Path path, const Signals& signals) {
    static const std::array games{&game_type<arena::Arena>()};
    const std::string url = url_of(server);
    pin_this_thread(load.client_cpu);
    plan.map = plan.map.empty() ? "arena" : plan.map;
    plan.cipher = "aes-gcm";
    plan.dpdk_device = path == ServedLoad::Path::memif ? memif_device(folder, "client") : "";
    return {url, find_api_key(folder / "data").value(), plan, games, signals};
}

}  // namespace

ServedLoad::Folder::Folder() {
    std::string name = fs::temp_directory_path() / "tactus-bench-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw std::runtime_error("cannot make the folder " + name);
    }
    path = name;
}

ServedLoad::Folder::~Folder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

ServedLoad::ServedLoad(const Load& load, LoadPlan plan, Path path)
    : server_(load.server_cpu, server_command(load, folder_.path, path)),
      trial_(start_trial(load, server_, folder_.path, std::move(plan), path, signals_)) {}

ApiClient ServedLoad::api() const {
    return {url_of(server_), find_api_key(folder_.path / "data").value()};
}

ServedLoad::Watched ServedLoad::watch(Duration length) {
    const Moment start = trial_.now();
    const Duration cpu_before = read_cpu_clock(server_.cpu_clock());
    const Duration own_before = read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID);
    if (!trial_.run().pause(length)) {
        throw std::runtime_error("it was interrupted, or the server stopped");
    }
    const Duration cpu = read_cpu_clock(server_.cpu_clock()) - cpu_before;
    const Duration own = read_cpu_clock(CLOCK_PROCESS_CPUTIME_ID) - own_before;
    const Duration passed = SystemClock().now() - start.time;
    return {{start, trial_.now()},
            to_seconds(cpu) / to_seconds(passed),
            to_seconds(own) / to_seconds(passed)};
}

namespace {

Measurement measure_server_on(const Load& load, const std::string& map, Duration warm_up) {
    ServedLoad served(load, {.map = map, .matches = load.matches, .thin = true});
    served.trial().resize(load.matches);
    served.watch(warm_up);
    const ServedLoad::Watched watched = served.watch(load.window);
    const Period& period = watched.period;
    if (period.end().bots.decode_errors + period.end().bots.desyncs > 0) {
        throw std::runtime_error("a full bot found its copy of the world wrong");
    }

    const auto count = [&](const char* name) {
        return period.count(fmt::format("tactus_{}_total", name));
    };
    const Duration time = period.bots().length;
    // Lean clients send fewer packets, which must bring as many inputs.
    const double inputs = count(map == "arena" ? "packets_received" : "inputs");
    return {watched.cpu_share / load.matches,
            std::min({inputs / load.inputs_in(time), count("snapshots") / load.snapshots_in(time),
                      1 - period.bots().loss()}),
            {static_cast<std::size_t>(count("bytes_received") / count("packets_received")),
             static_cast<std::size_t>(count("bytes_sent") / count("packets_sent"))},
            count("packets_received") / to_seconds(time) / load.matches,
            watched.clients_cpu_share / load.matches};
}

}  // namespace

Measurement measure_server(const Load& load) {
    return measure_server_on(load, "arena", load.warm_up);
}

Measurement measure_lean_server(const Load& load) {
    constexpr Duration time_to_learn_the_link = 3s;
    return measure_server_on(load, "arena-lean", time_to_learn_the_link + load.warm_up);
}

}  // namespace tactus::detail::bench
