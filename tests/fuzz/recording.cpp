// Recordings, which anyone may sign. The input is a reel's sections, and it is signed here so that
// the search gets past the signatures.
#include <tactus/replay/recording_writer.hpp>
#include <tactus/replay/replayer.hpp>

#include "fuzz/table.hpp"

namespace tactus::detail::fuzz {

std::vector<ByteVector> seeds() {
    Table table(false);
    ByteVector recording(table.match().recorder().room());
    table.play(1s);
    table.match().recorder().close();
    recording.resize(table.match().recorder().take(recording));
    return {recording};
}

void run(Bytes input) {
    static const SigningKey key(Key{1});
    const Map& map = *map_of(false);
    ByteReader in(input);
    RecordingWriter writer(RecordingTitle::of(map), key, RecordingSection::read(in));
    for (int left = 8; left > 0 && in.ok() && !in.at_end(); --left) {
        writer.add(RecordingSection::read(in));
    }
    try {
        const Recording recording("fuzzed", writer.take());
        Replayer replayer(recording, map.game());
        for (int left = 200; left > 0 && replayer.advance(); --left) {
        }
        recording.links();
    } catch (const BadRecording& refusal) {
        require(std::string_view(refusal.what()).starts_with("fuzzed: "), "a refusal has a name");
    }
}

}  // namespace tactus::detail::fuzz
