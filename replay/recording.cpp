#include <cinttypes>
#include <fstream>

#include <tactus/replay/recording.hpp>

namespace tactus::detail {
namespace {

constexpr std::size_t start_bytes = recording_magic.size() + sizeof recording_version;

std::string text_of_build(std::uint64_t build_id) {
    std::array<char, 17> text{};
    std::snprintf(text.data(), text.size(), "%016" PRIx64, build_id);
    return text.data();
}

/// No signature ends in so many zeros, and no single changed byte makes one that does.
constexpr std::size_t blank_end_bytes = 16;

/// After a power cut a file may be longer than what reached the disk, and the rest reads as zeros.
bool is_blank(Bytes bytes) {
    return std::ranges::all_of(bytes, [](std::uint8_t byte) { return byte == 0; });
}

}  // namespace

Recording Recording::load(const std::filesystem::path& file) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(file, error);
    if (error) {
        throw BadRecording(
            file.string() + ": cannot be read: " +
            (error == std::errc::not_supported ? "it is not a regular file" : error.message()));
    }
    if (size > max_recording_bytes) {
        throw BadRecording(file.string() + ": is over 1 GiB, which no recording is");
    }
    std::string bytes(size, '\0');
    if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        throw BadRecording(file.string() +
                           ": cannot be read: " + std::generic_category().message(errno));
    }
    return {file.string(), std::move(bytes)};
}

Recording::Recording(std::string name, std::string bytes)
    : name_(std::move(name)), bytes_(std::make_unique<const std::string>(std::move(bytes))) {
    ByteReader in(bytes_of(*bytes_));
    read_start(in);
    Digest digest = sha256({bytes_of(*bytes_).first(start_bytes)});
    while (!in.at_end()) {
        const std::size_t offset = size() - in.rest().size();
        if (end_ != RecordingEnd::cut_short) {
            fail_at(offset, "something follows its end");
        }
        if (in.rest().size() < BlockHeader::size || is_blank(in.rest())) {
            break;
        }
        const Bytes header_bytes = in.bytes(BlockHeader::size);
        const std::optional<BlockHeader> header = BlockHeader::read(header_bytes);
        if (!header && is_blank(in.rest())) {
            break;
        }
        if (!header) {
            fail_at(offset, "a block's header fails its check");
        }
        const Bytes body = in.bytes(header->body_bytes);
        const auto signature = in.array<sizeof(Signature)>();
        if (!in.ok() || (is_blank(Bytes(signature).last(blank_end_bytes)) && is_blank(in.rest()))) {
            break;
        }
        digest = block_digest(digest, header_bytes, body);
        // The title starts with the signer's key.
        const Key signer =
            offset == start_bytes ? ByteReader(body).array<sizeof(Key)>() : title_.signer;
        if (!is_signed_by(signer, digest, signature)) {
            fail_at(offset, "a block is not as it was signed");
        }
        take(*header, body, offset);
    }
    if (blocks_.empty()) {
        fail("is cut short before its first checkpoint, so there is nothing to play");
    }
}

void Recording::read_start(ByteReader& in) const {
    const bool has_magic = text_of(in.bytes(recording_magic.size())) == recording_magic;
    const int version = in.u16();
    if (!has_magic || version == 0) {
        fail(bytes_->empty() ? "is empty"
                             : "is not a Tactus recording, or is damaged at its very start");
    }
    if (version > recording_version) {
        fail("is a newer recording, of format " + std::to_string(version) +
             ", and this version of Tactus reads up to " + std::to_string(recording_version));
    }
}

void Recording::take(const BlockHeader& header, Bytes body, std::size_t offset) {
    using enum BlockHeader::Kind;
    const bool follows_on = !blocks_.empty() && header.step == last_step();
    bool is_sound = false;
    if (offset == start_bytes) {
        const std::optional<RecordingTitle> read = RecordingTitle::read(body);
        is_sound = header.kind == BlockHeader::Kind::title && read;
        title_ = read.value_or(title_);
    } else if (header.kind == checkpoint) {
        is_sound = blocks_.empty() || follows_on;
        blocks_.push_back({true, header.step, body});
    } else if (header.kind == steps) {
        const std::optional<RecordedSteps> run = RecordedSteps::read(body);
        is_sound = run && !blocks_.empty() && header.step == last_step() + run->count;
        blocks_.push_back({false, header.step, body});
    } else if (header.kind == BlockHeader::Kind::end) {
        is_sound =
            follows_on && body.size() == 1 && body[0] > 0 && body[0] < recording_end_names.size();
        end_ = static_cast<RecordingEnd>(is_sound ? body[0] : 0);
    }
    if (!is_sound) {
        fail_at(offset, "a block is signed, but malformed or out of place");
    }
}

std::size_t Recording::checkpoint_before(Step step) const {
    std::size_t found = 0;
    for (std::size_t index = 0; index < blocks_.size() && blocks_[index].step <= step; ++index) {
        found = blocks_[index].is_checkpoint ? index : found;
    }
    return found;
}

Recording::Unpacked Recording::unpack(const Block& checkpoint) const {
    auto bytes = std::make_unique<const std::string>(decompressed(checkpoint.body).value_or(""));
    std::optional<RecordedCheckpoint> read = RecordedCheckpoint::read(bytes_of(*bytes));
    if (!read) {
        fail("is damaged: the checkpoint of step " + std::to_string(checkpoint.step.number) +
             " is malformed");
    }
    return {std::move(bytes), std::move(*read)};
}

std::vector<Landmark> Recording::landmarks() const {
    std::vector<Landmark> found;
    for (const Block& block : blocks_) {
        for (ByteReader in(block.is_checkpoint ? Bytes{}
                                               : RecordedSteps::read(block.body)->landmarks);
             !in.at_end();) {
            found.push_back(Landmark::read(in));
        }
    }
    return found;
}

std::vector<Recording::Link> Recording::links() const {
    std::vector<Link> found;
    Chain chain;
    for (const Block& block : blocks_) {
        if (!block.is_checkpoint) {
            for (ByteReader in(RecordedSteps::read(block.body)->landmarks); !in.at_end();) {
                chain.add_landmark(Landmark::read(in).entry);
            }
            continue;
        }
        const Unpacked unpacked = unpack(block);
        if (!found.empty() && unpacked.checkpoint.before != chain) {
            fail("is damaged: its chain is broken at step " + std::to_string(block.step.number));
        }
        chain = {unpacked.checkpoint.link()};
        found.push_back({block.step, unpacked.checkpoint.before.head, chain.head});
    }
    return found;
}

const GameType& Recording::game_among(std::span<const GameType* const> games) const {
    const auto found = std::ranges::find(games, title_.build_id, &GameType::build_id);
    if (found == games.end()) {
        const bool has_another = std::ranges::count(games, title_.game, &GameType::name) > 0;
        fail("is of the game \"" + title_.game + "\", version " +
             std::to_string(title_.game_version) + ", build " + text_of_build(title_.build_id) +
             (has_another ? ", and this program has another build of it"
                          : ", which this program lacks") +
             "; play it with the server that recorded it");
    }
    return **found;
}

void Recording::fail(const std::string& problem) const {
    throw BadRecording(name_ + ": " + problem);
}

void Recording::fail_at(std::size_t offset, std::string_view problem) const {
    const std::string sound_part =
        blocks_.empty()
            ? ""
            : "; the bytes before it are sound, up to step " + std::to_string(last_step().number);
    fail("is damaged at byte " + std::to_string(offset) + ": " + std::string(problem) + sound_part);
}

}  // namespace tactus::detail
