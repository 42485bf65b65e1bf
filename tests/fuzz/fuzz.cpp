// libFuzzer's entry points, and the bytes of a script.
#include "fuzz/fuzz.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <tactus/core/limits.hpp>

namespace tactus::detail::fuzz {

ByteVector Script::to_bytes() const {
    ByteVector bytes{static_cast<std::uint8_t>(plays_arena)};
    for (const Move& move : moves) {
        const ByteVector written = written_by([&](ByteWriter& out) {
            out.u8(move.wait_ms);
            out.u8(move.options);
            out.sized_bytes(move.bytes);
        });
        bytes.insert(bytes.end(), written.begin(), written.end());
    }
    return bytes;
}

Script Script::from(Bytes input) {
    ByteReader in(input);
    Script script{.plays_arena = in.u8() % 2 == 1};
    while (!in.at_end() && script.moves.size() < max_moves) {
        Move move{in.u8(), in.u8()};
        const std::size_t size = in.varint();
        const Bytes bytes = in.bytes(std::min({size, in.rest().size(), max_datagram_bytes}));
        move.bytes.assign(bytes.begin(), bytes.end());
        script.moves.push_back(std::move(move));
    }
    return script;
}

void flip(MutableBytes bytes, Bytes mask) {
    for (std::size_t index = 0; index < std::min(bytes.size(), mask.size()); ++index) {
        bytes[index] ^= mask[index];
    }
}

}  // namespace tactus::detail::fuzz

/// Writes the seeds beside the program, and adds the flag that names them to its arguments.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
    const std::string folder = std::string(**arguments) + ".seeds/";
    std::filesystem::create_directories(folder);
    static std::string flag = "-seed_inputs=";
    int number = 0;
    for (const tactus::detail::ByteVector& seed : tactus::detail::fuzz::seeds()) {
        const std::string path = folder + std::to_string(number++);
        std::ofstream(path, std::ios::binary) << tactus::text_of(seed);
        flag += path + ",";
    }
    flag.pop_back();

    static std::vector<char*> extended(*arguments, *arguments + *count);
    extended.insert(extended.end(), {flag.data(), nullptr});
    *arguments = extended.data();
    ++*count;
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    tactus::detail::fuzz::run({data, size});
    return 0;
}
