#include "ticket_rate.hpp"

#include <future>

#include <fmt/format.h>
#include <sched.h>

#include "served_load.hpp"

namespace tactus::detail::bench {
namespace {

constexpr int playing_matches = 16;
constexpr int callers = 16;

/// Each caller fills this many new matches, so every ticket is for a new player.
constexpr int matches_each = 16;

/// Zero is the calling thread.
void allow_both_cores(int thread, const Load& load) {
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(load.server_cpu, &cpus);
    CPU_SET(load.client_cpu, &cpus);
    sched_setaffinity(thread, sizeof cpus, &cpus);
}

}  // namespace

void measure_ticket_rate(Figures& figures) {
    const Load load = load_on_two_cores(playing_matches);
    ServedLoad served(load, {.matches = load.matches, .thin = true});
    ApiClient api = served.api();
    std::vector<std::string> empty(std::size_t{callers} * matches_each);
    std::ranges::generate(empty, [&] { return api.create_match("arena"); });
    served.trial().resize(load.matches);
    served.watch(1s);
    allow_both_cores(0, load);

    // Only the shard keeps to its core, as on a real host.
    const ThreadTimes before = read_thread_times(served.process());
    for (const auto& [id, thread] : before) {
        if (!thread.name.starts_with("shard-")) {
            allow_both_cores(id, load);
        }
    }
    const auto ask_for_tickets = [&](int caller) {
        ApiClient own = served.api();
        for (int count = 0; count < matches_each * Load::players; ++count) {
            own.ticket(empty[caller * matches_each + count / Load::players],
                       fmt::format("player-{}-{}", caller, count));
        }
    };
    const Moment start = served.trial().now();
    std::array<std::future<void>, callers> asking;
    for (int caller = 0; caller < callers; ++caller) {
        asking[caller] = std::async(std::launch::async, ask_for_tickets, caller);
    }
    std::ranges::for_each(asking, &std::future<void>::get);
    const Period period(start, served.trial().now());

    Duration control{};
    for (const auto& [id, thread] : read_thread_times(served.process(), before)) {
        control += thread.name.starts_with("shard-") ? Duration{} : thread.cpu;
    }
    const auto tickets = static_cast<double>(empty.size() * Load::players);
    figures.heading("Tickets, beside a shard that is playing");
    figures.add("playing_matches", load.matches);
    figures.add("shard_busy_share", period.busy_share());
    figures.add("tickets_per_s", tickets / period.seconds());
    figures.add("host_us_per_ticket", 1000 * to_milliseconds(control) / tickets);
}

}  // namespace tactus::detail::bench
