// Records a rig's match, as a host's recorder would, into one file's bytes.
#pragma once

#include <tactus/match/match.hpp>
#include <tactus/replay/recording_writer.hpp>

namespace tactus::detail {

/// Its key is no secret and it reads no clock, so the same run gives the same bytes.
class RigRecorder {
public:
    /// The match must be recorded, and must outlive the recorder.
    explicit RigRecorder(Match& match) : match_(match), recording_(match.recorder().room()) {}

    /// Call it about once a second of match time. Returns the file's next bytes.
    std::string take();

    /// Returns the file's last bytes.
    std::string finish();

private:
    Match& match_;
    std::vector<std::uint8_t> recording_;
    SigningKey key_{sha256({bytes_of("tactus simulator")})};
    std::optional<RecordingWriter> writer_;
};

}  // namespace tactus::detail
