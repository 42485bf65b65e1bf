// A host's recordings on its disk: their names, their sizes, and which must go.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include <tactus/control/storage/recordings/settings.hpp>
#include <tactus/core/ids.hpp>

namespace tactus::detail {

/// "MATCH-EPOCH-STEP.tactus", by the file's first step.
struct RecordingName {
    MatchId match;
    std::uint32_t epoch = 0;
    Step first_step;

    std::string text() const;

    /// None unless `text` gives the same again, so a name can never be a path.
    static std::optional<RecordingName> read(std::string_view text);

    friend auto operator<=>(const RecordingName&, const RecordingName&) = default;
};

/// Any thread may call it, and one at a time for each file. No file is kept open, so there may be
/// one for each of 10,000 matches.
class RecordingFolder {
public:
    struct File {
        RecordingName name;
        std::uint64_t bytes = 0;
        std::filesystem::file_time_type written_at;

        /// Or when it was found. It tells the file from a later one of the same name.
        Instant begun_at;
        bool is_growing = false;
    };

    /// Lists the files that are there. The folder need not exist.
    RecordingFolder(std::filesystem::path path, const RecordingSettings& settings);

    /// Each throws a std::system_error. A file that was begun is left with what reached it, and one
    /// that could not be begun is removed. `begin` replaces a file of the same name.
    void begin(const RecordingName& name, std::string_view bytes);
    void append(const RecordingName& name, std::string_view bytes);

    /// Nothing more will be appended to the files that the match has now.
    void close(MatchId match);

    /// From `offset` to the size that `file` gives. None if that cannot be read.
    std::optional<std::string> read(const File& file, std::uint64_t offset = 0) const;

    /// Unless another of the same name has been begun since.
    void remove(const File& file);

    /// Whether the disk has the room that the settings ask to be left.
    bool has_room() const;

    /// Removes what is too old or too much, and gives how many files that was.
    int expire();

    std::optional<File> find(const RecordingName& name) const;
    std::vector<File> files_of(MatchId match) const;
    std::vector<File> files() const;  ///< By name.
    std::string path_of(const RecordingName& name) const {
        return path_.native() + '/' + name.text();
    }
    std::uint64_t bytes() const;

private:
    void write(const RecordingName& name, std::string_view bytes, int flags);

    // The caller has the mutex.
    void note(const File& file);
    void forget(const RecordingName& name);

    std::filesystem::path path_;
    RecordingSettings settings_;

    mutable std::mutex mutex_;  ///< Guards the rest. Only `remove` uses the disk while it has it.
    std::map<RecordingName, File> files_;
    std::set<std::pair<std::filesystem::file_time_type, RecordingName>> by_age_;
    std::uint64_t bytes_ = 0;
};

}  // namespace tactus::detail
