// What each fuzzer supplies, and the scripts that those which play a match are given.
#pragma once

#include <tactus/core/assert.hpp>
#include <tactus/core/time.hpp>

#include "core/hex.hpp"

namespace tactus::detail::fuzz {

/// Valid inputs to start from. They are made afresh at each start, so they never go stale.
std::vector<ByteVector> seeds();

/// Any input is allowed. It may not crash, hang or reach an assertion.
void run(Bytes input);

inline std::vector<ByteVector> text_seeds(std::initializer_list<std::string_view> texts) {
    std::vector<ByteVector> all;
    for (const std::string_view text : texts) {
        all.emplace_back(text.begin(), text.end());
    }
    return all;
}

/// Let some time pass, then send something.
struct Move {
    std::uint8_t wait_ms = 0;
    std::uint8_t options = 0;  ///< Each fuzzer has its own.
    ByteVector bytes;
};

struct Script {
    /// So that every input is quick.
    static constexpr std::size_t max_moves = 64;

    bool plays_arena = false;  ///< Or the sampler.
    std::vector<Move> moves;

    ByteVector to_bytes() const;
    static Script from(Bytes input);
};

/// Flips the bits that are set in `mask`, as far as both reach.
void flip(MutableBytes bytes, Bytes mask);

}  // namespace tactus::detail::fuzz
