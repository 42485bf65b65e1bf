#include <tactus/match/match.hpp>
#include <tactus/match/stored_match.hpp>

namespace tactus::detail {
namespace {

void read_waiting_instructions(ByteReader& in, StoredMatch& match) {
    ByteReader waiting(in.sized_bytes());
    if (waiting.rest().size() > max_waiting_instruction_bytes) {
        waiting.fail();
    }
    while (!waiting.at_end()) {
        ByteReader message(waiting.bytes(waiting.u16()));
        const std::size_t type = message.varint();
        if (!message.ok() || type >= match.schema.instructions.size()) {
            waiting.fail();
        }
        match.instructions.push_back({type, {message.rest().begin(), message.rest().end()}});
    }
    if (!waiting.ok()) {
        in.fail();
    }
}

std::vector<std::uint8_t> waiting_instructions_of(const StoredMatch& match) {
    return written_by([&](ByteWriter& out) {
        for (const StoredInstruction& instruction : match.instructions) {
            const std::vector<std::uint8_t> type = written_by([&](ByteWriter& index) {
                index.varint(static_cast<std::uint32_t>(instruction.type));
            });
            out.u16(type.size() + instruction.encoded.size());
            out.bytes(type);
            out.bytes(instruction.encoded);
        }
    });
}

}  // namespace

std::optional<Problem> check_state_format(int format) {
    if (format <= schema_state_format) {
        return {};
    }
    return Problem{"the checkpoint is of format " + std::to_string(format) +
                   ", and this version of Tactus reads up to " +
                   std::to_string(schema_state_format)};
}

Result<StoredMatch> StoredMatch::read(Bytes state) {
    ByteReader in(state);
    const int format = in.u8();
    const std::uint64_t build = in.u64();
    if (std::optional<Problem> problem = check_state_format(format)) {
        return *problem;
    }
    if (format == plain_state_format && in.ok()) {
        return Problem{"the checkpoint can be read only by its own build: " +
                       std::string(schema_upgrade_step)};
    }
    std::optional<WorldSchema> decoded = WorldSchema::decode(in.sized_bytes());
    if (format != schema_state_format || !decoded) {
        return damaged_checkpoint();
    }
    StoredMatch match(std::move(*decoded));
    match.build_id = build;
    const bool moves = static_cast<Checkpoint>(in.u8()) == Checkpoint::move;
    match.status = in.u8();
    match.journal_sequence = in.u64();
    const bool has_outcome = in.u8() != 0;
    if (const Bytes encoded = in.sized_bytes(); has_outcome) {
        match.outcome.emplace(encoded.begin(), encoded.end());
    }
    read_waiting_instructions(in, match);

    // The rewind buffer follows the world, and is skipped.
    ByteReader simulation(in.bytes(in.u32()));
    match.world.read(match.schema, simulation);

    match.next_seat = in.u16() % match.schema.seats;
    for (StoredSeat& seat : match.seats) {
        const Bytes luggage = Roster::restore_seat(in, seat.occupant, seat.told, seat.journey);
        seat.luggage.assign(luggage.begin(), luggage.end());
    }
    match.chain = Chain::read(in);
    if (in.u8() != 0) {
        match.spectators.emplace();
        for (int left = in.u16(); left > 0 && in.ok(); --left) {
            match.spectators->push_back({in.u16(), in.u64()});
        }
    }
    if (!simulation.ok() || !(moves ? in.ok() : in.finished()) ||
        match.status > static_cast<std::uint8_t>(Match::Status::handed_over)) {
        return damaged_checkpoint();
    }
    return match;
}

std::vector<std::uint8_t> StoredMatch::write() const {
    const std::vector<std::uint8_t> encoded_schema = schema.encode();
    const std::vector<std::uint8_t> waiting = waiting_instructions_of(*this);
    const std::vector<std::uint8_t> simulation = written_by([&](ByteWriter& out) {
        world.write(schema, out);
        out.u16(0);  // No steps of the rewind buffer.
    });
    return written_by([&](ByteWriter& out) {
        out.u8(schema_state_format);
        out.u64(build_id);
        out.sized_bytes(encoded_schema);
        out.u8(static_cast<std::uint8_t>(Checkpoint::recovery));
        out.u8(status);
        out.u64(journal_sequence);
        out.u8(outcome ? 1 : 0);
        out.sized_bytes(outcome ? Bytes(*outcome) : Bytes{});
        out.sized_bytes(waiting);
        out.u32(simulation.size());
        out.bytes(simulation);
        out.u16(next_seat);
        for (const StoredSeat& seat : seats) {
            Roster::save_seat(seat.occupant, seat.luggage, seat.told, seat.journey, Instant{}, out);
        }
        chain.save(out);
        out.u8(spectators ? 1 : 0);
        if (spectators) {
            out.u16(spectators->size());
            for (const StoredSpectator& spectator : *spectators) {
                out.u16(spectator.place);
                out.u64(spectator.serial);
            }
        }
    });
}

bool StoredMatch::has_room_for_instructions() const {
    return waiting_instructions_of(*this).size() <= max_waiting_instruction_bytes;
}

}  // namespace tactus::detail
