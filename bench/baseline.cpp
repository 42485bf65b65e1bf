#include "baseline.hpp"

#include <thread>

#include <pthread.h>

#include <tactus/net/io/system_clock.hpp>
#include <tactus/shard/cpus.hpp>

namespace tactus::detail::bench {
namespace {

Instant next_wake() {
    return Instant{(SystemClock().now().time_since_epoch() / Load::wake + 1) * Load::wake};
}

/// Wakes each millisecond, gives `turn` the numbers below `count` in rotation so that all come once
/// in `period`, and then calls `finish`.
void rotate(const std::stop_token& stop, int count, Duration period, auto turn, auto finish) {
    Instant due = next_wake();
    for (int next = 0; !stop.stop_requested();) {
        sleep_until(next_wake());
        for (const Instant now = SystemClock().now(); due <= now; due += period / count) {
            turn(next);
            next = (next + 1) % count;
        }
        finish();
    }
}

}  // namespace

Measurement Baseline::measure(const Load& load, PacketSizes sizes) {
    std::jthread serving([&](const std::stop_token& stop) {
        pin_this_thread(load.server_cpu);
        rotate(
            stop, load.matches, Load::tick, [&](int match) { send_snapshots(match); },
            [&] { serve(); });
    });
    const std::jthread playing([&](const std::stop_token& stop) {
        pin_this_thread(load.client_cpu);
        rotate(
            stop, load.matches, Duration{1s} / Load::inputs_per_second,
            [&](int match) { run_updates(match); }, [] {});
    });
    clockid_t cpu_clock{};
    pthread_getcpuclockid(serving.native_handle(), &cpu_clock);

    struct Reading {
        Instant time;
        Duration cpu;
        std::uint64_t received, sent, delivered;
    };
    const auto read_after = [&](Duration wait) {
        std::this_thread::sleep_for(wait);
        return Reading{SystemClock().now(), read_cpu_clock(cpu_clock), inputs_received_.value(),
                       snapshots_sent_.value(), snapshots_received_.value()};
    };
    for (int tries = 0; !is_ready() && tries < 100; ++tries) {
        std::this_thread::sleep_for(50ms);
    }
    const Reading start = read_after(load.warm_up);
    const Reading end = read_after(load.window);
    const Duration time = end.time - start.time;
    const auto sent = static_cast<double>(end.sent - start.sent);
    return {to_seconds(end.cpu - start.cpu) / to_seconds(time) / load.matches,
            std::min({static_cast<double>(end.received - start.received) / load.inputs_in(time),
                      sent / load.snapshots_in(time),
                      static_cast<double>(end.delivered - start.delivered) / sent}),
            sizes};
}

}  // namespace tactus::detail::bench
