#include <algorithm>
#include <fstream>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>
#include <zstd.h>

#include <tactus/control/storage/history/spool.hpp>

namespace tactus::detail {
namespace {

/// Far more than one transaction's rows. It keeps a corrupt size from being allocated.
constexpr std::size_t max_entry_bytes = std::size_t{1} << 30;

std::uint64_t in_blocks(std::uint64_t bytes) {
    constexpr std::uint64_t block = 4096;
    return (bytes + block - 1) / block * block;
}

std::string compressed_entry(std::string_view entry) {
    std::string frame(ZSTD_compressBound(entry.size()), '\0');
    const std::size_t size =
        ZSTD_compress(frame.data(), frame.size(), entry.data(), entry.size(), 1);
    if (ZSTD_isError(size) != 0) {
        throw std::runtime_error(ZSTD_getErrorName(size));
    }
    frame.resize(size);
    return frame;
}

bool write_all(const Descriptor& file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(file.number(), bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) {
            return false;
        }
        bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
    return true;
}

}  // namespace

Spool::Spool(std::filesystem::path folder) : folder_(std::move(folder)) {
    std::error_code shown_by_open;
    std::filesystem::create_directories(folder_, shown_by_open);
    directory_ = Descriptor(::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!directory_ || ::access(folder_.c_str(), W_OK) != 0) {
        throw std::system_error(errno, std::generic_category(),
                                "cannot use " + folder_.string() + " for the history's spool");
    }
    if (::flock(directory_.number(), LOCK_EX | LOCK_NB) != 0) {
        throw std::runtime_error("another process is using " + folder_.string() +
                                 "; give each server its own --data-dir");
    }
    for (const auto& found : std::filesystem::directory_iterator(folder_)) {
        const std::uint64_t number = std::strtoull(found.path().stem().c_str(), nullptr, 10);
        next_number_ = std::max(next_number_, number + 1);
        if (found.path().extension() == ".spool") {
            files_.push_back({found.path(), in_blocks(found.file_size())});
            bytes_ += files_.back().bytes;
        }
    }
    std::ranges::sort(files_, {}, &File::path);
}

bool Spool::push(std::string_view entry, std::uint64_t limit_bytes) {
    const std::string frame = compressed_entry(entry);
    if (bytes_ + in_blocks(frame.size()) > limit_bytes) {
        return false;
    }
    files_.push_back({save(frame, "spool"), in_blocks(frame.size())});
    bytes_ += files_.back().bytes;
    return true;
}

std::filesystem::path Spool::save(std::string_view compressed, std::string_view extension) {
    const std::filesystem::path partial = folder_ / "partial";
    std::filesystem::path path = folder_ / fmt::format("{:012}.{}", next_number_++, extension);
    const Descriptor file(::open(partial.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600));
    if (!file || !write_all(file, compressed) || ::fsync(file.number()) != 0 ||
        ::rename(partial.c_str(), path.c_str()) != 0 || ::fsync(directory_.number()) != 0) {
        throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
    }
    return path;
}

std::string Spool::front() const {
    std::ostringstream contents;
    contents << std::ifstream(files_.front().path, std::ios::binary).rdbuf();
    const std::string_view frame = contents.view();
    const std::size_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    std::string entry(size <= max_entry_bytes ? size : 0, '\0');
    if (entry.empty() || ZSTD_decompress(entry.data(), size, frame.data(), frame.size()) != size) {
        throw std::runtime_error("the file is corrupt, or cannot be read");
    }
    return entry;
}

void Spool::pop() {
    // If the file cannot be removed, the next process writes its rows again, to no effect.
    ::unlink(files_.front().path.c_str());
    bytes_ -= files_.front().bytes;
    files_.pop_front();
}

std::filesystem::path Spool::set_aside(std::string_view entry) {
    return save(compressed_entry(entry), "refused");
}

std::filesystem::path Spool::set_front_aside() {
    std::filesystem::path kept = files_.front().path;
    kept.replace_extension("refused");
    if (::rename(files_.front().path.c_str(), kept.c_str()) != 0) {
        kept = files_.front().path;
    }
    bytes_ -= files_.front().bytes;
    files_.pop_front();
    return kept;
}

}  // namespace tactus::detail
