// The bots of one thread, in squads. It is handed a network and a clock, so it runs in virtual time
// as well as real.
#pragma once

#include <map>

#include <tactus/app/loadgen/thin_bots.hpp>

namespace tactus::detail {

/// A squad is one full bot (member 0) and any thin bots in the same match that borrow its view of
/// the world, for which it is their scout.
struct BotId {
    int squad = 0;
    int member = 0;

    friend constexpr bool operator==(BotId, BotId) = default;
};

struct BotGroupSettings {
    Cipher cipher = fastest_cipher();
    bool makes_junk = false;
    std::uint64_t seed = secure_random<std::uint64_t>();
};

/// How fast bots with a ticket may start to connect.
enum class JoinPace : std::uint8_t {
    paused,
    steady,  ///< As fast as the server takes them, within what one shard's key exchanges allow.
    at_once,
};

class BotGroup {
public:
    /// The first three must outlive it.
    BotGroup(const GameType& game, BotNetwork& network, const Clock& clock,
             const BotGroupSettings& settings);

    /// Adds a squad with `size` empty places for bots. The caller chooses its number.
    void add_squad(int squad, int size);

    /// The squad's bots leave their match.
    void remove_squad(int squad);
    void remove_all();

    /// A bot will join with this ticket when its turn comes.
    void queue_join(BotId bot, std::string ticket);
    void dismiss(BotId bot);

    /// The bot loses all but its ticket, without a word to the server, and connects again.
    void restart(BotId bot);
    void restart_all();

    void set_join_pace(JoinPace pace) { pace_ = pace; }

    /// Works only with BotGroupSettings::makes_junk.
    void set_junk_rate(double per_second);

    /// Call it each millisecond.
    void wake();

    BotStatistics& statistics() { return services_.statistics; }

private:
    struct Squad {
        Squad(BotServices& services, int size) : followers(services, size - 1) {}

        std::optional<FullBot> leader;
        ThinBots followers;
    };

    struct Turn {
        Instant at;
        Squad* squad = nullptr;
    };

    struct QueuedJoin {
        BotId bot;
        std::string ticket;
    };

    void admit(Instant now);
    void run_updates(Instant due);
    void run_update(Turn& turn);
    void send_junk(Instant now);

    const Clock& clock_;
    BotServices services_;
    std::map<int, Squad> squads_;
    std::vector<Turn> turns_;  ///< Each squad's next update.
    std::vector<Turn*> due_;
    std::deque<QueuedJoin> waiting_;
    JoinPace pace_ = JoinPace::steady;

    std::optional<BotSocket> stranger_;
    Duration junk_interval_{};  ///< Zero: none.
    Instant next_junk_;
};

}  // namespace tactus::detail
