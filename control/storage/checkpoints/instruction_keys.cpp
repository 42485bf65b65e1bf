#include <algorithm>

#include <tactus/control/storage/checkpoints/instruction_keys.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {

InstructionKey InstructionKey::of(std::string_view key, std::string_view fingerprint) {
    // A key may hold a player's own text, so its hash must be one that nobody can steer.
    const auto key_digest = sha256({bytes_of(key)});
    const auto body_digest = sha256({bytes_of(fingerprint)});
    return {ByteReader(key_digest).u64(), ByteReader(body_digest).u32()};
}

void forget_old_keys(InstructionKeys& keys, Step now, StepRate rate) {
    const Step oldest = now - rate.step_at(instruction_key_lifetime).number;
    const auto newest =
        keys.end() - std::min<std::ptrdiff_t>(std::ssize(keys), max_instruction_keys);
    const auto kept = std::find_if(
        newest, keys.end(), [&](const InstructionKey& key) { return key.after_step >= oldest; });
    keys.erase(keys.begin(), kept);
}

}  // namespace tactus::detail
