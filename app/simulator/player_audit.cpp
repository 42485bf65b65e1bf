#include <utility>

#include <tactus/app/simulator/player_audit.hpp>
#include <tactus/sim/world/difference.hpp>

namespace tactus::detail {
namespace {

constexpr Duration proof_of_recovery = 500ms;

/// What a client's update and the wait to read the socket add to the age of a view.
constexpr Duration update_allowance = 40ms;

bool can_be_hit(const World& world, int slot) {
    const Kind& kind = *world.map().pool_of_slot(slot).kind;
    return !kind.has_hitboxes() || !kind.hitboxes(world.stored(slot)).empty();
}

std::vector<double> motion_of(const World& world, int slot) {
    std::vector<double> values;
    for (const LeafField& leaf : world.map().pool_of_slot(slot).kind->layout().leaves) {
        if (leaf.blend == Blend::linear) {
            values.push_back(leaf.get(world.stored(slot)));
        }
    }
    return values;
}

}  // namespace

PlayerAudit::Life PlayerAudit::Life::of(const World& world, EntityId id) {
    return world.contains(id) ? Life{id, world.header_of(id.slot).teleports} : Life{};
}

bool PlayerAudit::Life::goes_on(const World& world) const {
    return world.contains(id) && world.header_of(id.slot).teleports == teleports &&
           can_be_hit(world, id.slot);
}

PlayerAudit::PlayerAudit(AuditState& state, MatchAudit& match, const PlayerInfo& info,
                         const Link& link, std::shared_ptr<MapCache> maps)
    : state_(state),
      index_(state.rig.players()),
      match_(&match),
      round_trip_(link.round_trip),
      player_(&state.rig.start_client(state.rig.ticket_for(info).to_text(), link,
                                      {{.maps = std::move(maps)}, this})) {
    seat_ = hosted().roster().find(info.name.view());
    match.seat(seat_, this);
    player_->on_event = [this](const AnyEvent& event) { event_polled(event); };
    player_->after_update = [this] { after_update(); };
}

void PlayerAudit::leave_world() {
    showing_ = Showing::past;
    predictions_.clear();
    shots_in_flight_.clear();
    overdue_shots_.clear();
    screen_at_press_.reset();
}

void PlayerAudit::travelled(MatchAudit& to, Seat seat) {
    leave_world();
    match_->seat(seat_, nullptr);
    match_ = &to;
    seat_ = seat;
    to.seat(seat, this);
    is_travelling_ = true;
    fault_began();
    fault_ended();
}

bool PlayerAudit::is_connected() const {
    return showing_ == Showing::present && client().state() == ClientState::playing &&
           hosted().seats().session(seat_).is_open();
}

void PlayerAudit::connected() {
    if (showing_ == Showing::past) {
        showing_ = Showing::past_but_connected;
    }
    if (std::exchange(is_travelling_, false)) {
        // Their one connection goes on here. The events that their old match had yet to send them
        // were never due.
        events_sent_ -=
            std::max<std::int64_t>(std::ssize(events_in_flight_) - events_after_closing_, 0);
    } else {
        ++connections_;
    }
    events_in_flight_.clear();
    events_after_closing_ = 0;
    inputs_ = PacketWindow{};
}

bool PlayerAudit::has_kept_connection() const {
    const bool saw_the_end = client().state() == ClientState::closed &&
                             client().reason() == DisconnectReason::match_ended;
    return connections_ == 1 && (is_connected() || saw_the_end);
}

// Snapshots and prediction.

/// False for one that was on its way when the player left that world.
bool PlayerAudit::note_snapshot() {
    if (showing_ == Showing::past) {
        return false;
    }
    showing_ = Showing::present;
    has_new_snapshot_ = true;
    return true;
}

void PlayerAudit::snapshot(const ReceivedWorld& received) {
    if (!note_snapshot()) {
        return;
    }
    if (const World* server = match_->states().at(received.latest().step())) {
        match_->leaks().check_snapshot(*server, received, seat_);
    }
    const std::optional<ServerStates::Comparison> found = match_->states().compare(received, seat_);
    if (!found) {
        return;
    }
    if (state_.is_measuring()) {
        state_.counts.entities_updated += found->updated;
        state_.counts.entities_withheld += found->withheld;
    }
    note_comparison(received.latest().step(), found->wrong > 0);
}

void PlayerAudit::confirmed(const World& world) {
    // Until it plays again, a client may go on running the steps that it had of its last world.
    const bool may_be_old =
        showing_ != Showing::present && client().state() != ClientState::playing;
    if (may_be_old || !note_snapshot()) {
        return;
    }
    if (const World* server = match_->states().at(world.step())) {
        match_->leaks().check_whole_world(*server, world, seat_);
        note_comparison(world.step(), first_difference(*server, world).has_value());
    }
}

void PlayerAudit::note_comparison(Step step, bool is_wrong) {
    view_wrong_ = is_wrong;
    if (state_.is_open) {
        ++state_.counts.snapshots_compared;
        state_.counts.snapshots_wrong += is_wrong ? 1 : 0;
    }
    if (state_.is_measuring()) {
        check_prediction(*match_->states().at(step));
    }
    predictions_.erase(predictions_.begin(), predictions_.upper_bound(step));
}

void PlayerAudit::predicted(const World& world) {
    if (showing_ != Showing::present) {
        return;
    }
    const EntityId avatar = client().avatar();
    const Life life = Life::of(world, avatar);
    if (life.goes_on(world)) {
        predictions_[world.step()] = {life, motion_of(world, avatar.slot)};
    } else {
        predictions_.erase(world.step());
    }
}

void PlayerAudit::check_prediction(const World& server) {
    const auto found = predictions_.find(server.step());
    const bool contradicted = found != predictions_.end() && found->second.life.goes_on(server) &&
                              found->second.motion != motion_of(server, found->second.life.id.slot);
    state_.counts.corrections.add(contradicted ? 1 : 0);
}

void PlayerAudit::after_update() {
    const Duration age_before = std::exchange(view_age_, Duration::max());
    if (client().state() != ClientState::playing ||
        std::exchange(newest_predicted_, client().drawn().step()) != client().drawn().step()) {
        screen_at_press_.reset();
    }
    if (client().state() == ClientState::playing && showing_ == Showing::present) {
        const Match& match = hosted();
        const Instant shown =
            match.scheduler().clock().instant_of({}) + client().view().time(match.map().rate());
        view_age_ = state_.rig.now() - shown - link().round_trip / 2;
        if (state_.is_measuring()) {
            SimulationCounts& counts = state_.counts;
            counts.render_delay_ms.add(to_milliseconds(view_age_));
            const Duration jump = age_before == Duration::max()
                                      ? Duration{}
                                      : std::chrono::abs(view_age_ - age_before);
            counts.largest_view_jump = std::max(counts.largest_view_jump, jump);
            if (std::exchange(has_new_snapshot_, false) && match.map().game().has_attachments) {
                note_riders();
            }
        }
    }
}

void PlayerAudit::note_riders() const {
    for (const Pool& pool : client().drawn().map().pools()) {
        if (pool.kind->can_attach()) {
            client().draw_pool(pool);
        }
    }
    match_->riders().note_scene(client().drawn());
}

// Inputs and shots.

void PlayerAudit::input_arrived(Step step, Duration margin) {
    inputs_.add(step.number);
    last_margin_ = margin;
    if (state_.is_measuring()) {
        state_.counts.input_margin_ms.add(to_milliseconds(margin));
    }
}

const World& PlayerAudit::draw_targets() const {
    for (const Pool& pool : client().drawn().map().pools()) {
        if (pool.kind->has_hitboxes()) {
            client().draw_pool(pool);
        }
    }
    client().draw_slot(client().avatar().slot);
    return client().drawn();
}

void PlayerAudit::pressed() {
    screen_at_press_ = draw_targets();
}

void PlayerAudit::shot(Step step, const Ray& ray) {
    // Against the scene as it was drawn, not through the rewind that the rules use.
    const World& screen = screen_at_press_ ? *screen_at_press_ : draw_targets();
    Impact impact{.distance = screen.map().level().clear_distance(ray)};
    screen.each_slot(screen.alive(), [&](int slot) {
        if (screen.header_of(slot).owner != seat_ &&
            hit_test(ray, screen.hitboxes_of(slot), impact)) {
            impact.entity = screen.id_of(slot);
        }
    });
    fire(step, screen, impact.entity);
}

void PlayerAudit::reported_shot(Step step, EntityId target) {
    client().draw_slot(target.slot);
    fire(step, draw_targets(), target);
}

void PlayerAudit::fire(Step step, const World& screen, EntityId target) {
    if (showing_ != Showing::present) {
        return;
    }
    Shot fired{Life::of(screen, client().avatar()), Life::of(screen, target)};

    const World& world = hosted().world();
    if (step > world.step()) {
        shots_in_flight_[step] = fired;
        return;
    }
    fired.both_alive = fired.shooter.goes_on(world) && fired.target.goes_on(world);
    overdue_shots_[step] = fired;
}

void PlayerAudit::press_moved(Step from, Step to) {
    if (const auto fired = overdue_shots_.extract(from);
        fired && !shots_in_flight_.emplace(to, fired.mapped()).second) {
        settle_shot(&fired.mapped(), {});
    }
}

void PlayerAudit::settle_overdue_shots(Step before) {
    for (; !overdue_shots_.empty() && overdue_shots_.begin()->first < before;
         overdue_shots_.erase(overdue_shots_.begin())) {
        settle_shot(&overdue_shots_.begin()->second, {});
    }
}

void PlayerAudit::before_step(const World& world) {
    server_shot_.reset();
    if (const auto found = shots_in_flight_.find(world.step() + 1);
        found != shots_in_flight_.end()) {
        Shot& fired = found->second;
        fired.both_alive = fired.shooter.goes_on(world) && fired.target.goes_on(world);
    }
}

void PlayerAudit::after_step(const World& world) {
    const auto fired = shots_in_flight_.extract(world.step());
    const bool had_input = inputs_.contains(world.step().number);
    if (fired && !server_shot_ && !had_input) {
        overdue_shots_[world.step()] = fired.mapped();
    } else if (fired || server_shot_) {
        settle_shot(fired ? &fired.mapped() : nullptr, server_shot_);
    }
    settle_overdue_shots(world.step() - world.map().rate().per_second / 2);
    input_counted_ = input_counted_ || had_input;
    if (state_.is_measuring() && world.seat(seat_).connected) {
        state_.counts.inputs_missed.add(had_input ? 0 : 1);
    }
}

/// `fired` is null for a shot that only the server made; `struck` is none for one that it did not.
void PlayerAudit::settle_shot(const Shot* fired, std::optional<EntityId> struck) {
    if (!state_.is_open) {
        return;
    }
    ++state_.counts.shots_fired;
    if (is_input_only(hosted().plan().hosted.settings.sync.model)) {
        return;  // Nothing is rewound, so there is no promise about the screen to check.
    }
    if (fired == nullptr || !fired->target.id) {
        state_.counts.shots_off_target_hit += struck && *struck ? 1 : 0;
    } else if (fired->both_alive) {
        ++shots_.on_target;
        shots_.on_target_hit += struck == fired->target.id ? 1 : 0;
    }
}

// Events.

void PlayerAudit::event_queued(Bytes encoded) {
    events_in_flight_.emplace_back(encoded.begin(), encoded.end());
    if (state_.is_open) {
        ++events_sent_;
    } else {
        ++events_after_closing_;
    }
}

void PlayerAudit::event_polled(const AnyEvent& event) {
    if (event.is_effect || event.is_unreliable) {
        return;
    }
    std::vector<std::uint8_t> encoded(max_type_index_bytes + max_message_bytes);
    ByteWriter out(encoded);
    encode_message(hosted().map().game().events, event.type, event.state.data(), out);
    encoded.resize(out.size());

    const auto found = std::ranges::find(events_in_flight_, encoded);
    if (found == events_in_flight_.end()) {
        ++state_.counts.events_duplicated;
        return;
    }
    state_.counts.events_lost += found - events_in_flight_.begin();
    events_in_flight_.erase(events_in_flight_.begin(), found + 1);
}

// Recovery.

void PlayerAudit::fault_ended() {
    --faults_;
    recovering_since_ = state_.rig.now();
    well_since_.reset();
}

void PlayerAudit::after_tick() {
    const bool input_counted = std::exchange(input_counted_, false);
    const Session& session = hosted().seats().session(seat_);
    const bool was_sent_snapshot = std::exchange(was_sent_snapshot_, false);
    if (state_.is_in_second_half() && session.state() == Session::State::playing) {
        state_.counts.throttled.add(session.congestion().is_throttled() ? 1 : 0);
        state_.counts.snapshots_sent.add(was_sent_snapshot ? 1 : 0);
    }
    if (faults_ > 0 || client().state() == ClientState::closed) {
        recovering_since_.reset();
    }
    if (!recovering_since_) {
        return;
    }
    const Match& match = hosted();
    const MatchSettings& settings = match.plan().hosted.settings;
    // On a link with a rate, the server may rightly send fewer snapshots, and the client fewer
    // inputs.
    const bool has_a_rate = link().down_kbit > 0 || link().up_kbit > 0;
    const Duration longest_gap = std::max({settings.tick.max, match.map().rate().length(),
                                           has_a_rate ? longest_snapshot_gap : Duration{}});
    const Duration slack = link().jitter + update_allowance +
                           match.map().rate().length(settings.sync.input_delay_steps);
    const bool well = input_counted && last_margin_ <= settings.rewind.max_input_margin + slack &&
                      !view_wrong_ &&
                      view_age_ <= 2 * longest_gap + settings.rewind.max_extra_delay + slack;
    const Instant now = state_.rig.now();
    well_since_ = well ? std::optional(well_since_.value_or(now)) : std::nullopt;
    if (well && now - *well_since_ >= proof_of_recovery) {
        Duration& longest = state_.counts.longest_recovery;
        longest = std::max(longest, *well_since_ - *recovering_since_);
        recovering_since_.reset();
    }
}

bool PlayerAudit::is_settled() const {
    return !recovering_since_ &&
           (!has_kept_connection() || events_in_flight_.size() <= events_after_closing_);
}

void PlayerAudit::close() {
    SimulationCounts& counts = state_.counts;
    if (recovering_since_) {
        counts.longest_recovery =
            std::max(counts.longest_recovery, state_.rig.now() - *recovering_since_);
    }
    if (has_kept_connection()) {
        counts.events_sent += events_sent_;
        counts.events_lost +=
            std::max<std::int64_t>(std::ssize(events_in_flight_) - events_after_closing_, 0);
    }
    counts.decode_errors += static_cast<std::int64_t>(client().stats().decode_errors);
}

}  // namespace tactus::detail
