// A recording's file, read and found to be what its signer wrote. None of this needs the game.
#pragma once

#include <filesystem>

#include <tactus/replay/file_format.hpp>

namespace tactus::detail {

/// The largest file that is read. A host's files are far shorter. The simulator's reach this after
/// about a day of play.
inline constexpr std::uintmax_t max_recording_bytes = std::uintmax_t{1} << 30;

class Recording {
public:
    /// A checkpoint, or a run of step inputs that ends at its step.
    struct Block {
        bool is_checkpoint = false;
        Step step;
        Bytes body;
    };

    /// A checkpoint with the bytes that it points into.
    struct Unpacked {
        std::unique_ptr<const std::string> bytes;
        RecordedCheckpoint checkpoint;
    };

    struct Link {
        Step step;
        Digest previous;
        Digest digest;
    };

    /// Checks every signature. Throws a BadRecording, whose message starts with `name`.
    Recording(std::string name, std::string bytes);
    static Recording load(const std::filesystem::path& file);

    const std::string& name() const { return name_; }
    const RecordingTitle& title() const { return title_; }
    std::size_t size() const { return bytes_->size(); }
    RecordingEnd end() const { return end_; }

    /// The first is a checkpoint.
    std::span<const Block> blocks() const { return blocks_; }
    Step first_step() const { return blocks_.front().step; }
    Step last_step() const { return blocks_.back().step; }

    /// The index of the last checkpoint at or before the step, or else of the first.
    std::size_t checkpoint_before(Step step) const;

    Unpacked unpack(const Block& checkpoint) const;
    std::vector<Landmark> landmarks() const;

    /// Works every link out again from the checkpoints and landmarks. Throws if they do not chain.
    std::vector<Link> links() const;

    /// The game and build that made the recording. Throws if it is not among `games`.
    const GameType& game_among(std::span<const GameType* const> games) const;

    [[noreturn]] void fail(const std::string& problem) const;

private:
    void read_start(ByteReader& in) const;
    void take(const BlockHeader& header, Bytes body, std::size_t offset);
    [[noreturn]] void fail_at(std::size_t offset, std::string_view problem) const;

    std::string name_;
    std::unique_ptr<const std::string>
        bytes_;  ///< On the heap, so that a move keeps the views good.
    RecordingTitle title_;
    std::vector<Block> blocks_;
    RecordingEnd end_ = RecordingEnd::cut_short;
};

}  // namespace tactus::detail
