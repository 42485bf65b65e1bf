#include <nettle/sha2.h>

#include <tactus/replay/recording_writer.hpp>

namespace tactus::detail {
namespace {

/// As `block_digest`, which a reader on any platform uses. Every byte that a host records passes
/// through here, and nettle has the CPU's SHA instructions.
Digest quick_block_digest(const Digest& before, Bytes header, Bytes body) {
    sha256_ctx context;
    sha256_init(&context);
    for (const Bytes part : {bytes_of(block_digest_label), Bytes(before), header, body}) {
        sha256_update(&context, part.size(), part.data());
    }
    Digest digest;
    sha256_digest(&context, digest.size(), digest.data());
    return digest;
}

}  // namespace

RecordingWriter::RecordingWriter(RecordingTitle title, const SigningKey& key,
                                 const RecordingSection& first)
    : key_(key), step_(first.step), made_(recording_magic) {
    made_ += text_of(std::bit_cast<std::array<std::uint8_t, 2>>(recording_version));
    digest_ = sha256({bytes_of(made_)});
    title.signer = key.public_key();
    add_block(BlockHeader::Kind::title, bytes_of(title.write()));
    add(first);
}

void RecordingWriter::add(const RecordingSection& section) {
    step_ = section.step;
    if (section.kind == RecordingSection::Kind::steps) {
        // Step inputs are bit-packed already, so they are not compressed.
        add_block(BlockHeader::Kind::steps, section.body);
    } else {
        add_block(BlockHeader::Kind::checkpoint, bytes_of(compressed(section.body)));
    }
}

void RecordingWriter::finish(RecordingEnd why) {
    add_block(BlockHeader::Kind::end, std::array{static_cast<std::uint8_t>(why)});
}

void RecordingWriter::add_block(BlockHeader::Kind kind, Bytes body) {
    const auto header = BlockHeader{kind, step_, static_cast<std::uint32_t>(body.size())}.bytes();
    digest_ = quick_block_digest(digest_, header, body);
    made_ += text_of(header);
    made_ += text_of(body);
    made_ += text_of(key_.sign(digest_));
}

}  // namespace tactus::detail
