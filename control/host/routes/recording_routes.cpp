#include <tactus/control/api/answers.hpp>
#include <tactus/control/api/recording_finder.hpp>
#include <tactus/control/host/routes/recording_routes.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/replay/fork.hpp>

namespace tactus::detail {
namespace {

std::optional<std::string> own_recording(Recorder& recorder, const std::string& name) {
    const std::optional<RecordingName> parts = RecordingName::read(name);
    return parts ? recorder.read(*parts) : std::nullopt;
}

}  // namespace

HttpResponse RecordingRoutes::list_recordings(const Call& call) const {
    const MatchId match = call.match();
    Json recordings = Json::array();
    for (const auto& [name, bytes, is_growing] : recorder.list(match)) {
        recordings.push_back({{"name", name.text()},
                              {"url", "/v1/recordings/" + name.text()},
                              {"epoch", name.epoch},
                              {"first_step", name.first_step.number},
                              {"bytes", bytes},
                              {"growing", is_growing}});
    }
    if (recordings.empty() && !registry.contains(match) && !history.find(match)) {
        throw call.no_such_match();
    }
    return reply(200, {{"recordings", recordings}});
}

HttpResponse RecordingRoutes::get_recording(const Call& call) const {
    return recording_response(call.subject, own_recording(recorder, call.subject));
}

Recording::Unpacked RecordingRoutes::origin_of(const ForkRequest& fork,
                                               const GameType& game) const {
    std::optional<std::string> bytes = own_recording(recorder, fork.recording);
    if (!bytes && cluster != nullptr) {
        bytes = RecordingFinder{*cluster, history}.fetch(fork.recording);
    }
    if (!bytes) {
        throw HttpError(400, "there is no recording \"" + excerpt(fork.recording) +
                                 "\" to fork from; see GET /v1/matches/{id}/recordings");
    }
    return fork_point({fork.recording, std::move(*bytes)}, game, fork.step);
}

}  // namespace tactus::detail
