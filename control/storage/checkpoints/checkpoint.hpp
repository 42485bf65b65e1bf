// A match as it is kept outside its process: versioned, checksummed and compressed.
#pragma once

#include <stdexcept>

#include <tactus/control/storage/checkpoints/instruction_keys.hpp>
#include <tactus/control/storage/checkpoints/match_options.hpp>
#include <tactus/control/storage/history/records.hpp>

namespace tactus::detail {

/// A checkpoint has the second version only if it has options or instruction keys, so that a host
/// of release 0.1 can take any other match over.
inline constexpr std::uint16_t plain_checkpoint_version = 1;
inline constexpr std::uint16_t checkpoint_version = 2;

/// The largest checkpoint, before compression. One that claims more is refused unread.
inline constexpr std::size_t max_checkpoint_bytes = std::size_t{256} << 20;

/// The message names the fault: corrupt, newer, or for another build or map.
class BadCheckpoint : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The checkpoint is intact, but needs another program, build or map.
class UnfitCheckpoint : public BadCheckpoint {
public:
    using BadCheckpoint::BadCheckpoint;
};

struct SavedMatch {
    enum class Kind : std::uint8_t {
        routine,
        move,  ///< Taken from a frozen match, with all that a seamless move needs.
        last,  ///< The match has ended, and only its history is left.
    };

    Kind kind = Kind::routine;
    MatchId match;
    std::uint32_t epoch = 0;
    Step step;
    WallTime time;

    std::string map;
    std::uint64_t build = 0;
    std::uint64_t map_hash = 0;  ///< Of the map as its file has it, without the match's own rules.
    bool is_persistent = false;

    std::string history;  ///< What the history's writer has yet to write.
    std::string state;    ///< What the match saved.

    MatchOptions options{};
    InstructionKeys instruction_keys{};

    std::string pack() const;

    /// Throws a BadCheckpoint.
    static SavedMatch unpack(std::string_view packed);

    friend bool operator==(const SavedMatch&, const SavedMatch&) = default;
};

}  // namespace tactus::detail
