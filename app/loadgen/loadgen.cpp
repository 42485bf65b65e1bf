#include <fmt/format.h>
#include <sys/resource.h>

#include <tactus/app/commands.hpp>
#include <tactus/app/loadgen/api_client.hpp>
#include <tactus/app/loadgen/crowd.hpp>
#include <tactus/control/input_error.hpp>
#include <tactus/control/keys.hpp>
#include <tactus/control/map_catalog.hpp>
#include <tactus/control/text.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus {
namespace {

/// After the last ticket, how long the stragglers get before the clock starts without them.
constexpr Duration join_patience = 15s;

/// Above this share of a core a thread of bots runs late, and the figures say more of it than of
/// the server.
constexpr double saturated = 0.9;

RemoteMap choose_map(const std::vector<RemoteMap>& maps, const LoadPlan& plan) {
    std::vector<std::string> names;
    for (const RemoteMap& map : maps) {
        if (plan.map.empty() || map.name == plan.map) {
            if (plan.players > map.max_players) {
                throw InputError(fmt::format("--players: the map {} has only {} seats",
                                             string_literal(map.name), map.max_players));
            }
            return map;
        }
        names.push_back(map.name);
    }
    throw InputError("--map: " + no_such_map(plan.map, names));
}

Cipher choose_cipher(const std::string& name) {
    if (name == "aes-gcm" && !is_available(Cipher::aes_gcm)) {
        throw InputError("--cipher: this CPU cannot do AES-GCM; use chacha20-poly1305");
    }
    return name == "chacha20-poly1305" ? Cipher::chacha_poly : fastest_cipher();
}

void make_room_for_sockets(std::int64_t bots) {
    const auto needed = static_cast<rlim_t>(bots + 64);
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    if (needed > limit.rlim_max || setrlimit(RLIMIT_NOFILE, &limit) != 0) {
        throw InputError(
            fmt::format("{} bots need a socket each, and this process may open {} files; "
                        "ask for fewer, or raise ulimit -Hn",
                        bots, limit.rlim_max));
    }
}

class LoadRun {
public:
    LoadRun(ApiClient& api, const Signals& signals,
            const std::function<std::string()>& more_progress)
        : api_(api), signals_(signals), more_progress_(more_progress) {}

    /// Ends its matches, however the run ended.
    ~LoadRun() {
        crowds_.clear();
        try {
            std::ranges::for_each(matches_, [&](const std::string& id) { api_.end_match(id); });
        } catch (const std::exception& error) {
            std::fprintf(stderr, "The matches are left to time out: %s\n", error.what());
        }
    }

    void fill(const RemoteMap& map, const GameType& game, const LoadPlan& plan) {
        const int players = plan.players > 0 ? plan.players : map.max_players;
        make_room_for_sockets(std::int64_t{plan.matches} * players);
        wanted_ = plan.matches * players;
        for (int thread = 0; thread < plan.threads; ++thread) {
            crowds_.emplace_back(game, choose_cipher(plan.cipher));
        }
        for (int bot = 0; bot < wanted_ && pause({}); ++bot) {
            if (bot % players == 0) {
                matches_.push_back(api_.create_match(map.name));
            }
            crowds_[bot % plan.threads].add(
                api_.ticket(matches_.back(), fmt::format("bot-{}", bot % players)));
        }
        const Instant deadline = clock_.now() + join_patience;
        while (totals().joined + totals().never_joined < wanted_ && clock_.now() < deadline &&
               pause(20ms)) {
        }
    }

    LoadResult play(Duration length) {
        const Instant began = clock_.now();
        const CrowdTotals before = totals();
        fmt::print(stderr, "{} of {} players joined in {:.1f} s\n", before.joined, wanted_,
                   to_seconds(began - start_));
        const auto anyone_left = [&] {
            return totals().never_joined + totals().seats_lost < wanted_;
        };
        while (clock_.now() < began + length && anyone_left() &&
               pause(std::min<Duration>(100ms, began + length - clock_.now()))) {
        }
        const Duration played = clock_.now() - began;
        std::ranges::for_each(crowds_, &Crowd::stop);
        return result(totals(), played,
                      to_seconds(totals().busy - before.busy) / to_seconds(played));
    }

private:
    CrowdTotals totals() const {
        CrowdTotals sum;
        for (const Crowd& crowd : crowds_) {
            sum.add(crowd.totals());
        }
        return sum;
    }

    /// Waits, and reports progress when that is due. False once a signal has come.
    bool pause(Duration length) {
        interrupted_ = interrupted_ || signals_.wait(length);
        const Instant now = clock_.now();
        if (const double seconds = to_seconds(now - reported_at_); seconds >= 1) {
            const CrowdTotals sum = totals();
            const std::uint64_t snapshots = sum.snapshots - reported_.snapshots;
            fmt::print(stderr,
                       "{:4.0f} s  players {}/{}  inputs {:.0f}/s  snapshots {:.0f}/s of {} B{}\n",
                       to_seconds(now - start_), sum.playing, wanted_,
                       static_cast<double>(sum.inputs - reported_.inputs) / seconds,
                       static_cast<double>(snapshots) / seconds,
                       (sum.snapshot_bytes - reported_.snapshot_bytes) /
                           std::max<std::uint64_t>(snapshots, 1),
                       more_progress_ ? more_progress_() : "");
            reported_ = sum;
            reported_at_ = now;
        }
        return !interrupted_;
    }

    LoadResult result(const CrowdTotals& sum, Duration played, double busy_share) const {
        Figures figures;
        figures.heading("Players");
        figures.add("matches", matches_.size());
        figures.add("seconds", to_seconds(played));
        figures.add("players_connected", sum.playing);
        figures.add("join_failures", wanted_ - sum.joined);
        figures.add("disconnects", sum.seats_lost);
        figures.add("disconnect_reasons", sum.reasons);
        figures.add("reconnects", sum.reconnects);
        figures.heading("Traffic");
        figures.add("inputs_sent", sum.inputs);
        figures.add_ratio("input_bytes_mean", sum.input_bytes, sum.inputs);
        figures.add("snapshots_received", sum.snapshots);
        figures.add_ratio("snapshot_bytes_mean", sum.snapshot_bytes, sum.snapshots);
        figures.add("snapshot_gap_ms_max", to_milliseconds(sum.longest_gap));
        figures.add_ratio("rtt_ms_mean", to_milliseconds(sum.round_trips), sum.playing);
        figures.add("events_received", sum.events);
        figures.add("decode_errors", sum.decode_errors);
        figures.add("desyncs", sum.desyncs);
        figures.add_ratio("corrections_share", sum.corrections, sum.snapshots);
        figures.add("generator_busy_share", busy_share);
        if (busy_share > saturated) {
            fmt::print(stderr,
                       "The load generator was itself the limit; give it more --threads.\n");
        }
        return {figures, sum.playing == wanted_ && sum.decode_errors == 0};
    }

    ApiClient& api_;
    const Signals& signals_;
    const std::function<std::string()>& more_progress_;
    SystemClock clock_;
    Instant start_ = clock_.now();
    Instant reported_at_ = start_;
    CrowdTotals reported_;
    int wanted_ = 0;
    bool interrupted_ = false;
    std::vector<std::string> matches_;
    std::deque<Crowd> crowds_;
};

/// A key found on disk is this machine's own, and must not be offered to any other.
bool is_loopback(const std::string& url) {
    const std::string host = parse_url(url).host;
    return host == "localhost" || host == "::1" ||
           (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string::npos);
}

}  // namespace

LoadResult run_load(const std::string& url, const std::string& api_key, const LoadPlan& plan,
                    Games games, const Signals& signals,
                    const std::function<std::string()>& more_progress) {
    ApiClient api(url, api_key);
    const RemoteMap map = choose_map(api.maps(), plan);
    const GameType* game = find_game(games, map.game);
    if (game == nullptr || map.max_players < 1) {
        throw InputError(
            fmt::format("this program was not built with the game {}; run the "
                        "loadgen of the server's own program",
                        string_literal(map.game)));
    }
    LoadRun run(api, signals, more_progress);
    run.fill(map, *game, plan);
    return run.play(from_seconds(plan.seconds));
}

int LoadgenCommand::run(Games games) const {
    const std::optional<std::string> key = find_api_key(
        is_loopback(url) ? std::optional<std::filesystem::path>(data_dir) : std::nullopt);
    if (!key) {
        throw InputError(
            "there is no API key; set TACTUS_API_KEY, or for a server on this machine "
            "give its --data-dir");
    }
    const LoadResult result = run_load(url, *key, plan, games, Signals());
    result.figures.print(json);
    return result.succeeded ? 0 : 1;
}

}  // namespace tactus
