#include <utility>

#include <tactus/app/simulator/simulated_host.hpp>

namespace tactus::detail {

SimulatedHost::SimulatedHost(const Scenario& scenario, Rig& rig, Auditor& auditor)
    : scenario_(scenario),
      rig_(rig),
      auditor_(auditor),
      takes_checkpoints_(scenario.has(Fault::Kind::crash)),
      matches_{{&rig.match()}},
      maps_{{scenario.hosted.map->name(), scenario.hosted}},
      shipped_(scenario.is_map_shipped ? std::make_shared<MapCache>() : nullptr),
      checkpoint_due_(rig.now()) {
    ship(scenario.hosted);
    rig.on_travel_request = [this](const TravelRequest& request) { arrange(request); };
}

void SimulatedHost::stop_counting() {
    auditor_.counts().outbox_messages -= static_cast<std::int64_t>(messages_undone_);
    is_counting_ = false;
}

// Checkpoints.

std::vector<std::uint8_t> SimulatedHost::save(const Match& match, Checkpoint kind) {
    rig_.shard().find(match.plan().id);  // Delivers the packets that wait for its tick.
    std::vector<std::uint8_t> saved(match.checkpoint_room(kind));
    saved.resize(match.save(kind, saved, rig_.now()));
    return saved;
}

void SimulatedHost::restore(Entry& entry, MatchPlan plan, Checkpoint kind) {
    ++plan.epoch;
    auto made = std::make_unique<HostedMatch>(std::move(plan));
    if (const std::optional<Problem> problem =
            made->match.restore(kind == Checkpoint::move ? entry.moving : entry.checkpoint)) {
        throw std::runtime_error("a match of " + made->match.map().name() +
                                 " cannot be restored: " + problem->text);
    }
    entry.moving.clear();
    entry.match = rig_.adopt(std::move(made));
    if (entry.match == nullptr) {
        throw std::runtime_error("the simulated shard has no place for another match");
    }
    auditor_.replaced(*entry.match, kind);
}

void SimulatedHost::checkpoint_all() {
    if (!takes_checkpoints_) {
        return;
    }
    for (Entry& entry : matches_) {
        entry.checkpoint = save(*entry.match, Checkpoint::recovery);
    }
    messages_at_checkpoint_ = rig_.metrics().play.outbox_messages.value();
    checkpoint_due_ = rig_.now() + scenario_.checkpoint_interval;
}

void SimulatedHost::checkpoint_if_due() {
    // A shard that is down or suspended cannot be asked for one.
    if (rig_.now() >= checkpoint_due_ && !down_until_ && rig_.now() >= rig_.stalled_until) {
        checkpoint_all();
    }
}

// Moves and crashes.

void SimulatedHost::begin_move(std::optional<MatchId> only, Instant until) {
    for (Entry& entry : matches_) {
        Match& match = *entry.match;
        if (down_until_ || match.status() == Match::Status::ended ||
            only.value_or(match.plan().id) != match.plan().id) {
            continue;
        }
        if (entry.moving.empty()) {
            match.scheduler().freeze();
            entry.moving = save(match, Checkpoint::move);
        }
        entry.arrives_at = std::max(entry.arrives_at, until);
    }
}

void SimulatedHost::finish_move(Entry& entry) {
    const MatchPlan plan = entry.match->plan();
    entry.match->observe(nullptr);
    // The copy is at the same address. Its players are sent there, and shake hands again.
    rig_.shard().forward(
        plan.id, {DisconnectReason::moved, {rig_.network().server_address(), 0}, plan.epoch + 1});
    restore(entry, plan, Checkpoint::move);
    ++counts().moves;
}

void SimulatedHost::crash(Instant until) {
    down_until_ = std::max(down_until_.value_or(until), until);
    rig_.stalled_until = Instant::max();  // The shard that crashed never runs again.
    auditor_.server_crashed();
    const std::uint64_t posted = rig_.metrics().play.outbox_messages.value();
    messages_undone_ += posted - std::exchange(messages_at_checkpoint_, posted);
}

void SimulatedHost::recover() {
    std::vector<std::pair<MatchPlan, Step>> lost;
    lost.reserve(matches_.size());
    for (const Entry& entry : matches_) {
        lost.emplace_back(entry.match->plan(), entry.match->world().step());
    }
    rig_.restart_shard();
    rig_.stalled_until = rig_.now();
    for (std::size_t index = 0; index < matches_.size(); ++index) {
        const auto& [plan, reached] = lost[index];
        restore(matches_[index], plan, Checkpoint::recovery);
        counts().steps_undone += reached - matches_[index].match->world().step();
    }
    down_until_.reset();
    ++counts().recoveries;
}

void SimulatedHost::run_due() {
    if (down_until_ && rig_.now() >= *down_until_) {
        recover();
    }
    for (Entry& entry : matches_) {
        if (!down_until_ && !entry.moving.empty() && rig_.now() >= entry.arrives_at) {
            finish_move(entry);
        }
    }
}

// Travel.

void SimulatedHost::ship(const HostedMap& hosted) {
    if (shipped_) {
        (*shipped_)[hosted.download_hash()] = *Map::load(hosted.map->game(), hosted.download());
    }
}

/// Null unless it is a map of the same game, and travellers are followed.
const HostedMap* SimulatedHost::destination_named(const std::string& name) {
    if (!scenario_.destinations ||
        !std::ranges::binary_search(scenario_.destinations->names(), name)) {
        return nullptr;
    }
    if (!maps_.contains(name)) {
        ship(maps_[name] = scenario_.destinations->load(name));
    }
    const HostedMap& hosted = maps_.at(name);
    return &hosted.map->game() == &scenario_.hosted.map->game() ? &hosted : nullptr;
}

/// In a running match of the map that has room, or else in a new one.
std::optional<SeatGrant> SimulatedHost::find_seat(const TravelRequest& request) {
    const HostedMap* hosted = destination_named(std::string(request.map.view()));
    if (hosted == nullptr) {
        return {};
    }
    const auto receive_in = [&](Match& match) {
        return match.journeys().expect(request.player,
                                       arrival_serial(request.from, request.journey), rig_.now());
    };
    for (const Entry& entry : matches_) {
        if (const auto seat = entry.match->map().name() == hosted->map->name()
                                  ? receive_in(*entry.match)
                                  : std::nullopt) {
            return seat;
        }
    }
    const MatchId id{matches_.size() + 1};
    Match* made = rig_.adopt(std::make_unique<HostedMatch>(
        MatchPlan{.id = id,
                  .hosted = *hosted,
                  .seed = mix(scenario_.seed) + id.value,
                  .endless = scenario_.is_endless,
                  .fill_to = static_cast<std::uint16_t>(hosted->settings.fill_to),
                  .uptime = scenario_.uptime}));
    if (made == nullptr) {
        return {};
    }
    matches_.push_back({made});
    auditor_.watch(*made);
    return receive_in(*made);
}

void SimulatedHost::arrange(const TravelRequest& request) {
    Journeys& journeys = match_of(request.from.match).journeys();
    if (journeys.current(request.from) != request.journey) {
        return;
    }
    if (const std::optional<SeatGrant> seat = find_seat(request)) {
        journeys.finish(request.from, request.journey, TravelDestination{*seat}, rig_.now());
        match_of(seat->match).journeys().settle(seat->serial, true, rig_.now());
        auditor_.travelled(request.from, *seat);
        ++counts().journeys;
        // As on a host, no crash can undo a journey that the client has been told of.
        checkpoint_all();
    } else {
        journeys.finish(request.from, request.journey, {}, rig_.now());
        ++counts().journeys_turned_back;
    }
}

}  // namespace tactus::detail
