#include <condition_variable>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <tactus/control/cluster/agones.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/address_text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

using Json = nlohmann::json;

constexpr std::string_view counter_path = "/v1beta1/counters/matches";

/// Agones makes two of a port whose protocol is TCPUDP: NAME-tcp and NAME-udp, with one number.
std::uint16_t port_named(const Json& ports, const std::string& name, std::uint16_t fallback) {
    for (const Json& port : ports) {
        const std::string its_name = port.value("name", "");
        if (its_name == name || its_name == name + "-udp") {
            return port.value("port", fallback);
        }
    }
    return fallback;
}

AgonesAddress address_in(const Json& status) {
    const Json ports = status.value("ports", Json::array());
    if (ports.empty()) {
        throw std::runtime_error("the game server has no port");
    }
    const std::uint16_t port =
        port_named(ports, "game", ports.front().value("port", std::uint16_t{0}));
    // Where the node has a DNS name, that is its `address`, which players may not be able to
    // resolve.
    std::vector<std::string> hosts{status.value("address", "")};
    for (const std::string type : {"ExternalIP", "InternalIP"}) {
        for (const Json& other : status.value("addresses", Json::array())) {
            if (other.value("type", "") == type) {
                hosts.push_back(other.value("address", ""));
            }
        }
    }
    for (const std::string& host : hosts) {
        const bool is_ipv6 = host.find(':') != std::string::npos;
        const auto address =
            parse_address(fmt::format("{}:{}", is_ipv6 ? "[" + host + "]" : host, port));
        if (address && address->port != 0) {
            return {*address, port_named(ports, "webtransport", 0)};
        }
    }
    throw std::runtime_error("the game server has no IP address and port");
}

}  // namespace

std::unique_ptr<Agones> Agones::from_environment() {
    const char* text = std::getenv("AGONES_SDK_HTTP_PORT");
    if (text == nullptr) {
        return nullptr;
    }
    const std::uint64_t port = parse_unsigned(text).value_or(0);
    if (port == 0 || port > UINT16_MAX) {
        throw InputError(
            fmt::format("AGONES_SDK_HTTP_PORT is \"{}\", which is not a port; unset it "
                        "outside Agones",
                        excerpt(text)));
    }
    return std::make_unique<Agones>(static_cast<std::uint16_t>(port));
}

Agones::Agones(std::uint16_t port, Duration interval)
    : sidecar_(fmt::format("http://127.0.0.1:{}", port), "", 2s), interval_(interval) {}

Agones::~Agones() {
    if (!thread_.joinable()) {
        return;
    }
    thread_ = {};
    try {
        call("POST", "/shutdown", "{}");
    } catch (const std::exception& error) {
        log(LogLevel::warning, std::string("Agones: ") + error.what());
    }
}

AgonesAddress Agones::public_address(Duration timeout) {
    for (const Instant deadline = SystemClock{}.now() + timeout;;) {
        try {
            return address_in(Json::parse(call("GET", "/gameserver")).at("status"));
        } catch (const std::exception& error) {
            if (SystemClock{}.now() >= deadline) {
                throw std::runtime_error(
                    fmt::format("Agones gave no address for players ({}); check its sidecar, or "
                                "give --advertise with its port, and any webtransport.public_port",
                                error.what()));
            }
        }
        std::this_thread::sleep_for(interval_);
    }
}

void Agones::start(std::function<AgonesStatus()> status) {
    thread_ = std::jthread([this, status = std::move(status)](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any never;
        for (std::string last_failure; !stop.stop_requested();) {
            try {
                report(status());
                last_failure.clear();
            } catch (const std::exception& error) {
                if (std::exchange(last_failure, error.what()) != error.what()) {
                    log(LogLevel::warning, "Agones: " + last_failure);
                }
            }
            never.wait_for(lock, stop, interval_, [] { return false; });
        }
    });
}

void Agones::report(const AgonesStatus& status) {
    call("POST", "/health", "{}");
    // The game server must be Ready before it is Allocated, even if it already has a match.
    const std::string_view state = status.matches > 0 && !state_.empty() ? "/allocate" : "/ready";
    if (state != state_) {
        call("POST", state, "{}");
        state_ = state;
    }
    report_matches(status);
}

void Agones::report_matches(const AgonesStatus& status) {
    if (!planned_capacity_) {
        // A 64-bit number comes as a string.
        const Json capacity = Json::parse(call("GET", counter_path)).value("capacity", Json("0"));
        planned_capacity_ =
            capacity.is_string() ? std::stoll(capacity.get<std::string>()) : capacity.get<int>();
    }
    // Agones refuses a count above the capacity.
    const std::int64_t capacity =
        std::max<std::int64_t>(status.matches, status.has_room ? *planned_capacity_ : 0);
    std::string counter = dump_json(
        {{"count", std::to_string(status.matches)}, {"capacity", std::to_string(capacity)}});
    if (counter != counter_) {
        call("PATCH", counter_path, counter);
        counter_ = std::move(counter);
    }
}

std::string Agones::call(std::string_view method, std::string_view path, std::string_view body) {
    HttpResponse response = sidecar_.request(method, path, body);
    if (response.status != 200) {
        throw std::runtime_error(fmt::format("{} {} was answered with {}: {}", method, path,
                                             response.status, excerpt(response.body)));
    }
    return std::move(response.body);
}

}  // namespace tactus::detail
