#include <cmath>

#include <fmt/format.h>

#include <tactus/app/simulator/swarm.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/core/random.hpp>

namespace tactus::detail {
namespace {

constexpr int most_players = 8;
constexpr int most_faults = 10;

/// Faults begin within this many seconds, and none lasts longer than the next.
constexpr double stormy_seconds = 14;
constexpr double longest_fault_seconds = 9;
constexpr double healing_seconds = 8;

/// The slowest link that is drawn: about what 8 players of `arena` need.
constexpr double least_kbit = 20;

/// Over that link a larger map could not arrive in the time allowed, so clients have it already.
constexpr std::size_t largest_download = 8 << 10;

/// The time allowed for the slowest player to recover, from the healing of the network.
constexpr int recovery_ms = 4000;

class Drawing {
public:
    explicit Drawing(std::uint64_t seed) : random_{mix(seed)}, shaping_{mix(~seed)} {}

    double between(double low, double high) { return low + (high - low) * random_.unit(); }

    /// Each feature is left out of many runs, since one fault can hide another.
    double sometimes(double high) { return random_.chance(0.5) ? between(0, high) : 0; }

    template <class... Values>
    void line(fmt::format_string<Values...> format, Values&&... values) {
        text_ += fmt::format(format, std::forward<Values>(values)...) + "\n";
    }

    void link(double most_loss, double most_round_trip) {
        line("rtt_ms = {:.0f}", between(0, most_round_trip));
        line("jitter_ms = {:.0f}", sometimes(most_round_trip / 10));
        line("loss = {:.3f}", sometimes(most_loss));
        line("duplicate = {:.3f}", sometimes(0.2));
        line("reorder = {:.3f}", sometimes(0.1));
        // From another generator, so that a seed keeps the rest of its scenario.
        if (shaping_.chance(0.3)) {
            line("loss_burst = {:.1f}", 1 + 3 * shaping_.unit());
        }
        if (shaping_.chance(0.3)) {
            line("down_kbit = {:.0f}", least_kbit * std::pow(50, shaping_.unit()));
            line("up_kbit = {:.0f}", 2 * least_kbit * std::pow(50, shaping_.unit()));
            line("queue_ms = {:.0f}", 20 + 1500 * shaping_.unit());
        }
    }

    /// Returns whether it corrupts a client.
    bool fault(int players, double longest) {
        constexpr std::array<std::string_view, 9> kinds{"rebind", "restart",     "corrupt",
                                                        "link",   "blackout",    "freeze",
                                                        "drift",  "hold_inputs", "stall_server"};
        const int index = random_.below(kinds.size());
        const std::string_view kind = kinds[index];
        line("\n[[event]]\nat_s = {:.3f}\ndo = \"{}\"", between(0, stormy_seconds), kind);
        if (kind != "stall_server" && random_.chance(0.8)) {
            line("player = {}", random_.below(players));
        }
        if (index >= 3) {
            line("for_s = {:.3f}", between(0.02, random_.chance(0.5) ? 1 : longest));
        }
        if (kind == "link") {
            link(0.25, 500);
        } else if (kind == "drift") {
            line("ppm = {:.0f}", between(-20'000, 20'000));
        }
        return kind == "corrupt";
    }

    Random& random() { return random_; }
    const std::string& text() const { return text_; }

private:
    Random random_;
    Random shaping_;
    std::string text_;
};

}  // namespace

std::string draw_scenario(std::uint64_t seed, const std::map<std::string, HostedMap>& maps) {
    Drawing out(seed);
    Random& random = out.random();
    const auto& [name, hosted] = *std::next(maps.begin(), random.below(maps.size()));
    const int players = std::min(random.between(2, most_players), hosted.map->seats());
    // Even a chain of faults must be shorter than the seat's hold, or losing the seat would be
    // right.
    const double longest = std::min(
        longest_fault_seconds, to_seconds(hosted.settings.connection.seat_hold) / most_faults + 3);
    const double healed_at = stormy_seconds + longest;

    out.line("# Drawn by: tactus simulate --swarm 1 --seed {}", seed);
    out.line("map = {}\nplayers = {}", string_literal(name), players);
    if (hosted.download().size() > largest_download) {
        out.line("map_shipped = true");
    }
    out.line("seconds = {:.3f}\nseed = {}", healed_at + healing_seconds, seed);
    out.line("uptime_days = {:.2f}\n\n[link]", out.sometimes(1000));
    out.link(0.1, 250);
    bool corrupts = false;
    for (int left = random.between(1, most_faults); left > 0; --left) {
        corrupts = out.fault(players, longest) || corrupts;
    }
    out.line("\n[[event]]\nat_s = {:.3f}\ndo = \"link\"", healed_at);
    out.line("rtt_ms = {}\njitter_ms = 2\nloss = 0\nduplicate = 0\nreorder = 0",
             random.between(10, 150));
    out.line("down_kbit = 0\nup_kbit = 0");

    out.line("\n[expect]\nplayers_connected = {0}\navatars = {0}\nplayers_flagged = 0", players);
    out.line("recovery_ms_max = {{ max = {} }}", recovery_ms);
    out.line("events_lost = 0\nevents_duplicated = 0\ndesyncs_unresolved = 0\nentities_leaked = 0");
    out.line("datagram_bytes_max = {{ max = {} }}", max_datagram_bytes);
    if (!corrupts) {
        out.line("snapshots_wrong = 0\ndesyncs_detected = 0\ndecode_errors = 0");
    }
    return out.text();
}

}  // namespace tactus::detail
