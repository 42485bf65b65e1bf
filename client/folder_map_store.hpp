// A client's maps on disk: those shipped with the game, and a cache of those that it downloaded.
#pragma once

#include <tactus/client/config.hpp>
#include <tactus/core/limits.hpp>
#include <tactus/net/io/client/map_files.hpp>

namespace tactus::detail {

class FolderMapStore final : public MapStore {
public:
    explicit FolderMapStore(const ClientOptions& options)
        : files_({options.shipped_maps_folder, options.map_cache_folder, options.map_cache_bytes,
                  max_transfer_bytes}) {}

    std::vector<std::uint8_t> load(std::uint64_t hash) override { return files_.load(hash); }
    void save(std::uint64_t hash, Bytes compiled) override { files_.save(hash, compiled); }

    std::string problem() const { return files_.problem(); }

private:
    MapFiles files_;
};

}  // namespace tactus::detail
