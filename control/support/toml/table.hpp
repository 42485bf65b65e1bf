// Reading a user's TOML file key by key. There is no separate schema: a key that the code never
// reads is unknown, and the keys that it reads make up the effective configuration.
#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace tactus::detail {

struct ConfigSection;

/// A config file is written by hand, so a larger one is the wrong file, and is refused.
inline constexpr std::size_t max_config_bytes = std::size_t{1} << 20;

/// A handle on one table of a document. Copies share what has been read, so a document belongs to
/// one thread at a time. Every error is an InputError: "FILE:LINE: tick.min_ms: problem; fix".
class ConfigTable {
public:
    static ConfigTable load(const std::filesystem::path& path);

    /// `name` stands for the file, in messages and in `path()`.
    static ConfigTable parse(std::string_view text, const std::filesystem::path& name);

    /// Takes the keys that are missing here from another file. Tables merge key by key; a list is
    /// taken whole or not at all. Call it on the root, before reading.
    void underlay(const ConfigTable& defaults);

    // An absent key gives the fallback, unchecked. Bounds include both ends.
    std::int64_t integer(std::string_view key, std::int64_t fallback, std::int64_t min,
                         std::int64_t max) const;
    double number(std::string_view key, double fallback, double min, double max) const;
    bool boolean(std::string_view key, bool fallback) const;
    std::string text(std::string_view key, std::string_view fallback) const;

    /// The index of the option that the key names.
    std::size_t choice(std::string_view key, std::span<const std::string_view> options,
                       std::size_t fallback_index) const;
    std::size_t choice(std::string_view key, std::initializer_list<std::string_view> options,
                       std::size_t fallback_index) const {
        return choice(key, std::span{options}, fallback_index);
    }

    // An absent key gives an empty list, and a lone value a list of one.
    std::vector<double> numbers(std::string_view key, std::size_t min_count, std::size_t max_count,
                                double min, double max) const;
    std::vector<std::string> texts(std::string_view key) const;
    std::vector<ConfigTable> tables(std::string_view key) const;

    /// An absent key gives an empty table.
    ConfigTable table(std::string_view key) const;

    /// As `table`, but a list will do too: its items get the keys 0, 1 and so on.
    ConfigTable numbered(std::string_view key) const;

    // These only look: a key that is present must still be read, or it counts as unknown.
    bool has(std::string_view key) const;
    bool is_table(std::string_view key) const;
    std::vector<std::string> keys() const;

    /// Fails if the key is absent. `example` is a value as TOML spells it, or a whole line.
    void require(std::string_view key, std::string_view example) const;

    /// Throws an error at the key's line, or at this table's if the key is absent or empty.
    [[noreturn]] void fail(std::string_view key, std::string_view problem_and_fix) const;

    /// Fails on the first key, here or below, that was never read. Call it on the root, last.
    void reject_unknown_keys() const;

    // All that was read, here and below, with the values in effect.
    nlohmann::ordered_json effective_json() const;
    std::string effective_toml() const;

    /// The document's own file.
    std::filesystem::path path() const;

    /// The file that gave the key its value, which after `underlay` may be another.
    std::filesystem::path path_of(std::string_view key) const;

private:
    struct Document;

    ConfigTable(std::shared_ptr<Document> document, ConfigSection& section);

    std::shared_ptr<Document> document_;
    ConfigSection* section_;
};

}  // namespace tactus::detail
