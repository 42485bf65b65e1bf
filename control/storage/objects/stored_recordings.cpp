#include <fmt/core.h>

#include <tactus/control/storage/objects/stored_recordings.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {
namespace {

constexpr std::string_view part_infix = ".part-";
constexpr const char* recording_content_type = "application/octet-stream";

/// A file's parts are removed once, just after its whole has been stored.
constexpr int recording_fetch_tries = 2;

std::string recordings_prefix(MatchId match) {
    return "recordings/v1/" + to_string(match) + "/";
}

std::string whole_key(const RecordingName& name) {
    return recordings_prefix(name.match) + name.text();
}

std::string part_key(const RecordingName& name, std::uint64_t offset) {
    return fmt::format("{}{}{:012}", whole_key(name), part_infix, offset);
}

/// The sizes of one file's objects.
struct RecordingObjects {
    std::optional<std::uint64_t> whole;
    std::map<std::uint64_t, std::uint64_t> parts;  ///< By offset.

    /// As far as they follow on from the file's start.
    std::uint64_t bytes_in_parts() const {
        std::uint64_t end = 0;
        for (const auto& [offset, bytes] : parts) {
            end += offset == end ? bytes : 0;
        }
        return end;
    }

    /// The parts are longer if the host has begun another file of the same name.
    bool is_whole() const { return whole && *whole >= bytes_in_parts(); }
};

std::map<RecordingName, RecordingObjects> by_recording(const std::vector<StoredObject>& objects) {
    std::map<RecordingName, RecordingObjects> files;
    for (const auto& [key, bytes] : objects) {
        const std::string_view file = std::string_view(key).substr(key.rfind('/') + 1);
        const std::size_t infix = file.find(part_infix);
        const std::optional<RecordingName> name = RecordingName::read(file.substr(0, infix));
        if (name && key == whole_key(*name)) {
            files[*name].whole = bytes;
        } else if (name && infix != std::string_view::npos) {
            const auto offset = parse_unsigned(file.substr(infix + part_infix.size()));
            if (offset && key == part_key(*name, *offset)) {
                files[*name].parts[*offset] = bytes;
            }
        }
    }
    return files;
}

/// None if a part has gone since it was listed.
std::optional<std::string> join_parts(ObjectStore& store, const RecordingName& name,
                                      const RecordingObjects& objects) {
    std::string file;
    for (const auto& [offset, bytes] : objects.parts) {
        if (offset == file.size()) {
            const std::optional<std::string> part = store.get(part_key(name, offset));
            if (!part) {
                return {};
            }
            file += *part;
        }
    }
    return file;
}

}  // namespace

std::vector<StoredRecordings::Listed> StoredRecordings::list(MatchId match) const {
    std::vector<Listed> listed;
    for (const auto& [name, objects] : by_recording(store.list_all(recordings_prefix(match)))) {
        if (objects.is_whole()) {
            listed.push_back({name, *objects.whole, true});
        } else if (objects.bytes_in_parts() > 0) {
            listed.push_back({name, objects.bytes_in_parts(), false});
        }
    }
    return listed;
}

std::optional<std::string> StoredRecordings::fetch(const RecordingName& name) const {
    for (int tries = 0; tries < recording_fetch_tries; ++tries) {
        const RecordingObjects objects = by_recording(store.list_all(whole_key(name)))[name];
        if (objects.is_whole() || objects.bytes_in_parts() == 0) {
            break;
        }
        if (std::optional<std::string> file = join_parts(store, name, objects)) {
            return file;
        }
    }
    return store.get(whole_key(name));
}

void StoredRecordings::put_part(const RecordingName& name, std::uint64_t offset,
                                std::string_view bytes, const std::stop_token& stop) const {
    store.put(part_key(name, offset), bytes, recording_content_type, stop);
}

void StoredRecordings::put_whole(const RecordingName& name, std::string_view bytes,
                                 const std::stop_token& stop) const {
    store.put(whole_key(name), bytes, recording_content_type, stop);
    try {
        for (const StoredObject& part :
             store.list_all(whole_key(name) + std::string(part_infix), stop)) {
            store.remove(part.key, stop);
        }
    } catch (const ObjectStoreError& error) {
        if (error.status() != 403) {
            throw;
        }
        log(LogLevel::debug, "the parts of " + name.text() + " stay: " + error.what());
    }
}

}  // namespace tactus::detail
