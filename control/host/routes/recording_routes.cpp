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

RecordingFinder finder_for(const RecordingRoutes& routes, const Call& call) {
    const bool is_disk_only = call.request.headers.contains(disk_only_header);
    return {nullptr, routes.history, is_disk_only ? nullptr : routes.objects};
}

}  // namespace

HttpResponse RecordingRoutes::list_recordings(const Call& call) const {
    const MatchId match = call.match();
    const Json recordings = finder_for(*this, call).list(match, recorder.list(match));
    if (recordings.empty() && !registry.contains(match) && !history.find(match)) {
        throw call.no_such_match();
    }
    return reply(200, {{"recordings", recordings}});
}

HttpResponse RecordingRoutes::get_recording(const Call& call) const {
    std::optional<std::string> bytes = own_recording(recorder, call.subject);
    if (!bytes) {
        bytes = finder_for(*this, call).fetch(call.subject);
    }
    return recording_response(call.subject, std::move(bytes));
}

Recording::Unpacked RecordingRoutes::origin_of(const ForkRequest& fork,
                                               const GameType& game) const {
    std::optional<std::string> bytes = own_recording(recorder, fork.recording);
    if (!bytes) {
        bytes = RecordingFinder{cluster, history, objects}.fetch(fork.recording);
    }
    if (!bytes) {
        throw HttpError(400, "there is no recording \"" + excerpt(fork.recording) +
                                 "\" to fork from; see GET /v1/matches/{id}/recordings");
    }
    return fork_point({fork.recording, std::move(*bytes)}, game, fork.step);
}

}  // namespace tactus::detail
