#include <tactus/core/cpu_features.hpp>
#include <tactus/match/input_sync.hpp>
#include <tactus/match/match.hpp>
#include <tactus/match/match_profiler.hpp>
#include <tactus/match/snapshot_sync.hpp>

namespace tactus::detail {
namespace {

/// How long a match runs on after its game finishes, so that the last events reach everyone.
constexpr Duration time_after_finish = 2s;

std::unique_ptr<Sync> make_sync(const MatchContext& context, SnapshotSource& snapshots) {
    if (is_input_only(context.settings().sync.model)) {
        return std::make_unique<InputSync>(context);
    }
    return std::make_unique<SnapshotSync>(context, snapshots);
}

}  // namespace

Match::Match(MatchPlan plan)
    : context_(std::move(plan)),
      scheduler_(context_),
      inputs_(context_, scheduler_),
      journal_(context_),
      seats_(context_, scheduler_, inputs_, journal_),
      journeys_(context_, scheduler_, seats_),
      snapshots_(context_),
      sync_(make_sync(context_, snapshots_)),
      recorder_(context_, seats_.roster()),
      events_(context_, seats_, snapshots_, spectators_),
      output_(context_, seats_, events_, journeys_, journal_, recorder_),
      connections_(context_, scheduler_, seats_, inputs_, *sync_, snapshots_, spectators_) {
    make_bots_if_wanted();
}

void Match::make_bots_if_wanted() {
    if (world().header().fill_to > 0 && !bots_) {
        bots_ = std::make_unique<ServerBots>(context_, seats_, inputs_);
    }
}

void Match::each_spare(SpareMemory::Visitor visit) {
    for (int index = 0; index < map().seats(); ++index) {
        seats_.session(seat_at(index)).each_spare(seat_at(index), visit);
    }
    snapshots_.ring().each_spare(visit);
    sync_->each_spare(visit);
    SpareMemory::share_out(journal().room(), map().seats(), visit);
    SpareMemory::share_out(recorder_.buffer(), map().seats(), visit);
}

void Match::start(MatchServices& services, Instant first_tick) {
    context_.services = &services;
    scheduler_.start(first_tick, is_restored_);
    if (is_restored_) {
        journeys_.turn_all_back();
        seats_.resume(first_tick);
        for (const Seat seat : eliminated_by_migration_) {
            seats_.eliminate(seat);
        }
        if (spectators_) {
            spectators_->restart_deadlines(first_tick);
        }
    } else {
        context_.log.post_start(services.notices, plan().id, world().step());
    }
    recorder_.open();
}

void Match::retune(MatchSettings settings) {
    settings.sync = context_.settings().sync;
    // Whether a match is persistent is settled when it is made.
    if (settings.is_persistent() != context_.settings().is_persistent()) {
        settings.empty_timeout = context_.settings().empty_timeout;
    }
    sync_->limit_tuning(settings);
    const Duration longest = std::chrono::floor<std::chrono::milliseconds>(inputs_.longest_tick());
    for (Duration* bound : {&settings.tick.min, &settings.tick.interval, &settings.tick.max}) {
        *bound = std::clamp(*bound, snapshots_.shortest_tick(), longest);
    }
    context_.plan.hosted.settings = settings;
    scheduler_.retune();
    snapshots_.interest().retune(settings.interest);
}

void Match::admit_spectators(std::unique_ptr<Spectators>& spectators) {
    if (!spectators_) {
        spectators_ = std::move(spectators);
    }
}

void Match::start_profile(std::shared_ptr<MatchProfiler>& profiler, Instant now) {
    profiler_.swap(profiler);
    profiler_->attach(seats_.sessions(), context_.settings().sync.model, now);
    context_.is_profiled = true;
}

void Match::stop_profile() {
    for (Session& session : seats_.sessions()) {
        session.set_tap(nullptr);
    }
    context_.is_profiled = false;
}

void Match::simulate(Instant now) {
    const Step due = scheduler_.begin_tick(now);
    const Step before = world().step();
    context_.services->unreliable_events.clear();
    prefetch(world().entity_bytes(), std::min<std::size_t>(map().entity_bytes(), 4096));
    snapshots_.ring().prefetch_for_capture();
    while (!context_.has_stopped && world().step() < due) {
        if (!journal().has_room_for_a_step()) [[unlikely]] {
            // No outbox message may be lost, so game time waits for the journal to be emptied.
            scheduler_.skip_steps_to(due);
            break;
        }
        run_step();
    }
    if (!context_.has_stopped) {
        seats_.release_overdue(now);
        end_if_due(now);
        const int players = seats_.connected();
        scheduler_.govern(players, players > 0 ? inputs_.active_players() : 0, now);
    }
    has_news_ = world().step() > before && (seats_.connected() > 0 || is_watched());
}

TACTUS_HOT void Match::run_step() {
    StepInput& step_input = inputs_.begin_step();
    seats_.tell_game(step_input);
    if (bots_) {
        bots_->play(step_input);
    }
    inputs_.fill_step(seats_.sessions());
    recorder_.before_step(step_input);
    sync_->before_step(step_input);
    if (context_.observer != nullptr) {
        context_.observer->before_step(step_input);
    }

    context_.counters().running_step.set(step_input.step().number);
    context_.simulation.advance(step_input, output_);

    recorder_.after_step(step_input);
    sync_->after_step(step_input);
    if (world().header().finished) {
        journal_.settle_outcome();
    }
    context_.counters().steps.add();
    if (context_.observer != nullptr) {
        context_.observer->after_step(world());
    }
}

void Match::end_if_due(Instant now) {
    const auto has_lasted = [&](std::optional<Instant>& since, bool is_so, Duration limit) {
        since = is_so ? std::optional(since.value_or(now)) : std::nullopt;
        return since && now - *since >= limit;
    };
    const Duration empty_timeout = context_.settings().empty_timeout;
    const bool is_abandoned = roster().taken() == 0 && empty_timeout > Duration{};
    if (has_lasted(finished_at_, world().header().finished, time_after_finish) ||
        has_lasted(empty_since_, is_abandoned, empty_timeout)) {
        end(DisconnectReason::match_ended, now);
    }
}

void Match::capture(Instant now) {
    if (!has_news_) {
        return;
    }
    header_ = scheduler_.snapshot_header(now);
    if (sync_->sends_snapshots() || is_watched()) {
        snapshots_.capture(header_);
    }
    if (is_watched()) {
        spectators_->capture(*context_.services, snapshots_.ring(), header_, now);
    }
    if (context_.observer != nullptr) {
        context_.observer->captured(world());
    }
}

void Match::send(Instant now) {
    if (has_news_) {
        sync_->send(seats_, header_, now);
    } else {
        seats_.serve(now, [](std::size_t) {}, [](Seat, Session&) {});
    }
    if (spectators_) {
        spectators_->send(*context_.services, scheduler_.interval(), now);
    }
    if (is_profiled() && !profiler_->tick(seats_.sessions(), *context_.services, now)) {
        stop_profile();
    }
}

void Match::end(DisconnectReason reason, Instant now) {
    if (context_.has_stopped) {
        return;
    }
    for (int index = 0; index < map().seats(); ++index) {
        seats_.release(seat_at(index), reason, now);
    }
    journal_.add_end(reason);
    recorder_.close();
    if (spectators_ && reason == DisconnectReason::match_ended) {
        spectators_->play_out(now);
    } else if (spectators_) {
        spectators_->close(*context_.services, {reason}, now);
    }
    stop(Status::ended);
}

void Match::hand_over(const CloseMessage& close_message, Instant now) {
    seats_.hand_over(close_message, now);
    if (spectators_) {
        spectators_->close(*context_.services, close_message, now);
    }
    stop(Status::handed_over);
}

void Match::stop(Status status) {
    context_.has_stopped = true;
    stopped_as_ = status;
    // It must tick a few more times, to repeat its close messages.
    scheduler_.thaw();
}

Match::Status Match::status() const {
    if (context_.has_stopped) {
        return stopped_as_;
    }
    return seats_.has_had_a_player() ? Status::active : Status::lobby;
}

bool Match::is_over() const {
    return context_.has_stopped && (!spectators_ || spectators_->is_over()) &&
           seats_.are_all_closed();
}

}  // namespace tactus::detail
