// Whether attached entities are drawn where the server has them, relative to their parents.
#pragma once

#include <deque>

#include <tactus/app/simulator/server_states.hpp>

namespace tactus::detail {

class RiderAudit {
public:
    /// Notes each attached entity of a scene that has been drawn whole.
    void note_scene(const World& drawn);

    /// After each tick. A scene is judged once the server has passed all that it could show.
    void judge(const ServerStates& server, const World& now);

    std::int64_t compared() const { return compared_; }
    double worst_offset_m() const { return worst_offset_m_; }

private:
    struct Sighting {
        EntityId rider;
        EntityId parent;
        Vec3 place;  ///< In the space of the parent as it was drawn.
    };

    struct Tick {
        Step step;
        std::vector<Sighting> sightings{};
    };

    std::deque<Tick> ticks_;
    std::int64_t compared_ = 0;
    double worst_offset_m_ = 0;
};

}  // namespace tactus::detail
