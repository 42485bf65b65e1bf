#include <utility>

#include <tactus/client/stages/snapshot_stage.hpp>

namespace tactus::detail {
namespace {

constexpr int desync_report_copies = 3;

/// How far behind the scene received states are kept, for the replays of shots not yet confirmed.
constexpr Duration kept_behind_scene = 500ms;

}  // namespace

SnapshotStage::SnapshotStage(const StageParts& parts)
    : PlayerStage(parts),
      received_(*map_, parts.welcome.step),
      predictor_(received_, inputs_, seat_, options_),
      presentation_(received_, predictor_, seat_, options_.smoothing) {}

bool SnapshotStage::decode(Bytes body) {
    const std::optional<SnapshotHeader> header = received_.decode(body);
    decoded_ = header.value_or(decoded_);
    return header.has_value();
}

void SnapshotStage::apply(const std::optional<Echo>& echo, Instant now) {
    // A game that has stopped drawing must not make old states pile up.
    const Step oldest_drawn = std::max(presentation_.view().from,
                                       decoded_.step - rewind_seconds * map_->rate().per_second);
    const Step keep_from = oldest_drawn - map_->rate().step_at(kept_behind_scene).number;
    if (const std::optional<DesyncReport> report = received_.apply(keep_from)) {
        desync_ = *report;
        desync_repeats_ = desync_report_copies;
        ++stats_.desyncs;
    }
    heard_step_ = decoded_.step;
    clocks_.on_snapshot(decoded_, echo, now);
    needs_reconciling_ = true;
    if (options_.observer != nullptr) {
        options_.observer->snapshot(received_);
    }
}

void SnapshotStage::add_reports(Frames& frames, MutableBytes room) {
    if (desync_repeats_ > 0) {
        --desync_repeats_;
        ByteWriter out(room);
        desync_.write(out);
        frames.desync = out.written();
    }
}

void SnapshotStage::shot(Seat, const Ray& ray, const Impact&) {
    if (options_.observer != nullptr) {
        options_.observer->shot(predictor_.step(), ray);
    }
}

void SnapshotStage::reported_shot(Seat, const Ray&, const Impact& impact) {
    if (options_.observer != nullptr) {
        options_.observer->reported_shot(predictor_.step(), impact.entity);
    }
}

void SnapshotStage::check_prediction() {
    const MispredictionLogs logs = profiler_.logs();
    if (logs.empty()) {
        check_.reset();
    } else if (!check_) {
        check_ = std::make_unique<PredictionCheck>(received_, seat_);
    } else if (predictor_.step() < received_.latest().step()) {
        check_->skip();
    } else {
        check_->check([&](StepInput& step_input) { inputs_.fill(step_input, seat_); }, received_,
                      logs);
    }
}

int SnapshotStage::update(Instant now, float loss) {
    clocks_.update(now, loss);
    const Duration elapsed = take_elapsed(now);
    predictor_.smoother().fade(elapsed);
    presentation_.fade(elapsed);
    if (std::exchange(needs_reconciling_, false)) {
        check_prediction();
        stats_.corrections += predictor_.reconcile() ? 1 : 0;
    }
    const int fresh = run_due_steps(now);

    const StepRate rate = map_->rate();
    const double past_step =
        to_seconds(clocks_.input_time(now) - rate.time_of(predictor_.step())) * rate.per_second;
    presentation_.advance(
        options_.interpolates ? clocks_.render_time(now) : rate.time_of(received_.steps().back()),
        std::clamp(options_.extrapolation_ticks, 0, 3) * clocks_.interval(),
        past_step < 0 ? 1 : std::min(past_step, 1.0));
    has_scene_ = true;
    release_events(presentation_.view().shown());
    note_clocks();
    stats_.lagging = presentation_.is_lagging();
    return fresh;
}

}  // namespace tactus::detail
