// A folder in which a host's events wait for the object store, in a growing file for each match.
#pragma once

#include <map>

#include <tactus/control/storage/history/event_sink.hpp>
#include <tactus/control/storage/objects/uploader.hpp>

namespace tactus::detail {

/// Any thread may call it. Its destructor writes what is waiting in memory.
class EventQueue final : public EventSink {
public:
    /// Stores the events, and returns the bytes that it sent. If it throws, it is later given just
    /// the same events again.
    using Sender =
        std::function<std::uint64_t(MatchId, std::vector<EventRow>, const std::stop_token&)>;

    /// Takes on the files that an earlier process left. Throws if the folder cannot be made.
    EventQueue(std::filesystem::path folder, std::uint64_t limit_bytes);
    ~EventQueue() override;

    void add(std::shared_ptr<QueuedBatch> queued) override;
    void finish(MatchId match) override;

    /// Writes all that has been added.
    void flush();

    /// The match's events that are still here, in no order.
    std::vector<EventRow> read(MatchId match);

    /// An upload for each file, which removes it. `send` must outlive them.
    std::vector<Upload> waiting(const Sender& send);

    std::uint64_t events_dropped() const { return dropped_; }

private:
    /// A match, and a number that rises with each file in the folder.
    using Name = std::pair<MatchId, std::uint64_t>;

    struct File {
        std::uint64_t bytes = 0;
        Instant begun_at;
        bool is_growing = false;  ///< Only a match's last file may be.
    };

    struct Job {
        MatchId match;
        std::shared_ptr<QueuedBatch> queued;  ///< Null: the match has finished here.
    };

    std::filesystem::path path_of(const Name& name) const;
    void append(const HistoryBatch& batch);
    void drop(const HistoryBatch& batch, std::string_view cause);
    std::uint64_t upload(const Name& name, const Sender& send, const std::stop_token& stop);

    /// The caller has `files_mutex_`.
    std::map<Name, File>::iterator growing_file_of(MatchId match);

    std::filesystem::path folder_;
    std::uint64_t limit_bytes_;
    std::atomic<std::uint64_t> dropped_{0};
    std::atomic<Instant> next_warning_{Instant{}};

    std::mutex flush_mutex_;  ///< Keeps the jobs in order, and is taken first.

    std::mutex jobs_mutex_;  ///< Guards the next two.
    std::vector<Job> jobs_;
    std::size_t events_in_jobs_ = 0;

    std::mutex files_mutex_;  ///< Guards the next three, and is kept during one append.
    std::map<Name, File> files_;
    std::uint64_t bytes_ = 0;
    std::uint64_t next_number_ = 1;

    std::optional<PeriodicThread> thread_;
};

}  // namespace tactus::detail
