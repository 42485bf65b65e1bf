#include <tactus/control/api/answers.hpp>
#include <tactus/control/api/requests.hpp>
#include <tactus/control/host/routes/host_api.hpp>
#include <tactus/control/support/input_error.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>

namespace tactus::detail {

HttpResponse HostApi::answer(const Call& call) {
    try {
        return dispatch(call);
    } catch (const ShardUnresponsive& error) {
        return problem(503, error.what());
    } catch (const NoRoom& error) {
        return problem(503, error.what());
    } catch (const UnfitCheckpoint& error) {
        return problem(422, error.what());
    } catch (const BadRecording& error) {
        return problem(422, error.what());
    }
}

HttpResponse HostApi::dispatch(const Call& call) {
    switch (call.operation) {
        case Operation::readiness: return readiness();
        case Operation::metrics: return {200, "text/plain; version=0.0.4", parts_.metrics()};
        case Operation::list_maps: return describe_maps(std::array{parts_.status.describe()});
        case Operation::list_hosts: return describe_hosts(std::array{parts_.status.describe()});
        case Operation::list_shards: return list_shards(call);
        case Operation::reload: return reload();
        case Operation::cordon:
        case Operation::drain: return cordon_or_drain(call);
        case Operation::create_match: return create_match(call);
        case Operation::list_matches: return list_matches(call);
        case Operation::find_player: return find_player(call);
        case Operation::get_match:
        case Operation::list_players: return look_at_match(call);
        case Operation::get_level:
        case Operation::get_world: return show_match(call);
        case Operation::list_recordings: return list_recordings(call);
        case Operation::get_recording: return get_recording(call);
        case Operation::resume: return resume(call);
        case Operation::arrive: return arrive(call);
        default: return change_match(call);
    }
}

HttpResponse HostApi::readiness() {
    if (is_stopping_ || parts_.status.is_draining()) {
        return problem(503, is_stopping_ ? "the server is shutting down" : "the host is draining");
    }
    for (int shard = 0; shard < parts_.host.shards(); ++shard) {
        parts_.host.call(shard, [](Shard&) {});
    }
    return {200, "text/plain", "ready\n"};
}

HttpResponse HostApi::reload() {
    try {
        const int retuned = parts_.reload();
        return reply(200, {{"maps", parts_.maps.current()->size()}, {"matches_retuned", retuned}});
    } catch (const InputError& error) {
        return problem(422, error.what());
    }
}

HttpResponse HostApi::cordon_or_drain(const Call& call) {
    const bool drains = call.operation == Operation::drain;
    const Body body =
        Body::if_any(call.request, drains ? Body::Names{"host"} : Body::Names{"host", "cordoned"});
    if (body.has("host") && !is_called(parts_.status.identity(), body.text("host"))) {
        return problem(404, "this is not the host \"" + excerpt(body.text("host")) +
                                "\"; ask that one, or a coordinator");
    }
    if (drains) {
        parts_.status.drain();
    } else {
        parts_.status.cordon(body.flag("cordoned", true));
    }
    return reply(drains ? 202 : 200, describe_host(parts_.status.describe()));
}

HttpResponse HostApi::resume(const Call& call) {
    const Body body(call.request, {"epoch", "frozen_at"});
    const auto epoch = static_cast<std::uint32_t>(body.count("epoch", UINT32_MAX - 1));
    const Step frozen_at{static_cast<std::int64_t>(body.count("frozen_at", max_step_number))};
    if (parts_.cluster == nullptr || is_stopping_ || parts_.status.is_draining() ||
        parts_.status.is_cordoned()) {
        return problem(503, "this host takes no matches");
    }
    try {
        const int shard = parts_.lifecycle.resume(
            call.match(), epoch, body.has("frozen_at") ? std::optional(frozen_at) : std::nullopt);
        return {.headers = {{shard_header, std::to_string(shard)}}};
    } catch (const TakeoverRefused& error) {
        return problem(409, error.what());
    } catch (const BadCheckpoint& error) {
        log(LogLevel::error, "match " + call.subject + ": not resumed: " + error.what());
        return problem(422, error.what());
    }
}

HttpResponse HostApi::arrive(const Call& call) {
    const Body body(call.request, {"player", "team", "luggage", "build", "serial"});
    PlayerInfo player{std::string_view(body.player()),
                      static_cast<Team>(body.count("team", max_teams - 1))};
    const std::optional<std::string> luggage = percent_decoded(body.text("luggage"));
    if (!luggage || !player.luggage.assign(bytes_of(*luggage))) {
        body.fail("luggage", "is malformed or too long");
    }
    const std::optional<TravelDestination> seat =
        parts_.travel.receive(call.match(), body.count("build", UINT64_MAX), player,
                              body.count("serial", UINT64_MAX) | 1);
    return seat ? reply(201, {{"seat", seat->grant.seat.index}, {"shard", seat->shard}})
                : problem(409, "the match has no seat for them");
}

}  // namespace tactus::detail
