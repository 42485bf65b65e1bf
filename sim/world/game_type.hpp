// A game with its C++ types erased. The engine is compiled once, against this.
#pragma once

#include <memory>
#include <vector>

#include <tactus/core/result.hpp>
#include <tactus/sim/geometry/level.hpp>
#include <tactus/sim/schema/kind.hpp>
#include <tactus/sim/schema/message_type.hpp>

namespace tactus::detail {

class SceneSource;
class World;
class WorldMigration;
struct SeatChange;
struct StepContext;

/// A game's bot, for one player.
class AnyBot {
public:
    virtual ~AnyBot() = default;

    /// Looks at the scene and writes the game's Input to `input`.
    virtual void think(SceneSource& scene, void* input) = 0;

    /// Makes it as new, for another seat.
    virtual void restart(std::uint64_t seed) = 0;
};

struct GameType {
    std::string name;
    int version = 0;
    MessageType input;
    MessageType rules;
    std::vector<Kind> kinds;
    std::vector<MessageType> events;
    std::vector<MessageType> commands;  ///< The game's own, then an edit for each writable kind.
    MessageType luggage;
    std::vector<MessageType> outbox;        ///< To the studio's backend.
    std::vector<MessageType> instructions;  ///< From it.
    MessageType outcome;

    Result<std::shared_ptr<const void>> (*load_assets)(const Level&, const void* rules) = nullptr;
    std::shared_ptr<void> (*make_scratch)() = nullptr;
    std::unique_ptr<AnyBot> (*make_bot)(std::uint64_t seed) = nullptr;

    void (*start)(StepContext&) = nullptr;
    void (*restore)(StepContext&) = nullptr;
    void (*change_seat)(StepContext&, const SeatChange&) = nullptr;
    void (*command)(StepContext&, Seat, int type, const void* command) = nullptr;
    void (*instruct)(StepContext&, int type, const void* instruction) = nullptr;
    void (*write_outcome)(const World&, ByteWriter&) = nullptr;
    void (*simulate)(StepContext&) = nullptr;
    void (*decide)(StepContext&) = nullptr;

    // Null where the game has no such hook.
    void (*coast)(StepContext&) = nullptr;
    void (*fate)(StepContext&, std::uint64_t seed) = nullptr;
    bool (*can_see)(const World&, Seat, EntityId) = nullptr;
    bool (*may_edit)(StepContext&, Seat, EntityId) = nullptr;
    void (*migrate)(StepContext&, const WorldMigration&) = nullptr;

    void (*settle)(StepContext&, Seat, int kind, EntityId, const std::uint8_t* proposed) = nullptr;

    /// The names of the hooks that the game has.
    std::vector<std::string_view> hooks{};

    /// What a saved world may lose on its way to this build. It is no part of the build id.
    std::vector<std::string> migration_drops{};

    /// By kind: whether `settle` has an overload for it.
    std::vector<bool> settled_kinds{};

    /// By kind: its edit's index in `commands`, or -1.
    std::vector<int> edit_commands{};

    /// Whether a seat may pass between a person and a bot with all that it owns.
    bool hands_seats_over = false;
    bool takes_leave_reasons = false;
    bool has_attachments = false;
    bool has_large_kinds = false;
    bool has_blockers = false;

    /// Whether its rules were compiled with TACTUS_CHECK_OVERFLOW.
    bool checks_overflow = false;

    /// A hash of the name, version and declarations. Only equal builds may play together.
    std::uint64_t build_id = 0;

    /// A sentence for each hook that nothing can set off, and each edit that can have no effect.
    std::vector<std::string> warnings() const;

    /// Adds the edits to `commands`. Stops the program if a kind lacks a hook that it needs.
    void declare_edits();

    /// Works out `build_id` and what its kinds have, once all else is set.
    void seal();
};

/// The size of the largest struct among the types, rounded up to 8.
std::size_t largest_struct(std::span<const MessageType> types);

/// The longest encoding among the types.
std::size_t longest_of(std::span<const MessageType> types);

/// A game has fewer than 16,384 types of event, and of command.
inline constexpr std::size_t max_type_index_bytes = 2;

/// An event or command as it travels: the index of its type, then its fields.
void encode_message(std::span<const MessageType> types, int type, const void* object,
                    ByteWriter& out);

/// The index of the type, with its struct in `object`; none if the bytes are not one message.
std::optional<int> decode_message(std::span<const MessageType> types, Bytes bytes, void* object);

}  // namespace tactus::detail
