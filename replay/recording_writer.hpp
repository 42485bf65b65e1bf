// Turns a recording buffer's sections into the bytes of one file. Storing them is the caller's
// work.
#pragma once

#include <utility>

#include <tactus/replay/file_format.hpp>

namespace tactus::detail {

class RecordingWriter {
public:
    /// Starts with a checkpoint, of either kind. The key must outlive it.
    RecordingWriter(RecordingTitle title, const SigningKey& key, const RecordingSection& first);

    /// Adds a section that follows the last: step inputs, or the checkpoint that they lead to.
    void add(const RecordingSection& section);
    void finish(RecordingEnd why);

    /// The file's bytes that have been made since the last call.
    std::string take() { return std::exchange(made_, {}); }

    Step step() const { return step_; }

private:
    void add_block(BlockHeader::Kind kind, Bytes body);

    const SigningKey& key_;
    Step step_;
    Digest digest_{};
    std::string made_;
};

}  // namespace tactus::detail
