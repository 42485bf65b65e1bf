#include <tactus/control/storage/history/records.hpp>
#include <tactus/control/storage/recordings/recording_thread.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration recorder_interval = 500ms;

/// A file ends at the first checkpoint past either, so that it is quick to fetch and to check.
constexpr std::uint64_t long_file_bytes = std::uint64_t{32} << 20;
constexpr Duration long_file_time = 1h;

/// For the whole host. Past it the disk is not keeping up, and what comes is dropped.
constexpr std::size_t most_waiting_bytes = std::size_t{256} << 20;

constexpr Duration warning_interval = 1min;

}  // namespace

RecordingThread::RecordingThread(Shared& shared, RecordingFolder& folder)
    : shared_(shared), folder_(folder) {
    thread_.emplace("recorder", recorder_interval, [this] { flush(); });
}

RecordingThread::~RecordingThread() {
    thread_.reset();
    flush();
}

void RecordingThread::add(const RecordingSource& source, Bytes recording) {
    if (recording.empty()) {
        return;
    }
    const std::scoped_lock lock(queue_mutex_);
    if (shared_.waiting_bytes + recording.size() > most_waiting_bytes) {
        ++figures_.failures;
        jobs_.push_back({{source.match}, {}, RecordingEnd::broken_off});
        return;
    }
    waiting_bytes_ += recording.size();
    shared_.waiting_bytes += recording.size();
    jobs_.push_back({source, std::string(text_of(recording))});
}

void RecordingThread::finish(MatchId match, RecordingEnd why) {
    const std::scoped_lock lock(queue_mutex_);
    jobs_.push_back({{match}, {}, why});
}

void RecordingThread::flush() {
    const std::scoped_lock disk_lock(disk_mutex_);
    std::unique_lock lock(queue_mutex_);
    const std::vector<Job> jobs = std::exchange(jobs_, {});
    shared_.waiting_bytes -= std::exchange(waiting_bytes_, 0);
    lock.unlock();

    const bool has_room = jobs.empty() || folder_.has_room();
    for (const Job& job : jobs) {
        try {
            carry_out(job, has_room);
        } catch (const std::runtime_error& error) {
            open_.erase(job.source.match);
            folder_.close(job.source.match);
            note_failure(error.what());
        }
    }
    const int expired = folder_.expire();
    if (expired > 0 && shared_.settings.are_uploaded) {
        note_failure("the files that wait for the object store fill recordings.limit_mib");
    }
    lock.lock();
    figures_.files_expired += expired;
}

void RecordingThread::carry_out(const Job& job, bool has_room) {
    if (job.end || !has_room) {
        end(job.source.match, job.end.value_or(RecordingEnd::broken_off));
        if (!job.end) {
            note_failure("the disk has less free than recordings.keep_free_mib");
        }
        return;
    }
    for (ByteReader in(bytes_of(job.recording)); !in.at_end();) {
        write(job.source, RecordingSection::read(in));
    }
    if (const auto file = open_.find(job.source.match); file != open_.end()) {
        store(file->second);
    }
}

void RecordingThread::write(const RecordingSource& source, const RecordingSection& section) {
    const auto file = open_.find(source.match);
    if (file == open_.end()) {
        if (section.kind != RecordingSection::Kind::steps) {
            begin(source, section);
        }
        return;
    }
    RecordingWriter& writer = file->second.writer;
    if (section.kind != RecordingSection::Kind::opening) {
        writer.add(section);
    }
    if (section.kind == RecordingSection::Kind::opening ||
        (section.kind == RecordingSection::Kind::checkpoint &&
         is_long_enough(file->second, *source.map))) {
        end(source.match,
            section.step == writer.step() ? RecordingEnd::continued : RecordingEnd::broken_off);
        begin(source, section);
    }
}

bool RecordingThread::is_long_enough(const OpenFile& file, const Map& map) const {
    // Several files must fit the limit, or expiry would remove all of a long match's recording at
    // once.
    const std::uint64_t long_bytes = std::min(long_file_bytes, shared_.settings.limit_bytes / 4);
    const std::optional<RecordingFolder::File> stored = folder_.find(file.name);
    return (stored && stored->bytes >= long_bytes) ||
           map.rate().length(file.writer.step() - file.name.first_step) >= long_file_time;
}

void RecordingThread::begin(const RecordingSource& source, const RecordingSection& checkpoint) {
    RecordingTitle title = RecordingTitle::of(*source.map);
    title.match = source.match;
    title.epoch = source.epoch;
    title.unix_ms = wall_time_now().time_since_epoch() / 1ms;
    title.host = shared_.host_id;
    OpenFile file{{source.match, source.epoch, checkpoint.step},
                  {std::move(title), *shared_.key, checkpoint}};
    const std::string bytes = file.writer.take();
    folder_.begin(file.name, bytes);
    open_.emplace(source.match, std::move(file));
    const std::scoped_lock lock(queue_mutex_);
    figures_.bytes_written += bytes.size();
}

void RecordingThread::end(MatchId match, RecordingEnd why) {
    if (const auto file = open_.extract(match); file && folder_.find(file.mapped().name)) {
        file.mapped().writer.finish(why);
        store(file.mapped());
        folder_.close(match);
    }
}

void RecordingThread::store(OpenFile& file) {
    if (const std::string bytes = file.writer.take(); !bytes.empty()) {
        folder_.append(file.name, bytes);
        const std::scoped_lock lock(queue_mutex_);
        figures_.bytes_written += bytes.size();
    }
}

void RecordingThread::note_failure(std::string_view cause) {
    if (const Instant now = SystemClock().now(); now >= next_warning_) {
        next_warning_ = now + warning_interval;
        log(LogLevel::warning,
            "part of a recording is lost: " + std::string(cause) + "; matches go on");
    }
    const std::scoped_lock lock(queue_mutex_);
    ++figures_.failures;
}

std::vector<ListedRecording> RecordingThread::list(MatchId match) {
    flush();
    std::vector<ListedRecording> listed;
    for (const RecordingFolder::File& file : folder_.files_of(match)) {
        listed.push_back({file.name, file.bytes, file.is_growing});
    }
    return listed;
}

std::optional<std::string> RecordingThread::read(const RecordingName& name) {
    flush();
    const std::optional<RecordingFolder::File> file = folder_.find(name);
    return file ? folder_.read(*file) : std::nullopt;
}

RecorderFigures RecordingThread::figures() const {
    const std::scoped_lock lock(queue_mutex_);
    return figures_;
}

}  // namespace tactus::detail
