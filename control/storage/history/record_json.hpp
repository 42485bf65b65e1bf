// The history's records as JSON, for the API and the webhook.
#pragma once

#include <span>

#include <nlohmann/json.hpp>

#include <tactus/control/storage/history/records.hpp>

namespace tactus::detail {

using Json = nlohmann::ordered_json;

/// One line. Bytes that are not UTF-8 are replaced.
std::string dumped(const Json& json);

Json to_json(const MatchRecord& match);
Json to_json(const EventRow& event);
Json to_json(const SessionRow& session);

/// The body of GET /v1/outbox, and of a webhook's request. `next` is the cursor that follows them.
std::string deliveries_json(std::span<const Delivery> deliveries, std::int64_t next);

}  // namespace tactus::detail
