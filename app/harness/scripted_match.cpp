#include <fmt/format.h>

#include <tactus/app/harness/offline_match.hpp>
#include <tactus/app/harness/player_scripts.hpp>
#include <tactus/app/harness/scripted_match.hpp>
#include <tactus/app/harness/transcriber.hpp>
#include <tactus/control/storage/checkpoints/checkpoint.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/sim/schema/saved_layout.hpp>

namespace tactus::detail {

using tactus_testing::Error;

namespace {

/// What `arrange` gives out. The match hears only of what it must follow up.
class ArrangingOutput final : public StepOutput {
public:
    explicit ArrangingOutput(Match& match) : match_(match) {}

    void kicked(Seat seat, Duration delay) override { match_.seats().kick(seat, delay); }
    void eliminated(Seat seat) override { match_.seats().eliminate(seat); }
    void travel(Seat seat, std::string_view map, const void* luggage) override {
        match_.journeys().begin(seat, map, luggage);
    }

private:
    Match& match_;
};

}  // namespace

struct ScriptedMatch::Parts final : MatchObserver, NoticeSink {
    explicit Parts(const MatchPlan& plan)
        : settings(plan.hosted.settings), offline(plan, *this), scripts(game), transcriber(game) {
        match.observe(this);
    }

    void before_step(StepInput& step_input) override {
        scripts.fill(step_input, match.world(), match.roster());
    }
    void after_step(const World& world) override {
        if (world.header().finished && !std::exchange(is_outcome_settled, true)) {
            transcriber.settle_outcome(world);
        }
    }
    void event_queued(Seat seat, Bytes encoded) override {
        transcriber.event_queued(match.world().step(), seat, encoded);
        if (seat) {
            offline.acknowledge(seat);
        }
    }
    void post(const Notice& notice) override {
        if (notice.kind == Notice::Kind::logged) {
            transcriber.transcript().log_lines.push_back(
                {notice.step, std::string(notice.line.view()), notice.lines_dropped});
        }
    }
    bool post(const TravelRequest& request) override {
        transcriber.journey_began(request);
        journeys.insert_or_assign(request.from.seat, request);
        return true;
    }

    void require_running() const {
        if (match.status() == Match::Status::ended) {
            throw Error(fmt::format("the match ended at step {}", match.world().step().number));
        }
    }

    /// The player's name, in quotes.
    std::string require_player(Seat seat) const {
        require_running();
        if (seat.index >= match.map().seats()) {
            throw Error(seat ? fmt::format("there is no seat {}: the map has {}", seat.index,
                                           match.map().seats())
                             : "that seat is nobody's; use the one that join() gave");
        }
        const Occupant& occupant = match.roster()[seat];
        std::string name = string_literal(occupant.player.name.view());
        if (occupant.is_here()) {
            return name;
        }
        throw Error(match.world().seat(seat).is_bot
                        ? fmt::format("seat {} is played by a server bot", seat.index)
                    : occupant.has_connected
                        ? fmt::format("{} no longer has seat {} ({})", name, seat.index,
                                      name_of(occupant.ended_by))
                        : fmt::format("nobody has joined seat {}", seat.index));
    }

    void require_connected(Seat seat) const {
        const std::string name = require_player(seat);
        if (match.roster()[seat].status != Occupant::Status::connected) {
            throw Error(name + " is not connected; call reconnect() first");
        }
    }

    const TravelRequest& require_journey(Seat seat) const {
        const std::string name = require_player(seat);
        const auto found = journeys.find(seat);
        if (found == journeys.end() ||
            match.journeys().current(found->second.from) != found->second.journey) {
            throw Error(name + " is on no journey: the rules have not called travel() for them");
        }
        return found->second;
    }

    Seat seat_player(const PlayerInfo& player) {
        require_running();
        const std::string name = string_literal(player.name.view());
        if (const Seat taken = match.roster().find(player.name.view())) {
            throw Error(fmt::format("{} has seat {} already", name, taken.index));
        }
        // Unlike any that a restored world has, since those were given in an earlier epoch.
        const std::uint64_t serial = std::uint64_t{match.plan().epoch} << 32 | ++players_seated;
        const std::optional<SeatGrant> grant = match.seats().reserve(player, serial, offline.now());
        if (!grant) {
            throw Error(fmt::format("{} cannot join: all {} seats are taken; raise max_players",
                                    name, match.map().seats()));
        }
        connect(grant->seat);
        return grant->seat;
    }

    void connect(Seat seat) {
        scripts.forget(seat);
        offline.connect(seat);
        take_journal();
    }

    void take_journal() { transcriber.take(match.journal(), match.roster()); }

    MatchSettings settings;  ///< The map's own.
    OfflineMatch offline;
    Match& match = offline.match();
    const GameType& game = match.map().game();
    PlayerScripts scripts;
    Transcriber transcriber;
    std::map<Seat, TravelRequest> journeys;  ///< Each seat's latest.
    std::uint32_t players_seated = 0;
    bool is_outcome_settled = false;
};

ScriptedMatch::ScriptedMatch(const GameType& game, const tactus_testing::TestMap& map,
                             const tactus_testing::TestOptions& options,
                             const tactus_testing::SavedWorld* saved) {
    MatchPlan plan{.id = {1},
                   .hosted = load_test_map(game, map, options),
                   .seed = options.seed,
                   .keeps_journal = true};
    plan.fill_to = static_cast<std::uint16_t>(plan.hosted.settings.fill_to);
    const SavedMatch* from = saved != nullptr ? saved->saved_.get() : nullptr;
    if (from != nullptr) {
        plan.epoch = from->epoch + 1;
        if (from->is_persistent) {
            plan.hosted.settings.empty_timeout = {};
        } else if (from->build != game.build_id) {
            throw Error(
                "only a persistent world goes to another build of the game; save it on a "
                "map with empty_timeout_s = 0");
        }
    }
    parts_ = std::make_unique<Parts>(plan);
    if (const auto problem =
            from != nullptr ? parts_->match.restore(bytes_of(from->state)) : std::nullopt) {
        throw Error(problem->text);
    }
    parts_->is_outcome_settled = world().header().finished;
    parts_->offline.start();
    parts_->take_journal();
}

ScriptedMatch::ScriptedMatch(ScriptedMatch&& other) noexcept = default;
ScriptedMatch& ScriptedMatch::operator=(ScriptedMatch&& other) noexcept = default;
ScriptedMatch::~ScriptedMatch() = default;

// Players.

Seat ScriptedMatch::join(std::string_view name, int team, const void* luggage) {
    if (name.empty() || name.size() > max_player_name_bytes) {
        throw Error(fmt::format("a player's name has 1 to {} bytes, and \"{}\" has {}",
                                max_player_name_bytes, excerpt(name), name.size()));
    }
    if (team < 0 || team >= max_teams) {
        throw Error(
            fmt::format("there is no team {}; use 1 to {}, or 0 for none", team, max_teams - 1));
    }
    PlayerInfo player{name, static_cast<Team>(team)};
    if (luggage != nullptr) {
        const MessageType& type = parts_->game.luggage;
        require_in_range(type.layout(), luggage);
        player.luggage.assign(written_by([&](ByteWriter& out) { type.encode(luggage, out); }));
    }
    return parts_->seat_player(player);
}

void ScriptedMatch::disconnect(Seat seat) {
    parts_->require_connected(seat);
    parts_->scripts.forget(seat);
    parts_->offline.time_out(seat);
    parts_->take_journal();
}

void ScriptedMatch::reconnect(Seat seat) {
    const std::string name = parts_->require_player(seat);
    if (parts_->match.roster()[seat].status == Occupant::Status::connected) {
        throw Error(name + " is connected already; call disconnect() first");
    }
    parts_->connect(seat);
}

void ScriptedMatch::leave(Seat seat, Seat::LeaveReason reason) {
    parts_->require_player(seat);
    const std::optional<DisconnectReason> released = release_for(reason);
    if (!released) {
        throw Error(
            "no player leaves for that reason; use left, timed_out, kicked, eliminated, "
            "travelled or client_error");
    }
    parts_->scripts.forget(seat);
    parts_->match.seats().release(seat, *released, parts_->offline.now());
    parts_->take_journal();
}

Seat ScriptedMatch::seat_of(std::string_view name) const {
    return parts_->match.roster().find(name);
}

// Scripts.

void ScriptedMatch::set_input(Seat seat, const void* input) {
    parts_->require_connected(seat);
    parts_->scripts.set_input(seat, input);
}

void ScriptedMatch::set_view_delay(Seat seat, int steps) {
    parts_->require_connected(seat);
    const std::int64_t most = parts_->settings.steps_in_reach(parts_->match.map().rate());
    if (steps < 0 || steps > most) {
        throw Error(fmt::format("a view cannot be {} steps old: this map rewinds from 0 to {}",
                                steps, most));
    }
    parts_->scripts.set_view_delay(seat, steps);
}

void ScriptedMatch::send(Seat seat, int type, const void* command) {
    parts_->require_connected(seat);
    parts_->scripts.send(seat, type, command);
}

void ScriptedMatch::edit(Seat seat, EntityId id, Bytes edited) {
    parts_->require_connected(seat);
    parts_->scripts.edit(seat, world(), id, edited);
}

void ScriptedMatch::instruct(int type, const void* instruction) {
    parts_->require_running();
    const std::span<const MessageType> types = parts_->game.instructions;
    require_in_range(types[type].layout(), instruction);
    if (!parts_->match.inputs().instruct(encoded_message(types, type, instruction))) {
        throw Error(
            fmt::format("{} bytes of instructions may wait, and a step takes one; call "
                        "step() before giving more",
                        max_waiting_instruction_bytes));
    }
}

void ScriptedMatch::arrange(FunctionRef<void(StepContext&)> change) {
    parts_->require_running();
    // A server changes its world only in a step, so a match lends out no other way to it.
    auto& simulation = const_cast<Simulation&>(parts_->match.simulation());
    World& changed = simulation.editable_world();
    StepInput nothing(changed.map());
    nothing.begin(changed.step() + 1);
    nothing.see_the_present();
    ArrangingOutput output(parts_->match);
    const std::shared_ptr<void> scratch = parts_->game.make_scratch();
    StepContext context{changed, nothing, simulation.rewind_buffer(), output, scratch.get()};
    parts_->game.restore(context);
    Zones::wake_all(changed);
    change(context);
    // The rewind buffer and the match's own Scratch must follow.
    simulation.rewind_to(simulation);
    parts_->take_journal();
}

// Time.

bool ScriptedMatch::step_until(FunctionRef<bool()> condition, std::int64_t most_steps) {
    if (most_steps < 0) {
        throw Error(fmt::format("a match cannot run {} steps", most_steps));
    }
    for (std::int64_t count = 0; !condition(); ++count) {
        if (count == most_steps || (count > 0 && has_ended())) {
            return false;
        }
        parts_->require_running();
        parts_->offline.step();
        parts_->take_journal();
    }
    return true;
}

void ScriptedMatch::end() {
    parts_->require_running();
    parts_->match.end(DisconnectReason::match_ended, parts_->offline.now());
    parts_->take_journal();
}

// Travel.

Seat ScriptedMatch::complete_journey(Seat seat, ScriptedMatch* destination) {
    const TravelRequest& request = parts_->require_journey(seat);
    Seat there;
    if (destination != nullptr) {
        if (const std::string& map = destination->world().map().name(); map != request.map.view()) {
            throw Error(fmt::format("{} is on the way to the map {}, and that match is on {}",
                                    string_literal(request.player.name.view()),
                                    string_literal(request.map.view()), string_literal(map)));
        }
        there = destination->parts_->seat_player(request.player);
    }
    parts_->scripts.forget(seat);
    parts_->match.journeys().finish(request.from, request.journey, TravelDestination{},
                                    parts_->offline.now());
    parts_->take_journal();
    return there;
}

void ScriptedMatch::turn_back(Seat seat) {
    const TravelRequest& request = parts_->require_journey(seat);
    parts_->match.journeys().finish(request.from, request.journey, {}, parts_->offline.now());
}

// Results.

const World& ScriptedMatch::world() const {
    return parts_->match.world();
}

Transcript& ScriptedMatch::transcript() const {
    return parts_->transcriber.transcript();
}

bool ScriptedMatch::is_visible_to(Seat seat, EntityId id) const {
    parts_->require_player(seat);
    const HostedMap& hosted = parts_->match.plan().hosted;
    return world().contains(id) && Interest(*hosted.map, hosted.settings.interest, hosted.fog.get())
                                       .witnesses(world(), seat, id.slot);
}

bool ScriptedMatch::is_joinable() const {
    return parts_->match.is_joinable();
}

bool ScriptedMatch::has_ended() const {
    return parts_->match.status() == Match::Status::ended;
}

const StructBytes& ScriptedMatch::outcome() const {
    const std::optional<StructBytes>& settled = parts_->transcriber.outcome();
    if (!settled) {
        throw Error(
            fmt::format("there is no outcome at step {}: step until the rules call "
                        "finish(), or call end()",
                        world().step().number));
    }
    return *settled;
}

void ScriptedMatch::fail_for_lack_of(Seat seat, const std::string& what) const {
    if (seat.index < world().map().seats() && world().seat(seat).occupied) {
        throw Error(fmt::format("{} has no {} at step {}",
                                string_literal(parts_->match.roster().name_in_game(seat)), what,
                                world().step().number));
    }
    throw Error(parts_->require_player(seat) +
                " joins the game at the next step; call step() first");
}

// Checkpoints.

tactus_testing::SavedWorld ScriptedMatch::save() const {
    parts_->require_running();
    const Match& match = parts_->match;
    std::vector<std::uint8_t> state(match.checkpoint_room(Checkpoint::recovery));
    state.resize(match.save(Checkpoint::recovery, state, parts_->offline.now()));
    return tactus_testing::SavedWorld({.match = match.plan().id,
                                       .epoch = match.plan().epoch,
                                       .step = world().step(),
                                       .map = match.map().name(),
                                       .build = parts_->game.build_id,
                                       .map_hash = match.map().hash(),
                                       .is_persistent = parts_->settings.is_persistent(),
                                       .state = std::string(text_of(state))});
}

const std::vector<std::string>& ScriptedMatch::migration_notes() const {
    return parts_->match.migration_notes();
}

}  // namespace tactus::detail
