// Verifies recordings of the bundled games, and prints each one's last world hash. With --unpack it
// writes them out for run_steps instead.
#include <iostream>

#include <tactus/replay/replayer.hpp>

#include "bundled.hpp"

namespace tactus::detail {

void verify(const char* file) {
    const Recording recording = Recording::load(file);
    recording.links();
    Replayer replayer(recording, recording.game_among(pinned_games()));
    while (replayer.advance()) {
    }
    if (replayer.mismatch()) {
        recording.fail(replayer.mismatch()->text());
    }
    print_hash(replayer.world());
}

void unpack(const char* file) {
    const auto write = [](char kind, std::string_view bytes) {
        const auto size =
            std::bit_cast<std::array<std::uint8_t, 4>>(static_cast<std::uint32_t>(bytes.size()));
        std::cout << kind << text_of(size) << bytes;
    };
    const Recording recording = Recording::load(file);
    write('m', recording.title().compiled_map);
    write('c', *recording.unpack(recording.blocks().front()).bytes);
    for (const Recording::Block& block : recording.blocks()) {
        write(block.is_checkpoint ? 'r' : 'f', block.is_checkpoint ? "" : text_of(block.body));
    }
    write('e', "");
}

}  // namespace tactus::detail

int main(int argc, char** argv) try {
    const bool unpacks = argc > 1 && std::string_view(argv[1]) == "--unpack";
    std::for_each(argv + (unpacks ? 2 : 1), argv + argc,
                  unpacks ? tactus::detail::unpack : tactus::detail::verify);
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
