#include <tactus/app/simulator/rig_profiler.hpp>

namespace tactus::detail {

void RigProfiler::watch_match() {
    Match& match = rig_.match();
    if (!profiler_) {
        profiler_ = std::make_shared<MatchProfiler>(match.plan().hosted.map, MatchProfiler::Plan{});
    }
    if (match.profiler() == nullptr && &match.map() == &profiler_->map()) {
        std::shared_ptr<MatchProfiler> given = profiler_;
        match.start_profile(given, rig_.now());
    }
}

void RigProfiler::watch() {
    watch_match();
    for (int index = 0; index < rig_.players(); ++index) {
        Client& client = rig_.player(index).client();
        if (client.state() == ClientState::playing && !client.profiler().log()) {
            client.set_profiling(true);
            logs_.push_back({client.seat(), client.profiler().log()});
        }
    }
}

NetcodeProfile RigProfiler::describe(std::vector<SeatMisprediction> more) const {
    if (!profiler_) {
        return {};
    }
    for (const auto& [seat, log] : logs_) {
        log->append_to(more, seat);
    }
    NetcodeProfile profile = profiler_->results().describe();
    describe_mispredictions(profiler_->map().game(), more, profile);
    return profile;
}

}  // namespace tactus::detail
