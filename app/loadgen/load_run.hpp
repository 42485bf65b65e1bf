// Matches on a server and the bots that play them, for as long as it exists. It calls the API as a
// studio's backend would, and tells the threads of bots what to do.
#pragma once

#include <tactus/app/loadgen/api_client.hpp>
#include <tactus/app/loadgen/bot_thread.hpp>
#include <tactus/app/loadgen/loadgen.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {

class LoadRun {
public:
    /// `plan.matches` is the most that there will be at once. It creates none yet.
    LoadRun(const std::string& url, const std::string& api_key, const LoadPlan& plan, Games games,
            const Signals& signals);

    /// Ends its matches, however the run ended.
    ~LoadRun();

    /// From now on a line goes to standard error once a second, with what `more` gives at its end.
    void show_progress(std::function<std::string()> more = {});

    // Matches.

    /// Creates matches and gives their tickets to bots. It throws ApiRefusal if the server is full.
    void add_matches(int count);

    /// Gives bots seats in a match that exists, which is then one of its own. It does not check for
    /// signals, so any thread may call it.
    void adopt_match(std::string id);

    /// Creates matches for `add_matches` to use, while the server is idle enough to take them.
    void reserve_matches(int count);
    void end_reserved_matches();

    /// Ends matches, the oldest first. Their bots leave.
    void end_matches(int count);

    int matches() const { return static_cast<int>(matches_.size()); }
    int players_in_a_match() const { return players_; }

    // Players.

    /// Some bots, picked at random, leave. New players take their seats at the next `refill`.
    void replace_players(int count);
    void refill();

    /// Some bots, picked at random, lose all but their tickets.
    void restart_players(int count);

    void tell_all(const BotThread::Order& order);
    void set_junk_rate(double per_second);

    /// How many bots should be playing.
    int wanted() const { return matches() * players_ - static_cast<int>(vacancies_.size()); }

    BotTotals totals() const;
    std::vector<Duration> take_join_times();

    // Time.

    /// Waits until every bot is playing or has given up, or none has got further for 15 s.
    void await_joins();

    /// Waits for `length`. Returns false at once when a signal has come or every bot has gone for
    /// good.
    bool pause(Duration length);

    bool was_interrupted() const { return interrupted_; }
    Duration age() const { return clock_.now() - made_at_; }

    /// The time played, and how the generator kept up, are counted from here.
    void start_clock();

    LoadResult result() const;

private:
    struct Place {
        BotThread* bot_thread = nullptr;
        BotId bot;
    };

    struct FilledMatch {
        std::string id;
        std::vector<Place> places;  ///< One for each player.
    };

    struct Vacancy {
        std::string match;
        Place place;
    };

    FilledMatch& form_squads(std::string id);
    void issue_tickets(std::span<FilledMatch* const> filling);
    std::optional<Vacancy> pick_player();
    void report_progress();

    const Signals& signals_;
    LoadPlan plan_;
    std::deque<ApiClient> apis_;  ///< All fetch tickets; the first also makes every other call.
    std::string map_;
    int players_ = 0;
    std::deque<BotThread> bot_threads_;

    std::deque<FilledMatch> matches_;
    std::vector<std::string> reserved_;
    std::vector<Vacancy> vacancies_;
    int squads_made_ = 0;
    int newcomers_ = 0;
    Random random_{secure_random<std::uint64_t>()};

    SystemClock clock_;
    Instant made_at_ = clock_.now();
    bool interrupted_ = false;
    Instant started_at_ = made_at_;
    BotTotals at_start_;

    std::optional<std::function<std::string()>> progress_;
    Instant reported_at_ = made_at_;
    BotTotals reported_;
};

}  // namespace tactus::detail
