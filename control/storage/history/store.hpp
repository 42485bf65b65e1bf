// The database of matches, their owners, their history and their outbox.
#pragma once

#include <memory>
#include <span>

#include <tactus/control/storage/history/records.hpp>
#include <tactus/control/storage/sql/database_error.hpp>

namespace tactus::detail {

class ConnectionPool;

struct Creation {
    MatchRecord match;
    bool is_new = false;  ///< If false, `match` is the one that first had that key or id.
};

/// A host's request to take a match over, starting from a checkpoint.
struct Claim {
    MatchId match;
    std::uint32_t epoch = 0;  ///< The epoch to be replaced.
    std::string host;
    std::string zone;
    Step step;  ///< The checkpoint's step. Rows of later steps are voided.
    EpochCause cause = EpochCause::migration;
    /// The checkpoint's epoch. It is later than `epoch` if the database has come from a backup.
    std::uint32_t saved_epoch = 0;

    /// Clients and Redis refuse an epoch below one that they have seen.
    std::uint32_t new_epoch() const { return std::max(epoch, saved_epoch) + 1; }
};

struct ClaimResult {
    enum class Kind : std::uint8_t {
        granted,
        stale_epoch,  ///< The match is no longer at the claim's epoch.
        finished,
        /// The checkpoint is older than a published outbox message. Read the checkpoint again.
        stale_checkpoint,
        unknown_match,
    };

    Kind kind = Kind::unknown_match;
    MatchRecord match;  ///< The match's row after the claim.
};

/// An empty or absent member lets all through.
struct MatchFilter {
    bool running = false;  ///< In the lobby or active.
    std::optional<MatchState> state;
    std::string host;
    std::string map;
    std::string player;  ///< A player who has joined the match.
    std::size_t limit = 100;

    /// The last match of the page before.
    std::optional<MatchId> after;

    /// If false, matches come by rising id. If true, paging also needs `after_created_at`.
    bool newest_first = false;
    WallTime after_created_at;

    Tags tags{};  ///< The match has all of these.
};

struct RowFilter {
    std::string type;    ///< An event's type, or a session's change.
    std::string player;  ///< For an event, its actor or its target.
    std::optional<Step> from_step;
    std::optional<Step> to_step;
    bool with_voided = false;
    std::optional<RowKey> after;
    std::size_t limit = 100;
};

struct WriteReport {
    std::vector<Superseded> superseded;
    std::size_t rows = 0;  ///< Rows that were new and were accepted.
};

/// Any thread may call it. Each call blocks, for a few seconds at worst, and may throw a
/// DatabaseError. It connects and migrates when it first needs to, and again after an outage.
class HistoryStore {
public:
    /// Throws an InputError if the URL is malformed.
    explicit HistoryStore(const std::string& url);
    ~HistoryStore();

    /// Runs a trivial query, to see that the database answers.
    void check();

    /// The database's name for the log, without any password.
    const std::string& name() const;
    bool is_postgres() const;

    /// A new match is in the lobby, at epoch 1.
    Creation create(const NewMatch& match);

    /// Removes a match that no host would take, and frees its key. It must be in the lobby.
    void discard(MatchId match, std::uint32_t epoch);

    /// Raises the epoch, if it is still the claim's. Of rival claims one is granted. It is
    /// safe to repeat after an error: the host that was granted it is granted it again.
    ClaimResult claim(const Claim& claim);

    /// Gives the match its one result, at once. False if it has one, or another epoch.
    bool finish(MatchId match, std::uint32_t epoch, const MatchResult& result);

    /// Writes the batches in one transaction, which is safe to repeat. Rows of an old epoch count
    /// only up to the step from which a later one took over, and its result not at all.
    WriteReport write(std::span<const HistoryBatch* const> batches);

    std::optional<MatchRecord> find(MatchId match);
    std::optional<MatchRecord> find_by_key(const std::string& idempotency_key);
    std::vector<MatchRecord> matches(const MatchFilter& filter);

    /// Each host that has a match in the lobby or active.
    std::vector<std::string> running_hosts();

    std::vector<EpochRecord> epochs(MatchId match);
    std::vector<EventRow> events(MatchId match, const RowFilter& filter);
    std::vector<SessionRow> sessions(MatchId match, const RowFilter& filter);

    /// The matches that a player has joined, newest first.
    std::vector<MatchRecord> matches_of(const std::string& player, std::size_t limit) {
        return matches({.player = player, .limit = limit, .newest_first = true});
    }

    /// The unended matches that a player has joined and, as last written, has not left.
    std::vector<MatchId> matches_not_left_by(const std::string& player);

    /// Messages and results by rising position. None ever appears behind one that was returned.
    std::vector<Delivery> deliveries(std::int64_t after, std::size_t limit);

    /// For the parts of the history that bring their own SQL.
    ConnectionPool& connections() { return *connections_; }

private:
    std::unique_ptr<ConnectionPool> connections_;
};

}  // namespace tactus::detail
