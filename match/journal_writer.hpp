// Fills a match's journal with what its game records and posts, and with its outcome.
#pragma once

#include <tactus/match/journal.hpp>
#include <tactus/match/match_context.hpp>
#include <tactus/match/roster.hpp>

namespace tactus::detail {

class JournalWriter {
public:
    explicit JournalWriter(const MatchContext& context);

    Journal& journal() { return journal_; }
    const Journal& journal() const { return journal_; }

    /// Stamps the entry with the world's step. One for which there is no room is counted, and gives
    /// false.
    bool add(JournalEntry entry);

    // From the game. The roster gives the players' names. A `migrate` hook calls the first two
    // before the match has a shard, and so counters.
    bool add_event(int type, const void* event, const About& about, const Roster& roster);
    void add_message(int type, const void* message, Seat about, const Roster& roster);
    void add_shot(Seat seat, const Ray& ray, const Impact& impact, const Roster& roster);

    /// Asks the game for its outcome, the first time only: when the game finishes, before anyone
    /// leaves, or else when the match is ended.
    void settle_outcome();
    void add_end(DisconnectReason reason);

    // The last entry's number and the outcome, in a checkpoint.
    std::size_t saved_room() const { return 16 + outcome_.capacity(); }
    void save(ByteWriter& out) const;
    void restore(ByteReader& in);

private:
    bool add_with_names(JournalEntry entry, const Roster& roster);

    const MatchContext& context_;
    Journal journal_;
    bool has_outcome_ = false;
    std::vector<std::uint8_t> outcome_;  ///< Encoded. It never grows past its first capacity.
};

}  // namespace tactus::detail
