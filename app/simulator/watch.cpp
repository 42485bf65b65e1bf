#include <utility>

#include <tactus/app/simulator/watch.hpp>
#include <tactus/sim/world/difference.hpp>

namespace tactus::detail {
namespace {

constexpr Duration proof_of_recovery = 500ms;

/// What a frame and the wait to read the socket add to the age of a view.
constexpr Duration frame_allowance = 40ms;

bool can_be_hit(const World& world, int slot) {
    const Kind& kind = *world.map().pool_of_slot(slot).kind;
    return !kind.has_hitboxes() || !kind.hitboxes(world.stored(slot)).empty();
}

std::vector<double> motion_of(const World& world, int slot) {
    std::vector<double> values;
    for (const Lane& lane : world.map().pool_of_slot(slot).kind->layout().lanes) {
        if (lane.blend == Blend::linear) {
            values.push_back(lane.get(world.stored(slot)));
        }
    }
    return values;
}

}  // namespace

Watch::Life Watch::Life::of(const World& world, EntityId id) {
    return world.contains(id) ? Life{id, world.header_of(id.slot).teleports} : Life{};
}

bool Watch::Life::goes_on(const World& world) const {
    return world.contains(id) && world.header_of(id.slot).teleports == teleports &&
           can_be_hit(world, id.slot);
}

Watch::Watch(Ledger& ledger, const PlayerInfo& info, const Link& link)
    : ledger_(ledger),
      seat_(seat_at(ledger.rig.players())),
      round_trip_(link.round_trip),
      player_(&ledger.rig.start_client(ledger.rig.ticket_for(info).to_text(), link,
                                       {.observer = this})) {
    player_->on_event = [this](const AnyEvent& event) { event_polled(event); };
    player_->after_frame = [this] { after_frame(); };
}

void Watch::connected() {
    ++connections_;
    events_in_flight_.clear();
    events_after_closing_ = 0;
    inputs_ = PacketWindow{};
}

bool Watch::has_kept_connection() const {
    return connections_ == 1 && client().state() == ClientState::playing &&
           ledger_.rig.match().session(seat_).is_open();
}

// Snapshots and prediction.

void Watch::snapshot(const ReceivedWorld& received) {
    const std::optional<Truth::Comparison> found = ledger_.truth.compare(received, seat_);
    if (!found) {
        return;
    }
    if (ledger_.is_measuring()) {
        ledger_.tallies.entities_updated += found->updated;
        ledger_.tallies.entities_withheld += found->withheld;
    }
    note_comparison(received.latest().step(), found->wrong > 0);
}

void Watch::confirmed(const World& world) {
    if (const World* truth = ledger_.truth.at(world.step())) {
        note_comparison(world.step(), first_difference(*truth, world).has_value());
    }
}

void Watch::note_comparison(Step step, bool is_wrong) {
    view_wrong_ = is_wrong;
    if (ledger_.is_open) {
        ++ledger_.tallies.snapshots_compared;
        ledger_.tallies.snapshots_wrong += is_wrong ? 1 : 0;
    }
    if (ledger_.is_measuring()) {
        check_prediction(*ledger_.truth.at(step));
    }
    predictions_.erase(predictions_.begin(), predictions_.upper_bound(step));
}

void Watch::predicted(const World& world) {
    const EntityId avatar = client().avatar();
    const Life life = Life::of(world, avatar);
    if (life.goes_on(world)) {
        predictions_[world.step()] = {life, motion_of(world, avatar.slot)};
    } else {
        predictions_.erase(world.step());
    }
}

void Watch::check_prediction(const World& truth) {
    const auto found = predictions_.find(truth.step());
    const bool contradicted = found != predictions_.end() && found->second.life.goes_on(truth) &&
                              found->second.motion != motion_of(truth, found->second.life.id.slot);
    ledger_.tallies.corrections.add(contradicted ? 1 : 0);
}

void Watch::after_frame() {
    const Duration age_before = std::exchange(view_age_, Duration::max());
    if (client().state() != ClientState::playing ||
        std::exchange(newest_predicted_, client().drawn().step()) != client().drawn().step()) {
        screen_at_press_.reset();
    }
    if (client().state() == ClientState::playing) {
        const Match& match = ledger_.rig.match();
        const Instant shown =
            match.clock().instant_of({}) + client().view().time(match.map().rate());
        view_age_ = ledger_.rig.now() - shown - link().round_trip / 2;
        if (ledger_.is_measuring()) {
            Tallies& tallies = ledger_.tallies;
            tallies.render_delay_ms.add(to_milliseconds(view_age_));
            const Duration jump = age_before == Duration::max()
                                      ? Duration{}
                                      : std::chrono::abs(view_age_ - age_before);
            tallies.largest_view_jump = std::max(tallies.largest_view_jump, jump);
        }
    }
}

// Inputs and shots.

void Watch::input_arrived(Step step, Duration margin) {
    inputs_.add(step.number);
    last_margin_ = margin;
    if (ledger_.is_measuring()) {
        ledger_.tallies.input_margin_ms.add(to_milliseconds(margin));
    }
}

const World& Watch::draw_targets() const {
    for (const Pool& pool : client().drawn().map().pools()) {
        if (pool.kind->has_hitboxes()) {
            client().draw_pool(pool);
        }
    }
    client().draw_slot(client().avatar().slot);
    return client().drawn();
}

void Watch::shot(Step step, const Ray& ray) {
    // Against the scene as it was drawn, not through the rewind that the rules use.
    const World& screen = screen_at_press_ ? *screen_at_press_ : draw_targets();
    Impact impact{.distance = screen.map().level().clear_distance(ray)};
    screen.each_slot(screen.alive(), [&](int slot) {
        const Hitboxes hitboxes =
            screen.map().pool_of_slot(slot).kind->hitboxes(screen.stored(slot));
        if (screen.header_of(slot).owner != seat_ && hit_test(ray, hitboxes, impact)) {
            impact.entity = screen.id_of(slot);
        }
    });
    Shot fired{Life::of(screen, client().avatar()), Life::of(screen, impact.entity)};

    const World& server = ledger_.rig.match().world();
    if (step > server.step()) {
        shots_in_flight_[step] = fired;
        return;
    }
    fired.both_alive = fired.shooter.goes_on(server) && fired.target.goes_on(server);
    settle_shot(&fired, {});
}

void Watch::before_step(const World& world) {
    server_shot_.reset();
    if (const auto found = shots_in_flight_.find(world.step() + 1);
        found != shots_in_flight_.end()) {
        Shot& fired = found->second;
        fired.both_alive = fired.shooter.goes_on(world) && fired.target.goes_on(world);
    }
}

void Watch::after_step(const World& world) {
    const auto fired = shots_in_flight_.extract(world.step());
    if (fired || server_shot_) {
        settle_shot(fired ? &fired.mapped() : nullptr, server_shot_);
    }
    const bool had_input = inputs_.contains(world.step().number);
    input_counted_ = input_counted_ || had_input;
    if (ledger_.is_measuring() && world.seat(seat_).connected) {
        ledger_.tallies.inputs_missed.add(had_input ? 0 : 1);
    }
}

/// `fired` is null for a shot that only the server made; `struck` is none for one that it did not.
void Watch::settle_shot(const Shot* fired, std::optional<EntityId> struck) {
    if (!ledger_.is_open) {
        return;
    }
    ++ledger_.tallies.shots_fired;
    if (is_input_only(ledger_.rig.match().plan().hosted.settings.sync.model)) {
        return;  // Nothing is rewound, so there is no promise about the screen to check.
    }
    if (fired == nullptr || !fired->target.id) {
        ledger_.tallies.shots_off_target_hit += struck && *struck ? 1 : 0;
    } else if (fired->both_alive) {
        ++shots_.on_target;
        shots_.on_target_hit += struck == fired->target.id ? 1 : 0;
    }
}

// Events.

void Watch::event_queued(Bytes encoded) {
    events_in_flight_.emplace_back(encoded.begin(), encoded.end());
    if (ledger_.is_open) {
        ++events_sent_;
    } else {
        ++events_after_closing_;
    }
}

void Watch::event_polled(const AnyEvent& event) {
    if (event.is_effect) {
        return;
    }
    std::vector<std::uint8_t> encoded(max_type_index_bytes + max_message_bytes);
    ByteWriter out(encoded);
    encode_message(ledger_.rig.match().map().game().events, event.type, event.state.data(), out);
    encoded.resize(out.size());

    const auto found = std::ranges::find(events_in_flight_, encoded);
    if (found == events_in_flight_.end()) {
        ++ledger_.tallies.events_duplicated;
        return;
    }
    ledger_.tallies.events_lost += found - events_in_flight_.begin();
    events_in_flight_.erase(events_in_flight_.begin(), found + 1);
}

// Recovery.

void Watch::fault_ended() {
    --faults_;
    recovering_since_ = ledger_.rig.now();
    well_since_.reset();
}

void Watch::after_tick() {
    const bool input_counted = std::exchange(input_counted_, false);
    if (faults_ > 0 || client().state() == ClientState::closed) {
        recovering_since_.reset();
    }
    if (!recovering_since_) {
        return;
    }
    const Match& match = ledger_.rig.match();
    const MatchSettings& settings = match.plan().hosted.settings;
    const Duration longest_gap = std::max(settings.tick.max, match.map().rate().length());
    const Duration slack = link().jitter + frame_allowance +
                           match.map().rate().length(settings.sync.input_delay_steps);
    const bool well = input_counted && last_margin_ <= settings.rewind.max_input_margin + slack &&
                      !view_wrong_ &&
                      view_age_ <= 2 * longest_gap + settings.rewind.max_extra_delay + slack;
    const Instant now = ledger_.rig.now();
    well_since_ = well ? std::optional(well_since_.value_or(now)) : std::nullopt;
    if (well && now - *well_since_ >= proof_of_recovery) {
        Duration& longest = ledger_.tallies.longest_recovery;
        longest = std::max(longest, *well_since_ - *recovering_since_);
        recovering_since_.reset();
    }
}

bool Watch::is_settled() const {
    return !recovering_since_ &&
           (!has_kept_connection() || events_in_flight_.size() <= events_after_closing_);
}

void Watch::close() {
    Tallies& tallies = ledger_.tallies;
    if (recovering_since_) {
        tallies.longest_recovery =
            std::max(tallies.longest_recovery, ledger_.rig.now() - *recovering_since_);
    }
    if (has_kept_connection()) {
        tallies.events_sent += events_sent_;
        tallies.events_lost +=
            std::max<std::int64_t>(std::ssize(events_in_flight_) - events_after_closing_, 0);
    }
    tallies.decode_errors += static_cast<std::int64_t>(client().stats().decode_errors);
}

}  // namespace tactus::detail
