#include <tactus/control/host/matches/own_rules.hpp>
#include <tactus/control/storage/history/game_json.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/sim/world/map_variant.hpp>
#include <tactus/sim/world/simulation.hpp>

namespace tactus::detail {
namespace {

/// A kind of which the game's `start` spawns more than there is room for. Null if there is none.
const Kind* overfull_kind(const Map& map) {
    struct Refusals final : StepOutput {
        explicit Refusals(const Kind*& found) : kind(found) {}
        void spawn_refused(const Kind& refused) override { kind = &refused; }
        const Kind*& kind;
    };
    const Kind* kind = nullptr;
    const Simulation trial(map, {}, Refusals(kind));
    return kind;
}

}  // namespace

Result<HostedMap> with_own_rules(const HostedMap& hosted, const std::string& rules) {
    if (rules.empty()) {
        return hosted;
    }
    const Map& map = *hosted.map;
    auto values = JsonShape(map.game().rules.layout()).from_json(rules, map.rules());
    if (!values) {
        return Problem{values.problem()};
    }
    auto variant = map_with_rules(map, values->data());
    if (!variant) {
        return Problem{printable(variant.problem())};
    }
    if (const Kind* kind = overfull_kind(**variant)) {
        return Problem{"the match would start with more of the kind \"" + kind->layout().name +
                       "\" than the map has room for"};
    }
    return HostedMap{*variant, hosted.settings, hosted.fog};
}

Result<HostedMap> OwnRulesCache::get(const HostedMap& hosted, const std::string& rules) {
    if (rules.empty()) {
        return hosted;
    }
    const std::pair key(hosted.map->hash(), rules);
    {
        const std::scoped_lock lock(mutex_);
        std::erase_if(made_, [](const auto& old) { return old.second.expired(); });
        const auto known = made_.find(key);
        if (const auto map = known != made_.end() ? known->second.lock() : nullptr) {
            return HostedMap{map, hosted.settings, hosted.fog};
        }
    }
    Result<HostedMap> made = with_own_rules(hosted, rules);
    if (made) {
        const std::scoped_lock lock(mutex_);
        made_[key] = made->map;
    }
    return made;
}

}  // namespace tactus::detail
