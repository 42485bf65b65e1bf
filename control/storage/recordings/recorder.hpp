// A host's recordings. Its matches are spread over threads that sign them and write them.
#pragma once

#include <deque>

#include <tactus/control/storage/recordings/recording_thread.hpp>
#include <tactus/match/settings.hpp>

namespace tactus::detail {

/// Any thread may call it. Its destructor writes what is waiting.
class Recorder {
public:
    using Source = RecordingSource;
    using Listed = ListedRecording;

    /// Keeps its key and its files in the data folder. Throws an InputError for a malformed key.
    Recorder(const RecordingSettings& settings, const std::filesystem::path& data_dir,
             std::string host_id, int threads = 1);

    bool records(const MatchSettings& settings) const {
        return shared_.key && settings.is_recorded;
    }

    // Neither waits for the disk. Each match's calls must come in order.
    void add(const Source& source, Bytes recording) {
        thread_of(source.match).add(source, recording);
    }
    void finish(MatchId match, RecordingEnd why) { thread_of(match).finish(match, why); }

    // Each of these first writes what is waiting of the match.
    std::vector<Listed> list(MatchId match) { return thread_of(match).list(match); }
    std::optional<std::string> read(const RecordingName& name) {
        return thread_of(name.match).read(name);
    }

    /// Writes all that is waiting.
    void flush() { std::ranges::for_each(threads_, &RecordingThread::flush); }

    RecordingFolder& folder() { return folder_; }
    RecorderFigures figures() const;

private:
    RecordingThread& thread_of(MatchId match);

    RecordingThread::Shared shared_;
    RecordingFolder folder_;
    std::deque<RecordingThread> threads_;
};

}  // namespace tactus::detail
