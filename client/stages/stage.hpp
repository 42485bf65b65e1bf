// A stage is the client's side of a match for one connection: it decodes the server's packets, and
// makes a scene to draw. There is one for the sync models that send snapshots, one for those that
// send step inputs, and one for a spectator.
#pragma once

#include <deque>

#include <tactus/client/client_profiler.hpp>
#include <tactus/client/config.hpp>
#include <tactus/client/event.hpp>
#include <tactus/client/spectator.hpp>
#include <tactus/client/stages/clock_sync.hpp>
#include <tactus/net/protocol/frames.hpp>

namespace tactus::detail {

/// All but the welcome must outlive the stage.
struct StageParts {
    std::shared_ptr<const Map> map;
    const Welcome& welcome;
    const ClientConfig& options;
    ClientStats& stats;
    std::deque<AnyEvent>& events;
    ClientProfiler& profiler;
};

class Stage {
public:
    explicit Stage(const StageParts& parts);
    virtual ~Stage() = default;

    const Map& map() const { return *map_; }

    // From the server.

    /// Decodes the body of a packet that is newer than the last. False if it is malformed. Nothing
    /// changes until `apply`, for which the bytes must last.
    virtual bool decode(Bytes body) = 0;
    virtual void apply(const std::optional<Echo>& echo, Instant now) = 0;

    /// Whether enough has come to make a scene.
    virtual bool has_world() const = 0;

    /// The server has sent what no server would, and it is too late to refuse the packet.
    virtual bool is_broken() const { return false; }

    /// Queues an event until the scene shows the step that brought it. False if it is malformed.
    bool queue_event(Bytes encoded);
    /// The same for an unreliable event, which waits for nothing.
    bool pass_event(Bytes encoded);
    void release_all_events() { release_events(heard_step_); }

    /// Keeps what the user chose on the last connection's stage.
    virtual void take_over_from(Stage& /*earlier*/) {}

    /// Runs the steps that are due, then moves the scene on. Returns how many got an input.
    virtual int update(Instant now, float loss) = 0;
    virtual Instant next_step_at(Instant now) const { return now + map_->rate().length(); }

    // To the server.

    void note_uplink_wait(Duration wait, Instant now) { clocks_.note_uplink_wait(wait, now); }
    void note_idle_round_trip(Duration time) { clocks_.note_idle_round_trip(time); }
    void note_throttled(Instant now) { clocks_.note_throttled(now); }
    void note_tick_phase(std::optional<Duration> phase) { clocks_.note_tick_phase(phase); }
    int steps_in_a_packet() const { return clocks_.steps_in_a_packet(); }
    std::optional<TickTimes> lean_ticks() const { return clocks_.lean_ticks(); }

    /// Whether the `unsent` newest inputs call for a packet now.
    virtual bool are_inputs_due(int /*unsent*/) const { return false; }

    virtual void set_input(const void* /*input*/) {}
    /// The newest step that has had its turn for an input.
    virtual Step input_step() const { return {}; }
    virtual bool has_inputs() const { return false; }

    /// Writes the `fresh` newest inputs, two more, and any others that can still arrive in time. On
    /// a lossy link it goes back to the last press, which counts even if it is a little late. Lean
    /// inputs are written as LeanInputs says.
    virtual void write_inputs(int /*fresh*/, bool /*is_lossy*/, Instant /*now*/,
                              ByteWriter& /*out*/) {}

    /// A press can still arrive in time, on a link that has been losing packets in runs.
    virtual bool is_press_at_risk(Instant /*now*/) const { return false; }

    /// Adds what the server needs to find a desync. The frames may point into `room`.
    virtual void add_reports(Frames& /*frames*/, MutableBytes /*room*/) {}

    // The scene, from the first update. See SceneSource.

    bool has_scene() const { return has_scene_; }
    virtual const World& drawn() const = 0;
    virtual void draw_pool(const Pool& /*pool*/) {}
    virtual void draw_slot(int /*slot*/) {}
    virtual Seat seat() const = 0;
    virtual EntityId avatar() const = 0;
    virtual bool has_left_view(EntityId /*id*/) const { return false; }
    virtual const View& view() const = 0;
    virtual Spectator* spectator() { return nullptr; }

    // See Client.
    virtual const World& newest() const = 0;
    virtual const ReceivedWorld* received() const { return nullptr; }
    virtual bool corrupt(Random& /*random*/) { return false; }

protected:
    void release_events(Step shown);

    std::shared_ptr<const Map> map_;
    const ClientConfig& options_;
    ClientStats& stats_;
    std::deque<AnyEvent>& events_;
    ClientProfiler& profiler_;
    ClockSync clocks_;
    Step heard_step_;  ///< The step of the events now arriving.
    bool has_scene_ = false;

private:
    std::optional<AnyEvent> decode_event(Bytes encoded) const;

    std::deque<AnyEvent> pending_events_;
};

/// The entity that stands for a player, if the world has one.
EntityId avatar_in(const World& world, Seat seat);

}  // namespace tactus::detail
