// Records a rig's match, as a host's recorder would, into one file's bytes.
#pragma once

#include <tactus/match/match.hpp>
#include <tactus/replay/recording_writer.hpp>

namespace tactus::detail {

/// Its key is no secret and it reads no clock, so the same run gives the same bytes.
class RigRecorder {
public:
    /// The match must keep a reel, and outlive it.
    explicit RigRecorder(Match& match) : match_(match), recording_(match.recorder().room()) {}

    /// About once a second of the match. Gives the file's next bytes.
    std::string take();

    /// Gives its last bytes.
    std::string finish();

private:
    Match& match_;
    std::vector<std::uint8_t> recording_;
    SigningKey key_{sha256({bytes_of("tactus simulator")})};
    std::optional<RecordingWriter> writer_;
};

}  // namespace tactus::detail
