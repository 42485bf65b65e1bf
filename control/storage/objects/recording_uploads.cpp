#include <tactus/control/storage/objects/recording_uploads.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {
namespace {

/// A reader fetches them one by one, within a request's deadline. So after this many the file is
/// sent again from its start, as one part.
constexpr int most_recording_parts = 24;

}  // namespace

RecordingUploads::Progress RecordingUploads::progress_of(const RecordingFolder::File& file) const {
    const auto found = progress_.find(file.name);
    const bool is_known = found != progress_.end() && found->second.begun_at == file.begun_at;
    return is_known ? found->second : Progress{file.begun_at, file.begun_at};
}

std::vector<Upload> RecordingUploads::waiting() {
    const std::scoped_lock lock(mutex_);
    const std::vector<RecordingFolder::File> files = folder_.files();
    std::erase_if(progress_, [&](const auto& known) {
        return !std::ranges::binary_search(files, known.first, {}, &RecordingFolder::File::name);
    });
    std::vector<Upload> uploads;
    for (const RecordingFolder::File& file : files) {
        const Progress progress = progress_of(file);
        if (!file.is_growing || file.bytes > progress.bytes) {
            uploads.push_back({file.bytes - progress.bytes, progress.sent_at, !file.is_growing,
                               [this, name = file.name](const std::stop_token& stop) {
                                   return send(name, stop);
                               }});
        }
    }
    return uploads;
}

std::uint64_t RecordingUploads::send(const RecordingName& name, const std::stop_token& stop) {
    const Instant now = SystemClock().now();
    const std::optional<RecordingFolder::File> file = folder_.find(name);
    if (!file) {
        return 0;
    }
    std::unique_lock lock(mutex_);
    const Progress before = progress_of(*file);
    lock.unlock();
    const bool goes_on = file->is_growing && before.parts < most_recording_parts;
    const std::uint64_t offset = goes_on ? before.bytes : 0;
    const std::optional<std::string> bytes = folder_.read(*file, offset);
    if (!bytes) {
        if (std::filesystem::exists(folder_.path_of(name))) {
            throw std::runtime_error("cannot read " + folder_.path_of(name));
        }
        folder_.remove(*file);
        return 0;
    }
    if (file->is_growing) {
        stored_.put_part(name, offset, *bytes, stop);
        lock.lock();
        progress_[name] = {file->begun_at, now, file->bytes, goes_on ? before.parts + 1 : 1};
    } else {
        stored_.put_whole(name, *bytes, stop);
        folder_.remove(*file);
    }
    return bytes->size();
}

}  // namespace tactus::detail
