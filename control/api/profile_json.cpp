#include <cmath>
#include <map>

#include <tactus/control/api/profile_json.hpp>
#include <tactus/control/support/json.hpp>

namespace tactus::detail {
namespace {

using ProfiledTraffic = NetcodeProfile::Traffic;
using ProfiledMisprediction = NetcodeProfile::Misprediction;

/// To a millionth, which is finer than a Fixed.
Json rounded_number(double number) {
    return json_number(std::round(number * 1e6) / 1e6);
}

double bytes_going(NetcodeProfile::Direction direction, const NetcodeProfile& profile) {
    double bytes = 0;
    for (const ProfiledTraffic& row : profile.traffic) {
        bytes += row.direction == direction ? row.bytes : 0;
    }
    return bytes;
}

Json kinds_json(const NetcodeProfile& profile) {
    std::vector<ProfiledTraffic> kinds;
    for (const ProfiledTraffic& row : profile.traffic) {
        if (row.category != NetcodeProfile::Category::entity) {
            continue;
        }
        auto sum = std::ranges::find(kinds, row.name, &ProfiledTraffic::name);
        sum = sum != kinds.end() ? sum : kinds.insert(sum, {.name = row.name});
        sum->bytes += row.bytes;
        // Every record has its framing, so no row has a higher count.
        sum->count = std::max(sum->count, row.count);
    }
    std::ranges::stable_sort(kinds, std::greater{}, &ProfiledTraffic::bytes);
    Json json = Json::array();
    for (const ProfiledTraffic& kind : kinds) {
        json.push_back(
            {{"kind", kind.name}, {"bytes", json_number(kind.bytes)}, {"count", kind.count}});
    }
    return json;
}

Json traffic_json(const NetcodeProfile& profile) {
    Json json = Json::array();
    for (const ProfiledTraffic& row : profile.traffic) {
        json.push_back({{"direction", name_of_direction(row.direction)},
                        {"category", name_of_category(row.category)},
                        {"name", row.name},
                        {"field", row.field},
                        {"bytes", json_number(row.bytes)},
                        {"count", row.count}});
    }
    return json;
}

/// Each sum keeps the seat and the entity in which its field first went wrong.
std::vector<ProfiledMisprediction> sum_by_field(const NetcodeProfile& profile) {
    std::vector<ProfiledMisprediction> sums;
    std::map<std::pair<std::string_view, std::string_view>, std::size_t> places;
    for (const ProfiledMisprediction& row : profile.mispredictions) {
        const auto [place, is_new] = places.try_emplace({row.kind, row.field}, sums.size());
        if (is_new) {
            sums.push_back(row);
            continue;
        }
        ProfiledMisprediction& sum = sums[place->second];
        sum.count += row.count;
        sum.mean_size += (row.mean_size - sum.mean_size) * static_cast<double>(row.count) /
                         static_cast<double>(sum.count);
        sum.max_size = std::max(sum.max_size, row.max_size);
        if (row.first_step < sum.first_step) {
            sum.seat = row.seat;
            sum.entity = row.entity;
            sum.first_step = row.first_step;
        }
    }
    std::ranges::stable_sort(sums, std::greater{}, [](const ProfiledMisprediction& sum) {
        return std::pair(sum.is_predicted, sum.count);
    });
    return sums;
}

Json mispredictions_json(std::span<const ProfiledMisprediction> rows) {
    Json json = Json::array();
    for (const ProfiledMisprediction& row : rows) {
        json.push_back({{"kind", row.kind},
                        {"field", row.field},
                        {"entity", row.entity},
                        {"seat", row.seat.index},
                        {"predicted", row.is_predicted},
                        {"count", row.count},
                        {"mean_size", rounded_number(row.mean_size)},
                        {"max_size", rounded_number(row.max_size)},
                        {"first_step", row.first_step.number}});
    }
    return json;
}

}  // namespace

Json profile_json(const NetcodeProfile& profile) {
    return {{"seconds", rounded_number(profile.seconds)},
            {"player_seconds", rounded_number(profile.player_seconds)},
            {"bytes_down", json_number(bytes_going(NetcodeProfile::Direction::down, profile))},
            {"bytes_up", json_number(bytes_going(NetcodeProfile::Direction::up, profile))},
            {"packets_down", profile.packets_down},
            {"packets_up", profile.packets_up},
            {"kinds", kinds_json(profile)},
            {"traffic", traffic_json(profile)},
            {"mispredicted_fields", mispredictions_json(sum_by_field(profile))},
            {"mispredictions", mispredictions_json(profile.mispredictions)}};
}

}  // namespace tactus::detail
