// What the writer and the reader of a recording's file agree on. docs/recordings.md specifies it.
//
// A file is a run of blocks, each signed together with all that came before it. So whatever is left
// after a crash is a whole recording of a shorter match, with nothing unsigned in it.
#pragma once

#include <stdexcept>

#include <tactus/match/recording/sections.hpp>
#include <tactus/replay/signature.hpp>

namespace tactus::detail {

inline constexpr std::string_view recording_magic = "TACTUSRC";
inline constexpr std::uint16_t recording_version = 1;
inline constexpr std::string_view recording_extension = ".tactus";

/// The largest block, before or after compression. One that claims more is refused unread.
inline constexpr std::size_t max_block_bytes = std::size_t{258} << 20;

/// The message says what is wrong: not a recording, newer, damaged, or of another build.
class BadRecording : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct BlockHeader {
    /// The numbers are stored.
    enum class Kind : std::uint8_t { title = 1, checkpoint = 2, steps = 3, end = 4 };

    static constexpr std::size_t size = 1 + 8 + 4 + 4;

    Kind kind = Kind::title;
    Step step;
    std::uint32_t body_bytes = 0;

    std::array<std::uint8_t, size> bytes() const;

    /// None if its check value is wrong. That tells a changed length from a file that is cut short.
    static std::optional<BlockHeader> read(Bytes bytes);
};

/// The first block: what is recorded, and by whom.
struct RecordingTitle {
    Key signer{};
    MatchId match;
    std::uint32_t epoch = 0;
    std::int64_t unix_ms = 0;  ///< When the file was begun. Zero from the simulator.
    std::string host;
    std::string game;
    std::uint32_t game_version = 0;
    std::uint64_t build_id = 0;
    std::string map;
    std::uint16_t steps_per_second = 0;
    std::string compiled_map;

    /// With the game and the map filled in.
    static RecordingTitle of(const Map& map);

    std::string write() const;
    static std::optional<RecordingTitle> read(Bytes body);
};

/// Why a file ends. The numbers are stored.
enum class RecordingEnd : std::uint8_t {
    cut_short = 0,  ///< No end block: the file is still being written, or its host died.
    match_ended = 1,
    match_left = 2,  ///< The match moved to another host, or will resume after a restart.
    continued = 3,   ///< The recording goes on in the host's next file.
    broken_off = 4,  ///< The host could not keep up. Its next file starts later.
};

inline constexpr std::array<std::string_view, 5> recording_end_names{
    "cut_short", "match_ended", "match_left", "continued", "broken_off"};

inline constexpr std::string_view block_digest_label = "tactus recording";

/// The digest that a block's signature covers. `before` is the digest of the block before, or of
/// the file's start.
Digest block_digest(const Digest& before, Bytes header, Bytes body);

std::string compressed(Bytes bytes);
std::optional<std::string> decompressed(Bytes bytes);

}  // namespace tactus::detail
