#include <fstream>

#include <tactus/control/storage/history/records.hpp>
#include <tactus/control/storage/recordings/recorder.hpp>
#include <tactus/control/support/keys.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

constexpr Duration recorder_interval = 500ms;

/// Past this the disk is not keeping up, and what comes is dropped.
constexpr std::size_t most_waiting_bytes = std::size_t{256} << 20;

/// A file ends at the first checkpoint past either, so that it is quick to fetch and to check.
constexpr std::uint64_t long_file_bytes = std::uint64_t{32} << 20;
constexpr Duration long_file_time = 1h;

constexpr Duration warning_interval = 1min;

}  // namespace

Recorder::Recorder(const RecordingSettings& settings, const std::filesystem::path& data_dir,
                   std::string host_id)
    : settings_(settings),
      host_id_(std::move(host_id)),
      folder_(data_dir / "recordings", settings) {
    if (settings.is_enabled) {
        key_.emplace(load_or_create_signing_seed(data_dir));
        std::ofstream(data_dir / "signing-key.pub") << to_hex(key_->public_key()) << '\n';
        log(LogLevel::info,
            "recordings are signed with the public key " + to_hex(key_->public_key()));
    }
    thread_.emplace("recorder", recorder_interval, [this] {
        const std::scoped_lock lock(disk_mutex_);
        flush();
    });
}

Recorder::~Recorder() {
    thread_.reset();
    flush();
}

void Recorder::add(const Source& source, Bytes recording) {
    if (recording.empty()) {
        return;
    }
    const std::scoped_lock lock(queue_mutex_);
    if (waiting_bytes_ + recording.size() > most_waiting_bytes) {
        ++figures_.failures;
        jobs_.push_back({{source.match}, {}, RecordingEnd::broken_off});
        return;
    }
    waiting_bytes_ += recording.size();
    jobs_.push_back({source, std::string(text_of(recording))});
}

void Recorder::finish(MatchId match, RecordingEnd why) {
    const std::scoped_lock lock(queue_mutex_);
    jobs_.push_back({{match}, {}, why});
}

void Recorder::flush() {
    std::unique_lock lock(queue_mutex_);
    const std::vector<Job> jobs = std::exchange(jobs_, {});
    waiting_bytes_ = 0;
    lock.unlock();

    const bool has_room = jobs.empty() || folder_.has_room();
    for (const Job& job : jobs) {
        try {
            carry_out(job, has_room);
        } catch (const std::runtime_error& error) {
            open_.erase(job.source.match);
            note_failure(error.what());
        }
    }
    const int expired = folder_.expire();
    lock.lock();
    figures_.files_expired += expired;
    figures_.bytes_kept = folder_.bytes();
}

void Recorder::carry_out(const Job& job, bool has_room) {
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

void Recorder::write(const Source& source, const RecordingSection& section) {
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

bool Recorder::is_long_enough(const OpenFile& file, const Map& map) const {
    // Several files must fit the limit, or expiry would remove all of a long match's recording at
    // once.
    const std::uint64_t long_bytes = std::min(long_file_bytes, settings_.limit_bytes / 4);
    const RecordingFolder::File* stored = folder_.find(file.name);
    return (stored != nullptr && stored->bytes >= long_bytes) ||
           map.rate().length(file.writer.step() - file.name.first_step) >= long_file_time;
}

void Recorder::begin(const Source& source, const RecordingSection& checkpoint) {
    RecordingTitle title = RecordingTitle::of(*source.map);
    title.match = source.match;
    title.epoch = source.epoch;
    title.unix_ms = wall_time_now().time_since_epoch() / 1ms;
    title.host = host_id_;
    OpenFile file{{source.match, source.epoch, checkpoint.step},
                  {std::move(title), *key_, checkpoint}};
    const std::string bytes = file.writer.take();
    folder_.begin(file.name, bytes);
    open_.emplace(source.match, std::move(file));
    const std::scoped_lock lock(queue_mutex_);
    figures_.bytes_written += bytes.size();
}

void Recorder::end(MatchId match, RecordingEnd why) {
    if (const auto file = open_.extract(match);
        file && folder_.find(file.mapped().name) != nullptr) {
        file.mapped().writer.finish(why);
        store(file.mapped());
    }
}

void Recorder::store(OpenFile& file) {
    if (const std::string bytes = file.writer.take(); !bytes.empty()) {
        folder_.append(file.name, bytes);
        const std::scoped_lock lock(queue_mutex_);
        figures_.bytes_written += bytes.size();
    }
}

void Recorder::note_failure(std::string_view cause) {
    if (const Instant now = SystemClock().now(); now >= next_warning_) {
        next_warning_ = now + warning_interval;
        log(LogLevel::warning,
            "part of a recording is lost: " + std::string(cause) + "; matches go on");
    }
    const std::scoped_lock lock(queue_mutex_);
    ++figures_.failures;
}

std::vector<Recorder::Listed> Recorder::list(MatchId match) {
    const std::scoped_lock lock(disk_mutex_);
    flush();
    const auto growing = open_.find(match);
    std::vector<Listed> listed;
    for (const RecordingFolder::File& file : folder_.files_of(match)) {
        listed.push_back(
            {file.name, file.bytes, growing != open_.end() && growing->second.name == file.name});
    }
    return listed;
}

std::optional<std::string> Recorder::read(const RecordingName& name) {
    std::unique_lock lock(disk_mutex_);
    flush();
    const RecordingFolder::File* file = folder_.find(name);
    if (file == nullptr) {
        return {};
    }
    std::ifstream in(folder_.path_of(name), std::ios::binary);
    const std::uint64_t size = file->bytes;
    lock.unlock();
    std::string bytes(size, '\0');
    return in.read(bytes.data(), std::ssize(bytes)) ? std::optional(std::move(bytes))
                                                    : std::nullopt;
}

RecorderFigures Recorder::figures() const {
    const std::scoped_lock lock(queue_mutex_);
    return figures_;
}

}  // namespace tactus::detail
