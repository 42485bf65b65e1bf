#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <unistd.h>

#include <tactus/control/storage/checkpoints/checkpoint_folder.hpp>
#include <tactus/control/support/log.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/descriptor.hpp>

namespace tactus::detail {
namespace {

constexpr std::string_view checkpoint_extension = ".checkpoint";

bool write_whole(const Descriptor& file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(file.number(), bytes.data(), bytes.size());
        if (count < 0) {
            return false;
        }
        bytes.remove_prefix(count);
    }
    return true;
}

}  // namespace

std::filesystem::path CheckpointFolder::file_of(MatchId match) const {
    return folder_ / (to_string(match) + std::string(checkpoint_extension));
}

bool CheckpointFolder::write(const PackedCheckpoint& checkpoint) const {
    std::error_code ignored;
    std::filesystem::create_directories(folder_, ignored);
    const std::filesystem::path file = file_of(checkpoint.label.match);
    const std::string draft = file.string() + ".draft";
    const Descriptor folder(::open(folder_.c_str(), O_DIRECTORY | O_CLOEXEC));
    const Descriptor out(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    return folder && out && write_whole(out, checkpoint.bytes) && ::fdatasync(out.number()) == 0 &&
           ::rename(draft.c_str(), file.c_str()) == 0 && ::fsync(folder.number()) == 0;
}

std::vector<StoreResult> CheckpointFolder::store(std::span<const PackedCheckpoint> checkpoints) {
    std::vector<StoreResult> outcomes;
    for (const PackedCheckpoint& checkpoint : checkpoints) {
        const bool is_written = write(checkpoint);
        const int error = errno;
        if (!is_failing_.exchange(!is_written) && !is_written) {
            log(LogLevel::error, "cannot write a checkpoint in " + folder_.string() + ": " +
                                     std::generic_category().message(error));
        }
        outcomes.push_back(is_written ? StoreResult::stored : StoreResult::failed);
    }
    return outcomes;
}

std::optional<std::string> CheckpointFolder::fence(MatchId match, std::uint32_t /*epoch*/) {
    if (!std::filesystem::exists(file_of(match))) {
        return {};
    }
    const std::ifstream file(file_of(match), std::ios::binary);
    if (!file) {
        throw std::system_error(errno, std::generic_category(), file_of(match).string());
    }
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return std::move(bytes).str();
}

std::vector<MatchId> CheckpointFolder::matches() const {
    std::vector<MatchId> found;
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, absent)) {
        const auto id = parse_unsigned(entry.path().stem().string(), 16);
        if (id && entry.path().extension() == checkpoint_extension) {
            found.push_back({*id});
        }
    }
    return found;
}

void CheckpointFolder::remove(MatchId match) {
    std::error_code ignored;
    std::filesystem::remove(file_of(match), ignored);
}

std::filesystem::path CheckpointFolder::set_aside(MatchId match) {
    std::filesystem::path kept = file_of(match).replace_extension(".refused");
    std::error_code ignored;
    std::filesystem::rename(file_of(match), kept, ignored);
    return kept;
}

}  // namespace tactus::detail
