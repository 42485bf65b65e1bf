// Takes a host's recordings, and its events if they go there too, to the object store.
#pragma once

#include <list>

#include <tactus/control/storage/history/writer.hpp>
#include <tactus/control/storage/objects/event_queue.hpp>
#include <tactus/control/storage/objects/recording_uploads.hpp>
#include <tactus/control/storage/recordings/recorder.hpp>

namespace tactus::detail {

struct StorageFigures {
    UploadFigures uploads;
    std::uint64_t events_dropped = 0;
};

class HostUploads {
public:
    /// `events` is null if they go to the database. All must outlive it. Each kind of file has that
    /// many `threads`.
    HostUploads(ObjectStore& store, Recorder& recorder, EventQueue* events, HistoryStore& history,
                HistoryWriter& writer, int threads);

    /// For a drain: whether the store has all that there was at the first call, and every file that
    /// has been finished since. For one thread.
    bool are_done();

    /// For a host whose matches have stopped. It sends what is left, unless that fails or takes
    /// long, and logs what stays on the disk.
    void finish();

    /// Any thread may call it.
    StorageFigures figures() const;

private:
    /// Puts what is in memory on the disk, where the uploaders find it.
    void flush();
    std::uint64_t send_events(MatchId match, std::vector<EventRow> events,
                              const std::stop_token& stop);

    ObjectStore& store_;
    Recorder& recorder_;
    EventQueue* events_;
    HistoryStore& history_;
    HistoryWriter& writer_;
    bool is_hurried_ = false;
    bool has_logged_wait_ = false;

    RecordingUploads recordings_;
    EventQueue::Sender event_sender_;
    std::list<Uploader> uploaders_;  ///< Apart, so that trouble with one kind holds up no other.
};

}  // namespace tactus::detail
