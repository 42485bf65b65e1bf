// The idempotency keys of a match's latest instructions. They are in each of its checkpoints, so a
// match that has an instruction has its key too, wherever it is restored.
#pragma once

#include <string_view>
#include <vector>

#include <tactus/core/time.hpp>

namespace tactus::detail {

/// Beyond either of these the oldest key is forgotten. Each takes 20 bytes of every checkpoint.
inline constexpr std::size_t max_instruction_keys = 4096;
inline constexpr Duration instruction_key_lifetime = 24h;

struct InstructionKey {
    /// For an instruction that has yet to be queued.
    static InstructionKey of(std::string_view key, std::string_view fingerprint);

    std::uint64_t key_hash = 0;
    std::uint32_t body_hash = 0;
    Step after_step;

    friend bool operator==(const InstructionKey&, const InstructionKey&) = default;
};

/// Oldest first.
using InstructionKeys = std::vector<InstructionKey>;

/// Applies both limits. A key's age is in game time.
void forget_old_keys(InstructionKeys& keys, Step now, StepRate rate);

}  // namespace tactus::detail
