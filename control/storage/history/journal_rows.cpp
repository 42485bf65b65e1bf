#include <map>

#include <tactus/control/storage/history/game_json.hpp>
#include <tactus/control/storage/history/journal_rows.hpp>
#include <tactus/match/journal.hpp>
#include <tactus/net/io/address_text.hpp>

namespace tactus::detail {
namespace {

void check_journal(bool holds) {
    if (!holds) {
        throw std::runtime_error("a match's journal is damaged");
    }
}

class RowMaker {
public:
    RowMaker(const GameType& game, HistoryBatch& batch) : game_(game), batch_(batch) {}

    void add(const JournalEntry& entry, WallTime time) {
        using enum JournalEntry::Kind;
        switch (entry.kind) {
            case event: {
                const MessageType& type = type_in(game_.events, entry);
                return add_event(entry, time, type.layout().name, json_of(type, entry));
            }
            case shot: return add_event(entry, time, "shot", {});
            case flagged: return add_event(entry, time, "cheat_flag", {});
            case joined: return add_session(entry, time, "joined");
            case disconnected: return add_session(entry, time, "disconnected");
            case reconnected: return add_session(entry, time, "reconnected");
            case left: return add_session(entry, time, "left");
            case message: return add_message(entry, time);
            case ended: return add_result(entry, time);
        }
    }

private:
    void add_event(const JournalEntry& entry, WallTime time, std::string type,
                   std::string metadata) {
        EventRow& row = batch_.events.emplace_back(EventRow{{entry.step},
                                                            time,
                                                            std::move(type),
                                                            std::string(entry.actor_name),
                                                            std::string(entry.target_name),
                                                            std::nullopt,
                                                            std::move(metadata)});
        if (const std::optional<Vec3>& at = entry.position) {
            const auto metres = [](Fixed axis) { return static_cast<float>(axis.to_double()); };
            row.position = {metres(at->x), metres(at->y), metres(at->z)};
        }
    }

    void add_session(const JournalEntry& entry, WallTime time, std::string change) {
        SessionRow& row = batch_.sessions.emplace_back(SessionRow{
            {entry.step}, time, std::move(change), std::string(entry.actor_name), entry.actor});
        if (entry.address != Address{}) {
            row.address = to_string(entry.address);
        }
        if (entry.last_acknowledged > Step{}) {
            row.acknowledged_step = entry.last_acknowledged;
        }
        if (entry.reason != DisconnectReason::unknown) {
            row.reason = name_of(entry.reason);
        }
    }

    void add_message(const JournalEntry& entry, WallTime time) {
        const MessageType& type = type_in(game_.outbox, entry);
        batch_.messages.push_back({static_cast<std::int64_t>(entry.sequence), entry.step, time,
                                   type.layout().name, std::string(entry.actor_name),
                                   json_of(type, entry)});
    }

    void add_result(const JournalEntry& entry, WallTime time) {
        const bool has_crashed = entry.reason == DisconnectReason::match_crashed;
        batch_.result = {
            has_crashed ? MatchState::crashed : MatchState::ended, time,
            std::string(name_of(entry.reason)),
            game_.outcome.layout().leaves.empty() ? "" : json_of(game_.outcome, entry)};
    }

    static const MessageType& type_in(std::span<const MessageType> types,
                                      const JournalEntry& entry) {
        check_journal(static_cast<std::size_t>(entry.type) < types.size());
        return types[entry.type];
    }

    std::string json_of(const MessageType& type, const JournalEntry& entry) {
        object_.resize(type.layout().size());
        ByteReader in(entry.fields);
        type.decode(in, object_.data());
        check_journal(in.finished());
        // A game's types last as long as the program.
        thread_local std::map<const MessageType*, JsonShape> shapes;
        return shapes.try_emplace(&type, type.layout()).first->second.to_json(object_.data());
    }

    const GameType& game_;
    HistoryBatch& batch_;
    std::vector<std::uint8_t> object_;
};

}  // namespace

void add_journal(Bytes journal, const GameType& game, StepRate rate, WallTime now,
                 HistoryBatch& batch) {
    constexpr std::size_t usual_entry_bytes = 48;
    batch.events.reserve(batch.events.size() + journal.size() / usual_entry_bytes);
    RowMaker rows(game, batch);
    ByteReader in(journal);
    while (const std::optional<JournalEntry> entry = JournalEntry::read(in)) {
        const Duration age = rate.length(std::max<std::int64_t>(batch.step - entry->step, 0));
        rows.add(*entry, now - std::chrono::floor<std::chrono::milliseconds>(age));
    }
    check_journal(in.ok());
}

}  // namespace tactus::detail
