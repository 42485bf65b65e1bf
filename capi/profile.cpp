// The C API's profile of a client.
#include <tactus/capi/handles.hpp>

namespace tactus::detail::capi {
namespace {

NetcodeProfile profile_of(const tactus_client* handle) {
    const Client* client = client_of(handle);
    return client != nullptr ? client->profile() : NetcodeProfile{};
}

// A profile's names each end with a zero byte.
// NOLINTBEGIN(bugprone-suspicious-stringview-data-usage)
tactus_traffic traffic_of(const NetcodeProfile::Traffic& row) {
    return {.bytes = row.bytes,
            .count = static_cast<double>(row.count),
            .direction = name_of_direction(row.direction),
            .category = name_of_category(row.category),
            .name = row.name.data(),
            .field = row.field.data()};
}

tactus_misprediction misprediction_of(const NetcodeProfile::Misprediction& row) {
    return {.count = static_cast<double>(row.count),
            .mean_size = row.mean_size,
            .max_size = row.max_size,
            .first_step = static_cast<double>(row.first_step.number),
            .entity = row.entity,
            .is_predicted = row.is_predicted ? 1 : 0,
            .kind = row.kind.data(),
            .field = row.field.data()};
}
// NOLINTEND(bugprone-suspicious-stringview-data-usage)

}  // namespace
}  // namespace tactus::detail::capi

using namespace tactus::detail::capi;

void tactus_client_set_profiling(tactus_client* client, int32_t is_on) {
    if (client_of(client) != nullptr) {
        client->client.set_profiling(is_on != 0);
    }
}

double tactus_client_profiled_seconds(const tactus_client* client) {
    return profile_of(client).player_seconds;
}

int32_t tactus_client_traffic(const tactus_client* client, tactus_traffic* out, int32_t room) {
    return copy_each(profile_of(client).traffic, out, room, traffic_of);
}

int32_t tactus_client_mispredictions(const tactus_client* client, tactus_misprediction* out,
                                     int32_t room) {
    return copy_each(profile_of(client).mispredictions, out, room, misprediction_of);
}
