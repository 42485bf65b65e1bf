// Matches that bots play, as the bytes of their recordings.
#pragma once

#include <tactus/app/simulator/rig.hpp>
#include <tactus/app/simulator/rig_recorder.hpp>
#include <tactus/replay/recording.hpp>

namespace tactus::detail {

class RecordedRig {
public:
    explicit RecordedRig(const HostedMap& hosted, std::uint64_t seed = 1,
                         const RecordedCheckpoint* origin = nullptr)
        : rig({.id = {seed}, .hosted = hosted, .seed = seed, .endless = true, .is_recorded = true},
              origin) {}

    RecordedRig& with_bots(int count) {
        for (int index = 0; index < count; ++index) {
            rig.join({.round_trip = 40ms + 30ms * index, .loss = 0.02});
        }
        return *this;
    }

    RecordedRig& play(int seconds) {
        for (; seconds > 0; --seconds) {
            rig.run_for(1s);
            bytes_ += recorder_.take();
        }
        return *this;
    }

    std::string finish() { return bytes_ + recorder_.finish(); }

    Rig rig;

private:
    RigRecorder recorder_{rig.match()};
    std::string bytes_;
};

}  // namespace tactus::detail
