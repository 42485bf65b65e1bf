#include <utility>

#include <tactus/client/stage.hpp>

namespace tactus {
namespace {

constexpr int least_inputs_in_a_packet = 3;
constexpr int desync_report_copies = 3;

/// A client that finds itself this far ahead has given inputs that the server could not keep, so it
/// goes back and gives new ones. When less far ahead it just waits.
constexpr Duration longest_wait = 250ms;

/// How far behind the scene the past is kept, for the replays of shots not yet confirmed.
constexpr Duration kept_behind_scene = 500ms;

}  // namespace

Stage::Stage(std::shared_ptr<const Map> map, const Welcome& welcome, const ClientOptions& options,
             ClientStats& stats, std::deque<AnyEvent>& events)
    : map_(std::move(map)),
      options_(options),
      stats_(stats),
      events_(events),
      received_(*map_, welcome.step),
      clocks_(map_->rate(), welcome),
      predictor_(received_, welcome.seat, options),
      presentation_(received_, predictor_, welcome.seat),
      held_input_(map_->game().input.layout().defaults),
      pressed_input_(held_input_) {}

bool Stage::decode_snapshot(Bytes snapshot) {
    const std::optional<SnapshotHeader> header = received_.decode(snapshot);
    decoded_ = header.value_or(decoded_);
    return header.has_value();
}

void Stage::apply_snapshot(const std::optional<Echo>& echo, Instant now) {
    // A game that has stopped drawing must not make the past pile up.
    const Step oldest_drawn = std::max(presentation_.view().from,
                                       decoded_.step - history_seconds * map_->rate().per_second);
    const Step keep_from = oldest_drawn - map_->rate().step_at(kept_behind_scene).number;
    if (const std::optional<DesyncReport> report = received_.apply(keep_from)) {
        desync_ = *report;
        desync_repeats_ = desync_report_copies;
        ++stats_.desyncs;
    }
    clocks_.on_snapshot(decoded_, echo, now);
    needs_reconciling_ = true;
    if (options_.observer != nullptr) {
        options_.observer->snapshot(received_);
    }
}

std::optional<DesyncReport> Stage::take_desync_report() {
    if (desync_repeats_ == 0) {
        return {};
    }
    --desync_repeats_;
    return desync_;
}

bool Stage::queue_event(Bytes encoded) {
    const std::vector<MessageType>& types = map_->game().events;
    AnyEvent event{.step = received_.latest().step(),
                   .state = std::vector<std::uint8_t>(largest_struct(types))};
    const std::optional<int> type = decode_message(types, encoded, event.state.data());
    if (type) {
        event.type = *type;
        held_events_.push_back(std::move(event));
    }
    return type.has_value();
}

void Stage::release_events(Step shown) {
    for (; !held_events_.empty() && held_events_.front().step <= shown; held_events_.pop_front()) {
        events_.push_back(std::move(held_events_.front()));
    }
}

void Stage::release_all_events() {
    release_events(received_.latest().step());
}

void Stage::effect(int type, const void* event) {
    const auto* bytes = static_cast<const std::uint8_t*>(event);
    const std::size_t size = map_->game().events[type].layout().size();
    events_.push_back({type, predictor_.step(), true, {bytes, bytes + size}});
}

void Stage::shot(Seat, const Ray& ray, const Impact&) {
    if (options_.observer != nullptr) {
        options_.observer->shot(predictor_.step(), ray);
    }
}

void Stage::set_input(const void* input) {
    const MessageType& type = map_->game().input;
    std::memcpy(held_input_.data(), input, held_input_.size());
    if (pressed_view_) {
        type.merge_presses(input, pressed_input_.data());
    } else if (type.has_press(input)) {
        pressed_input_ = held_input_;
        pressed_view_ = presentation_.view();
        if (options_.observer != nullptr) {
            options_.observer->pressed();
        }
    }
    type.release_presses(held_input_.data());
}

int Stage::update(Instant now, float loss) {
    if (received_.steps().empty()) {
        return 0;
    }
    clocks_.update(now, loss);
    predictor_.smoother().fade(has_scene_ ? now - last_update_ : Duration{});
    last_update_ = now;
    if (std::exchange(needs_reconciling_, false) && predictor_.reconcile()) {
        ++stats_.corrections;
    }
    const int fresh = has_scene_ && clocks_.knows_uplink() ? run_due_steps(now) : 0;

    const StepRate rate = map_->rate();
    const double past_step =
        to_seconds(clocks_.input_time(now) - rate.time_of(predictor_.step())) * rate.per_second;
    presentation_.advance(clocks_.render_time(now),
                          std::clamp(options_.extrapolation_ticks, 0, 3) * clocks_.interval(),
                          past_step < 0 ? 1 : std::min(past_step, 1.0));
    has_scene_ = true;
    release_events(presentation_.view().shown());

    stats_.tick_interval = clocks_.interval();
    stats_.render_delay = clocks_.delay();
    stats_.input_margin = clocks_.margin();
    stats_.lagging = presentation_.is_lagging();
    return fresh;
}

int Stage::run_due_steps(Instant now) {
    const StepRate rate = map_->rate();
    const Duration time = std::max(clocks_.input_time(now), Duration{});
    const Step due = rate.step_at(time);
    const auto max_inputs = static_cast<std::int64_t>(InputBatch::max_inputs);
    if (rate.length(predictor_.step() - due) > longest_wait ||
        due - predictor_.step() > Predictor::kept_steps) {
        predictor_.jump_to(due - 1);
    }
    if (const std::int64_t count = due - predictor_.step(); count > 0 && count <= 4) {
        clocks_.note_frame_wait(time - rate.time_of(predictor_.step() + 1) -
                                rate.length(count - 1) / 2);
    }

    int fresh = 0;
    while (predictor_.step() < due) {
        const std::int64_t left = due - predictor_.step();
        if (left > max_inputs) {
            predictor_.advance(nullptr, {}, *this);
            continue;
        }
        // After a hitch the older steps may be too late, so a press goes into the newest.
        if (left == 1 && pressed_view_) {
            predictor_.advance(pressed_input_.data(), *pressed_view_, *this);
            pressed_view_.reset();
        } else {
            predictor_.advance(held_input_.data(), presentation_.view(), *this);
        }
        ++fresh;
    }
    return fresh;
}

Instant Stage::next_step_at(Instant now) const {
    const Instant soon = now + map_->rate().length();
    if (!clocks_.knows_uplink()) {
        return soon;
    }
    const Instant due = clocks_.when_input_time_is(map_->rate().time_of(predictor_.step() + 1));
    // The clock may be slowed on the way there, and a frame that comes too soon runs no step.
    return std::min(due + clocks_.slowing_within(due - now), soon + 2ms);
}

void Stage::write_inputs(int fresh, Instant now, ByteWriter& out) const {
    const Step newest = predictor_.step();
    const int least = std::max(fresh, 1) + least_inputs_in_a_packet - 1;
    InputBatch::begin(newest, out);
    for (int age = 0; age < static_cast<int>(InputBatch::max_inputs); ++age) {
        const std::optional<Bytes> input = predictor_.encoded_input(newest - age);
        const bool in_time = map_->rate().time_of(newest - age) >= clocks_.arrival_time(now);
        if (!input || input->size() > out.room() || (age >= least && !in_time)) {
            return;
        }
        out.bytes(*input);
    }
}

}  // namespace tactus
