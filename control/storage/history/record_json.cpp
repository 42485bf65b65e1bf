#include <cmath>

#include <tactus/control/storage/history/record_json.hpp>
#include <tactus/control/support/json.hpp>
#include <tactus/control/support/log.hpp>

namespace tactus::detail {
namespace {

Json or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

/// Stored JSON. Someone may have edited the table, so what is not JSON is given as a string.
Json embedded(const std::string& text) {
    Json parsed = Json::parse(text, nullptr, false);
    return parsed.is_discarded() ? or_null(text) : parsed;
}

}  // namespace

std::string dumped(const Json& json) {
    return dump_json(json) + "\n";
}

Json to_json(const MatchRecord& match) {
    return {{"id", to_string(match.id)},
            {"map", match.map},
            {"game", match.game},
            {"tags", match.tags},
            {"status", match_state_names[static_cast<int>(match.state)]},
            {"host", match.host},
            {"zone", match.zone},
            {"epoch", match.epoch},
            {"recoveries", match.recoveries},
            {"step", match.step.number},
            {"players", match.players},
            {"created_at", to_string(match.created_at)},
            {"ended_at", match.ended_at ? Json(to_string(*match.ended_at)) : Json()},
            {"end_reason", or_null(match.end_reason)},
            {"outcome", embedded(match.outcome)},
            {"waiting", or_null(match.waiting)}};
}

Json to_json(const EventRow& event) {
    Json position;
    if (event.position) {
        const auto axis = [&](int index) {
            return std::round((*event.position)[index] * 1e3) / 1e3;
        };
        position = {{"x", axis(0)}, {"y", axis(1)}, {"z", axis(2)}};
    }
    return {{"step", event.key.step.number}, {"epoch", event.key.epoch},
            {"time", to_string(event.time)}, {"type", event.type},
            {"actor", or_null(event.actor)}, {"target", or_null(event.target)},
            {"position", position},          {"metadata", embedded(event.metadata)},
            {"voided", event.voided}};
}

Json to_json(const SessionRow& session) {
    const std::optional<Step>& acknowledged = session.acknowledged_step;
    return {{"step", session.key.step.number},
            {"epoch", session.key.epoch},
            {"time", to_string(session.time)},
            {"change", session.change},
            {"player", session.player},
            {"seat", session.seat.index},
            {"address", or_null(session.address)},
            {"acknowledged_step", acknowledged ? Json(acknowledged->number) : Json()},
            {"reason", or_null(session.reason)},
            {"voided", session.voided}};
}

std::string deliveries_json(std::span<const Delivery> deliveries, std::int64_t next) {
    Json messages = Json::array();
    for (const Delivery& delivery : deliveries) {
        messages.push_back({{"key", delivery.key()},
                            {"match", to_string(delivery.match)},
                            {"type", delivery.type},
                            {"player", or_null(delivery.player)},
                            {"step", delivery.step.number},
                            {"time", to_string(delivery.time)},
                            {"body", embedded(delivery.body)}});
    }
    return dumped({{"messages", messages}, {"next", std::to_string(next)}});
}

}  // namespace tactus::detail
