#include <tactus/app/simulator/rig_profiler.hpp>

namespace tactus::detail {
namespace {

void add_traffic(const NetcodeProfile& part, NetcodeProfile& sum) {
    using Row = NetcodeProfile::Traffic;
    const auto key = [](const Row& row) {
        return std::tuple(row.direction, row.category, row.name, row.field);
    };
    sum.seconds = std::max(sum.seconds, part.seconds);
    sum.player_seconds += part.player_seconds;
    sum.packets_down += part.packets_down;
    sum.packets_up += part.packets_up;
    for (const Row& row : part.traffic) {
        if (const auto same = std::ranges::find(sum.traffic, key(row), key);
            same != sum.traffic.end()) {
            same->bytes += row.bytes;
            same->count += row.count;
        } else {
            sum.traffic.push_back(row);
        }
    }
    std::ranges::stable_sort(sum.traffic, std::greater(), &Row::bytes);
}

}  // namespace

void RigProfiler::watch(Match& match) {
    std::shared_ptr<MatchProfiler>& profiler = profilers_[match.plan().id];
    if (!profiler) {
        profiler = std::make_shared<MatchProfiler>(match.plan().hosted.map, MatchProfiler::Plan{});
    }
    if (match.profiler() == nullptr && &match.map() == &profiler->map()) {
        std::shared_ptr<MatchProfiler> given = profiler;
        match.start_profile(given, rig_.now());
    }
}

void RigProfiler::watch_clients() {
    for (int index = 0; index < rig_.players(); ++index) {
        Client& client = rig_.player(index).client();
        if (client.state() == ClientState::playing && !client.profiler().log()) {
            client.set_profiling(true);
            logs_.push_back({client.seat(), client.profiler().log()});
        }
    }
}

NetcodeProfile RigProfiler::describe(std::vector<SeatMisprediction> more) const {
    if (profilers_.empty()) {
        return {};
    }
    for (const auto& [seat, log] : logs_) {
        log->append_to(more, seat);
    }
    NetcodeProfile profile;
    for (const auto& [id, profiler] : profilers_) {
        add_traffic(profiler->results().describe(), profile);
    }
    describe_mispredictions(profilers_.begin()->second->map().game(), more, profile);
    return profile;
}

}  // namespace tactus::detail
