// Config text, read as a server's file and as a map's. An InputError is the only way to fail.
#include <nlohmann/json.hpp>

#include <tactus/control/host/config/server_config.hpp>
#include <tactus/control/maps/map_config.hpp>
#include <tactus/control/support/input_error.hpp>

#include "fuzz/fuzz.hpp"
#include "sim/sampler.hpp"

namespace tactus::detail::fuzz {
namespace {

constexpr std::string_view server_file = R"(udp = "0.0.0.0:7777"  # players
advertise = ['192.0.2.1:7777', """[2001:db8::7]:7777""", "play.example"]
tls = { certificate = "a.pem", key = "a.key", peer_name = "hosts.example" }
webtransport = { enabled = true, origins = ["https://game.example"], certificate = "tls" }
backend = "auto"
gateway.key_exchanges_per_wake = 4
[shards]
count = 1
pin = true
)";

constexpr std::string_view map_file = R"(game = "sampler"
max_players = 2
tick = { interval_ms = 50, max_ms = 1e2 }
rewind.beyond = "reject"
connection.timeout_s = 2.5
capacity.crate = 0x10
[rules]
speed = 7.25
motto = "caf\u00e9"
[level]
solids = [{ min = [-4, -1, -4], max = [4, 0, 4] }]
[[level.markers]]
type = "spawn"
at = [0, 0, 0]
yaw = 90
)";

void read_map(const ConfigTable& file) {
    // These name files to open, and the fuzzer must not go reading about the machine.
    if (file.table("level").table("files").keys().empty() && !file.has("tiled")) {
        read_map_config(file, std::array{&sampler::game()});
    }
}

}  // namespace

std::vector<ByteVector> seeds() {
    return text_seeds({server_file, map_file,
                       std::string_view("\xff\xfe"
                                        "a\0=\0001\0\r\0",
                                        10)});
}

void run(Bytes input) {
    try {
        const ConfigTable file = ConfigTable::parse(text_of(input), "fuzz.toml");
        if (file.has("game")) {
            read_map(file);
        } else {
            read_server_config(file);
        }
        file.effective_json();
        file.effective_toml();
    } catch (const InputError& error) {
        require(std::string_view(error.what()).starts_with("fuzz.toml"), "an error names its file");
    }
}

}  // namespace tactus::detail::fuzz
