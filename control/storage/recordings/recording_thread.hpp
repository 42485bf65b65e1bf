// Writes the recordings of a share of a host's matches. Whatever goes wrong here costs part of a
// recording and nothing else: that file ends, and another begins at the match's next checkpoint.
#pragma once

#include <atomic>
#include <mutex>

#include <tactus/control/storage/recordings/recording_folder.hpp>
#include <tactus/control/support/periodic_thread.hpp>
#include <tactus/replay/recording_writer.hpp>

namespace tactus::detail {

struct RecordingSource {
    MatchId match;
    std::uint32_t epoch = 0;
    std::shared_ptr<const Map> map;
};

struct ListedRecording {
    RecordingName name;
    std::uint64_t bytes = 0;
    bool is_growing = false;
};

/// Its calls are those of Recorder, and any thread may make them.
class RecordingThread {
public:
    /// What is the same for all of a host's threads.
    struct Shared {
        RecordingSettings settings;
        std::string host_id;
        std::optional<SigningKey> key{};
        std::atomic<std::size_t> waiting_bytes{0};
    };

    /// Both must outlive it.
    RecordingThread(Shared& shared, RecordingFolder& folder);
    ~RecordingThread();

    void add(const RecordingSource& source, Bytes recording);
    void finish(MatchId match, RecordingEnd why);
    void flush();
    std::vector<ListedRecording> list(MatchId match);
    std::optional<std::string> read(const RecordingName& name);

    /// All but `bytes_kept`.
    RecorderFigures figures() const;

private:
    struct Job {
        RecordingSource source;
        std::string recording;
        std::optional<RecordingEnd> end{};
    };

    struct OpenFile {
        RecordingName name;
        RecordingWriter writer;
    };

    void carry_out(const Job& job, bool has_room);
    void write(const RecordingSource& source, const RecordingSection& section);
    bool is_long_enough(const OpenFile& file, const Map& map) const;
    void begin(const RecordingSource& source, const RecordingSection& checkpoint);
    void end(MatchId match, RecordingEnd why);
    void store(OpenFile& file);
    void note_failure(std::string_view cause);

    Shared& shared_;
    RecordingFolder& folder_;

    mutable std::mutex queue_mutex_;  ///< Guards the next three.
    std::vector<Job> jobs_;
    std::size_t waiting_bytes_ = 0;
    RecorderFigures figures_;

    std::mutex disk_mutex_;  ///< Guards the rest, and is taken first.
    std::map<MatchId, OpenFile> open_;
    Instant next_warning_;

    std::optional<PeriodicThread> thread_;
};

}  // namespace tactus::detail
