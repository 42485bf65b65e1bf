// Compiled maps in a client's folders. A file holds the map's bytes and is named by their hash, so
// its name both finds it and shows whether it is whole.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tactus/core/bytes.hpp>

namespace tactus::detail {

/// Sixteen hex digits and ".tactusmap".
std::string map_file_name(std::uint64_t hash);

/// For one thread at a time. Several processes may share the folders.
class MapFiles {
public:
    /// The paths are UTF-8. An empty one is not used.
    struct Settings {
        std::string shipped_folder;  ///< Only read.
        std::string cache_folder;    ///< Made when it is first needed.
        std::uint64_t cache_bytes = 0;
        std::uint64_t max_map_bytes = 0;  ///< A longer file is not read.
    };

    explicit MapFiles(Settings settings);

    /// Waits for a write that has begun, or a game that quits would download the map again.
    ~MapFiles();

    /// Empty unless a whole copy is found. A damaged one in the cache is removed.
    std::vector<std::uint8_t> load(std::uint64_t hash);

    /// Writes to the cache on a thread of its own, after removing the maps that have been unused
    /// for longest if there is no room.
    void save(std::uint64_t hash, Bytes compiled);

    /// The latest failure, or empty. None stops the game: the map is downloaded instead.
    std::string problem() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace tactus::detail
