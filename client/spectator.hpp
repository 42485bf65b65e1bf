// A spectator's controls. The client keeps every entity for the last ten seconds, so no control
// needs the server: each takes effect at the next update.
#pragma once

#include <tactus/core/ids.hpp>
#include <tactus/core/time.hpp>

namespace tactus {

class Spectator {
public:
    /// The scene's `seat` and `avatar` become that player's. With nobody, or while that player has
    /// no avatar, they are those of the first who has.
    virtual void watch(Seat seat) = 0;

    /// Shows the match this long before the live picture, or as far back as is kept. Zero is live.
    virtual void seek(Duration behind) = 0;

    /// 0 pauses, 0.25 is slow motion and 2 catches up. A paused picture stays for as long as it is
    /// paused, so `behind` may pass `kept`. One that moves stays within what is kept.
    virtual void set_speed(double speed) = 0;

    virtual Duration behind() const = 0;

    /// How far back `seek` can go now.
    virtual Duration kept() const = 0;

protected:
    ~Spectator() = default;
};

}  // namespace tactus
