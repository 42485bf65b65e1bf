// `tactus coordinator`: runs a coordinator until it is told to stop.
#include <fmt/format.h>

#include <tactus/app/commands.hpp>
#include <tactus/app/signals.hpp>
#include <tactus/control/coordinator/coordinator.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {

int CoordinatorCommand::run(Games /*games*/) const {
    const ServerConfig settings = load_server_config(config, overrides);
    if (!settings.cluster.redis) {
        throw InputError("a coordinator needs --redis and --database, the same as its hosts have");
    }
    set_log_level(settings.log_level);
    const auto load_keys = [&] { return Keys::load_or_create(settings.data_dir, true); };

    const Signals signals{SIGINT, SIGTERM, SIGHUP};
    // The config's `udp` is meant for a host, which may share the file, so only the flag counts
    // here.
    const auto udp = overrides.udp.empty() ? std::nullopt : std::optional(settings.host.udp);
    Coordinator coordinator(settings, udp, load_keys(), load_keys);
    log(LogLevel::info,
        fmt::format("coordinating on udp {} and {}; {}", to_string(coordinator.locator_address()),
                    coordinator.url(), settings.cluster.redis->name()));
    if (!find_api_key({})) {
        log(LogLevel::info, "the API key is in " + api_key_file(settings.data_dir).string());
    }

    for (int signal = 0; signal != SIGINT && signal != SIGTERM;
         signal = signals.wait(1h).value_or(0)) {
        try {
            if (signal == SIGHUP) {
                coordinator.reload();
            }
        } catch (const InputError&) {
            log(LogLevel::warning, "the reload failed; mend the cause and send SIGHUP again");
        }
    }
    log(LogLevel::info, "shutting down");
    return 0;
}

}  // namespace tactus::detail
