// What a server and a client that both run the game compare: one number that has every step's world
// in it, so that a fault shows even if the game has since overwritten the faulty value.
#pragma once

#include <tactus/sim/world/world.hpp>

namespace tactus::detail {

struct RunningChecksum {
    /// The two sides compare after each step whose number is a multiple of this.
    static constexpr int stride = 16;

    std::uint64_t value = 0;

    /// Call it with the world that a step is about to be run on.
    void add(const World& world) { value = mix(value + world.hash()); }

    std::uint32_t checksum() const { return static_cast<std::uint32_t>(value); }
};

}  // namespace tactus::detail
