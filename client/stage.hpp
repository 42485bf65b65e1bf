// Playing a match over one connection: snapshots in, inputs out, and a scene to draw.
#pragma once

#include <tactus/client/clock_sync.hpp>
#include <tactus/client/event.hpp>
#include <tactus/client/presentation.hpp>

namespace tactus {

class Stage final : private Outlet {
public:
    /// The options, the statistics and the queue of events must outlive it.
    Stage(std::shared_ptr<const Map> map, const Welcome& welcome, const ClientOptions& options,
          ClientStats& stats, std::deque<AnyEvent>& events);

    /// False if the snapshot is malformed. Nothing changes until `apply_snapshot`.
    bool decode_snapshot(Bytes snapshot);
    void apply_snapshot(const std::optional<Echo>& echo, Instant now);

    /// Holds an event until the scene shows the snapshot that brought it. False if it is malformed.
    bool queue_event(Bytes encoded);
    void release_all_events();

    void set_input(const void* input);

    /// Runs the steps that are due, then moves the scene on. Returns how many got an input.
    int update(Instant now, float loss);
    Instant next_step_at(Instant now) const;

    /// Writes the `fresh` newest inputs, two more, and any others that can still arrive in time.
    void write_inputs(int fresh, Instant now, ByteWriter& out) const;
    bool has_inputs() const { return predictor_.encoded_input(predictor_.step()).has_value(); }

    /// A report for the next packet, if a checksum has failed. It is given out a few times over.
    std::optional<DesyncReport> take_desync_report();

    /// False until the first snapshot has been applied and drawn.
    bool has_scene() const { return has_scene_; }
    Presentation& presentation() { return presentation_; }
    ReceivedWorld& received() { return received_; }

private:
    int run_due_steps(Instant now);
    void release_events(Step shown);

    void effect(int type, const void* event) override;
    void foreseen(EntityId entity) override { presentation_.foresee(entity, predictor_.step()); }
    void shot(Seat seat, const Ray& ray, const Impact& impact) override;

    std::shared_ptr<const Map> map_;
    const ClientOptions& options_;
    ClientStats& stats_;
    std::deque<AnyEvent>& events_;
    std::deque<AnyEvent> held_events_;

    ReceivedWorld received_;
    ClockSync clocks_;
    Predictor predictor_;
    Presentation presentation_;
    SnapshotHeader decoded_;
    bool needs_reconciling_ = false;
    bool has_scene_ = false;
    Instant last_update_;

    // The input that the game last set, and the first since the last step that had a press. That
    // one is kept whole with its view, so a shot goes where it was aimed.
    std::vector<std::uint8_t> held_input_;
    std::vector<std::uint8_t> pressed_input_;
    std::optional<View> pressed_view_;

    DesyncReport desync_;
    int desync_repeats_ = 0;
};

}  // namespace tactus
