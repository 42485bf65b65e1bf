// Takes a host's history to the database, on a thread of its own and by way of the disk if need be.
//
// An outbox message must not be seen before a checkpoint that contains it is stored, nor be lost if
// the host dies just after. So for each checkpoint a host calls `stage`, stores what that returns
// beside the checkpoint, and then calls `release`. Whoever resumes from the checkpoint calls
// `adopt`. What is thereby written twice has the same key both times, and counts once.
#pragma once

#include <functional>
#include <map>

#include <tactus/control/storage/history/settings.hpp>
#include <tactus/control/storage/history/store.hpp>

namespace tactus::detail {

class EventSink;

struct Staged {
    std::string unwritten;   ///< The match's history that would be lost with this host. Versioned.
    std::uint64_t mark = 0;  ///< For `release`.
    bool has_opening = false;  ///< The match's own row is among the unwritten.
};

/// What a match has released that neither the database nor the spool would take.
struct UnsavedHistory {
    std::size_t messages = 0;
    bool has_result = false;
};

struct WriterFigures {
    bool database_up = true;
    std::uint64_t rows_written = 0;
    std::uint64_t rows_dropped = 0;
    std::uint64_t write_failures = 0;
    std::uint64_t messages_deferred = 0;  ///< Messages and results that wait for a checkpoint.
    std::uint64_t spool_bytes = 0;
    std::uint64_t spool_limit_bytes = 0;
};

/// Any thread but a shard's may call it. Only `flush` and the destructor wait for the database.
class HistoryWriter {
public:
    /// Runs on the writer's thread, each time that a superseded match is written to.
    using OnSuperseded = std::function<void(const Superseded&)>;

    /// Throws if the folder cannot be used, or another process has it. What an earlier process
    /// left there is written first. PostgreSQL is written to through that many `connections` at
    /// once. Given a sink, which must outlive it, events go there and not to the database.
    HistoryWriter(HistoryStore& store, const HistorySettings& settings,
                  const std::filesystem::path& spool_folder, OnSuperseded on_superseded = {},
                  int connections = 1, EventSink* events = nullptr);

    /// Writes or spools all that has been released.
    ~HistoryWriter();

    /// Queues the batch's events and sessions for writing. Its messages and result wait for
    /// `release`.
    Staged stage(HistoryBatch batch);

    /// Call it once the checkpoint is stored. Queues the messages and result that were staged up to
    /// `mark`.
    void release(MatchId match, std::uint64_t mark);

    /// `stage` and `release` at once, for a match that will not be resumed from any checkpoint
    /// stored so far.
    void write(HistoryBatch batch);

    /// Takes on a checkpoint's `unwritten`, once its claim is granted. Throws a std::runtime_error
    /// that says whether it is corrupt or newer. True if it contains the result: the match is over.
    bool adopt(MatchId match, std::uint32_t epoch, std::string_view unwritten);

    /// The match has left this host without a result. Messages that were never released are
    /// dropped.
    void forget(MatchId match);

    /// Writes now. True if all that was released is in the database, and false if some is spooled
    /// or unsaved.
    bool flush();

    /// As of the last flush. It is lost if the process ends now.
    std::map<MatchId, UnsavedHistory> unsaved() const;

    bool is_database_up() const;

    /// It looks at every match.
    WriterFigures figures() const;

private:
    class Worker;
    std::unique_ptr<Worker> worker_;
};

}  // namespace tactus::detail
