#include <algorithm>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <random>
#include <thread>

#include <tactus/core/hash.hpp>
#include <tactus/core/time.hpp>
#include <tactus/net/io/client/map_files.hpp>

namespace tactus::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view hex_digits = "0123456789abcdef";
constexpr std::size_t hash_digits = 16;
constexpr std::string_view map_suffix = ".tactusmap";
constexpr std::string_view draft_suffix = ".tactusdraft";

/// A draft that nobody has written to for this long was left by a process that died.
constexpr Duration draft_lifetime = 10min;

fs::path path_of(const std::string& utf8) {
    return std::u8string(utf8.begin(), utf8.end());
}

std::string utf8_of(const fs::path& path) {
    const std::u8string text = path.u8string();
    return {text.begin(), text.end()};
}

std::string name_with(std::uint64_t number, std::string_view suffix) {
    std::string name(hash_digits, '0');
    for (auto digit = name.rbegin(); digit != name.rend(); ++digit, number >>= 4) {
        *digit = hex_digits[number & 15];
    }
    return name.append(suffix);
}

/// The cache may share its folder with the game's own files, which must be left alone.
bool is_named_with(const fs::path& file, std::string_view suffix) {
    const std::string name = utf8_of(file.filename());
    return name.find_first_not_of(hex_digits) == hash_digits && name.substr(hash_digits) == suffix;
}

/// Empty unless the whole file has that hash.
std::vector<std::uint8_t> read_map(const fs::path& file, std::uint64_t hash,
                                   std::uint64_t max_bytes) {
    const std::uintmax_t size = fs::file_size(file);
    std::vector<std::uint8_t> bytes(size <= max_bytes ? size : 0);
    std::ifstream in(file, std::ios::binary);
    if (!in.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
        throw std::system_error(errno, std::generic_category());
    }
    return hash_bytes(bytes) == hash ? std::move(bytes) : std::vector<std::uint8_t>{};
}

/// Removes maps, least lately used first, until all that is ours takes no more than `room`.
void make_room(const fs::path& folder, std::uint64_t room) {
    struct Cached {
        fs::file_time_type used_at;
        std::uintmax_t bytes;
        fs::path file;
    };
    std::vector<Cached> maps;
    std::uint64_t total = 0;
    std::error_code error;  // Another process may remove a file at any moment.
    for (const fs::path& file : fs::directory_iterator(folder)) {
        const bool is_draft = is_named_with(file, draft_suffix);
        if (!is_draft && !is_named_with(file, map_suffix)) {
            continue;
        }
        const Cached found{fs::last_write_time(file, error), fs::file_size(file, error), file};
        if (error) {
            continue;
        }
        if (!is_draft) {
            maps.push_back(found);
            total += found.bytes;
        } else if (found.used_at < fs::file_time_type::clock::now() - draft_lifetime) {
            fs::remove(file, error);
        } else {
            total += found.bytes;
        }
    }
    std::ranges::sort(maps, {}, &Cached::used_at);
    for (auto oldest = maps.begin(); oldest != maps.end() && total > room; ++oldest) {
        fs::remove(oldest->file, error);
        total -= error ? 0 : oldest->bytes;
    }
}

/// Under another name first, so that no reader finds half of it. There is no sync: a file that a
/// power cut damages fails its hash.
void write_map(const fs::path& folder, std::uint64_t hash, Bytes compiled) {
    std::random_device random;
    const fs::path draft =
        folder / name_with(std::uint64_t{random()} << 32 | random(), draft_suffix);
    std::ofstream out(draft, std::ios::binary);
    out.write(reinterpret_cast<const char*>(compiled.data()), std::ssize(compiled));
    out.close();
    std::error_code error(out ? 0 : errno != 0 ? errno : EIO, std::generic_category());
    if (!error) {
        fs::rename(draft, folder / map_file_name(hash), error);
    }
    if (error) {
        std::error_code ignored;
        fs::remove(draft, ignored);
        throw std::system_error(error);
    }
}

}  // namespace

std::string map_file_name(std::uint64_t hash) {
    return name_with(hash, map_suffix);
}

struct MapFiles::Parts {
    void note(std::string text) {
        const std::scoped_lock lock(mutex);
        problem = std::move(text);
    }

    std::vector<std::uint8_t> load(const std::string& folder, std::uint64_t hash, bool is_cache) {
        const std::string name = folder + "/" + map_file_name(hash);
        try {
            const fs::path file = path_of(name);
            if (folder.empty() || !fs::exists(file)) {
                return {};
            }
            std::vector<std::uint8_t> bytes = read_map(file, hash, settings.max_map_bytes);
            std::error_code ignored;
            if (bytes.empty()) {
                note("the map " + name + " is damaged or cut short");
            }
            if (is_cache && bytes.empty()) {
                fs::remove(file, ignored);
            } else if (is_cache) {
                fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
            }
            return bytes;
        } catch (const std::system_error& error) {
            note("cannot read the map " + name + ": " + error.code().message());
            return {};
        }
    }

    void save(std::uint64_t hash, Bytes compiled) {
        try {
            const fs::path folder = path_of(settings.cache_folder);
            fs::create_directories(folder);
            make_room(folder, settings.cache_bytes - compiled.size());
            write_map(folder, hash, compiled);
        } catch (const std::system_error& error) {
            note("cannot keep a map in " + settings.cache_folder + ": " + error.code().message());
        }
    }

    const Settings settings;
    std::mutex mutex;  ///< For `problem`, which the writer sets too.
    std::string problem;
    std::jthread writer;
};

MapFiles::MapFiles(Settings settings) : parts_(new Parts{std::move(settings)}) {}

MapFiles::~MapFiles() = default;

std::vector<std::uint8_t> MapFiles::load(std::uint64_t hash) {
    std::vector<std::uint8_t> shipped = parts_->load(parts_->settings.shipped_folder, hash, false);
    return !shipped.empty() ? std::move(shipped)
                            : parts_->load(parts_->settings.cache_folder, hash, true);
}

void MapFiles::save(std::uint64_t hash, Bytes compiled) {
    const Settings& settings = parts_->settings;
    if (settings.cache_folder.empty()) {
        return;
    }
    if (compiled.size() > settings.cache_bytes) {
        parts_->note("a map of " + std::to_string(compiled.size()) +
                     " bytes is not kept, since the cache may hold only " +
                     std::to_string(settings.cache_bytes));
        return;
    }
    try {
        // Each writer waits for the one before it, so that this thread need not.
        parts_->writer =
            std::jthread([parts = parts_.get(), hash, earlier = std::move(parts_->writer),
                          copy = std::vector(compiled.begin(), compiled.end())]() mutable {
                earlier = {};
                parts->save(hash, copy);
            });
    } catch (const std::exception& error) {
        parts_->note("cannot keep a map in " + settings.cache_folder + ": " + error.what());
    }
}

std::string MapFiles::problem() const {
    const std::scoped_lock lock(parts_->mutex);
    return parts_->problem;
}

}  // namespace tactus::detail
