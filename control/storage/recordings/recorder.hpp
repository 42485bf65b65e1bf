// Writes a host's recordings, on a thread of its own. Whatever goes wrong here costs part of a
// recording and nothing else: that file ends, and another begins at the match's next checkpoint.
#pragma once

#include <mutex>

#include <tactus/control/storage/recordings/recording_folder.hpp>
#include <tactus/control/support/periodic_thread.hpp>
#include <tactus/match/settings.hpp>
#include <tactus/replay/recording_writer.hpp>

namespace tactus::detail {

/// Any thread may call it.
class Recorder {
public:
    struct Source {
        MatchId match;
        std::uint32_t epoch = 0;
        std::shared_ptr<const Map> map;
    };

    struct Listed {
        RecordingName name;
        std::uint64_t bytes = 0;
        bool is_growing = false;
    };

    /// Keeps its key and its files in the data folder. Throws an InputError for a malformed key.
    Recorder(const RecordingSettings& settings, const std::filesystem::path& data_dir,
             std::string host_id);

    /// Writes what is waiting.
    ~Recorder();

    bool records(const MatchSettings& settings) const { return key_ && settings.is_recorded; }

    // Neither waits for the disk. Each match's calls must come in order.
    void add(const Source& source, Bytes recording);
    void finish(MatchId match, RecordingEnd why);

    // Each of these first writes what is waiting.
    std::vector<Listed> list(MatchId match);
    std::optional<std::string> read(const RecordingName& name);

    RecorderFigures figures() const;

private:
    struct Job {
        Source source;
        std::string recording;
        std::optional<RecordingEnd> end{};
    };

    struct OpenFile {
        RecordingName name;
        RecordingWriter writer;
    };

    void flush();
    void carry_out(const Job& job, bool has_room);
    void write(const Source& source, const RecordingSection& section);
    bool is_long_enough(const OpenFile& file, const Map& map) const;
    void begin(const Source& source, const RecordingSection& checkpoint);
    void end(MatchId match, RecordingEnd why);
    void store(OpenFile& file);
    void note_failure(std::string_view cause);

    RecordingSettings settings_;
    std::string host_id_;
    std::optional<SigningKey> key_;

    mutable std::mutex queue_mutex_;  ///< Guards the next three.
    std::vector<Job> jobs_;
    std::size_t waiting_bytes_ = 0;
    RecorderFigures figures_;

    std::mutex disk_mutex_;  ///< Guards the rest, and is taken first.
    RecordingFolder folder_;
    std::map<MatchId, OpenFile> open_;
    Instant next_warning_;

    std::optional<PeriodicThread> thread_;
};

}  // namespace tactus::detail
