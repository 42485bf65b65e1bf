// Runs recordings that `verify_recording --unpack` wrote, from their first checkpoint alone, and
// prints each one's last world hash. WebAssembly has neither zstd nor Ed25519 to read the files.
#include <tactus/core/assert.hpp>
#include <tactus/match/recording/sections.hpp>
#include <tactus/sim/replication/step_input_codec.hpp>
#include <tactus/sim/world/simulation.hpp>

#include "bundled.hpp"

namespace tactus::detail {

/// Each part is a letter, a length and bytes.
Bytes read_part(ByteReader& in, char& kind) {
    kind = static_cast<char>(in.u8());
    const Bytes bytes = in.bytes(in.u32());
    require(in.ok(), "the input is whole");
    return bytes;
}

std::shared_ptr<const Map> load_map(Bytes compiled) {
    for (const GameType* game : pinned_games()) {
        if (auto map = Map::load(*game, compiled)) {
            return *map;
        }
    }
    panic("no game has the build id of the recording's map");
}

void run_recording(ByteReader& in) {
    char kind = 0;
    const std::shared_ptr<const Map> map = load_map(read_part(in, kind));
    Simulation simulation(*map, {});
    require(!RecordedCheckpoint::read(read_part(in, kind))->restore(simulation),
            "the checkpoint fits");
    StepInputCodec codec(*map);
    StepInput step_input(*map);
    StepOutput nowhere;
    for (Bytes part = read_part(in, kind); kind != 'e'; part = read_part(in, kind)) {
        if (kind == 'r') {
            codec.reset();
            continue;
        }
        const RecordedSteps run = *RecordedSteps::read(part);
        for (ByteReader frames(run.steps); !frames.at_end();) {
            codec.decode(frames, simulation.world(), step_input);
            require(frames.ok(), "each frame decodes");
            simulation.advance(step_input, nowhere);
        }
        require(simulation.world().hash() == run.world_hash, "each hash is the recorded one");
    }
    print_hash(simulation.world());
}

}  // namespace tactus::detail

int main() {
    std::vector<std::uint8_t> input;
    for (int byte = std::getchar(); byte != EOF; byte = std::getchar()) {
        input.push_back(static_cast<std::uint8_t>(byte));
    }
    for (tactus::detail::ByteReader in(input); !in.at_end();) {
        tactus::detail::run_recording(in);
    }
}
