#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <tactus/control/storage/recordings/recording_folder.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/io/descriptor.hpp>
#include <tactus/net/io/system_clock.hpp>
#include <tactus/replay/file_format.hpp>

namespace tactus::detail {

std::string RecordingName::text() const {
    return fmt::format("{:016x}-{}-{}{}", match.value, epoch, first_step.number,
                       recording_extension);
}

std::optional<RecordingName> RecordingName::read(std::string_view text) {
    std::string_view rest = text;
    const auto number_before = [&](char separator, int base) {
        const std::string_view digits = rest.substr(0, rest.find(separator));
        rest.remove_prefix(std::min(digits.size() + 1, rest.size()));
        return parse_unsigned(digits, base).value_or(0);
    };
    const RecordingName name{{number_before('-', 16)},
                             static_cast<std::uint32_t>(number_before('-', 10)),
                             {static_cast<std::int64_t>(number_before('.', 10))}};
    return name.text() == text ? std::optional(name) : std::nullopt;
}

RecordingFolder::RecordingFolder(std::filesystem::path path, const RecordingSettings& settings)
    : path_(std::move(path)), settings_(settings) {
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(path_, error)) {
        const std::optional<RecordingName> name =
            RecordingName::read(entry.path().filename().string());
        if (const std::uintmax_t bytes = entry.file_size(error); name && !error) {
            note({*name, bytes, entry.last_write_time(error), SystemClock().now()});
        }
    }
}

void RecordingFolder::note(const File& file) {
    forget(file.name);
    files_.emplace(file.name, file);
    by_age_.emplace(file.written_at, file.name);
    bytes_ += file.bytes;
}

void RecordingFolder::forget(const RecordingName& name) {
    if (const auto entry = files_.extract(name)) {
        bytes_ -= entry.mapped().bytes;
        by_age_.erase({entry.mapped().written_at, entry.mapped().name});
    }
}

void RecordingFolder::begin(const RecordingName& name, std::string_view bytes) {
    {
        const std::scoped_lock lock(mutex_);
        forget(name);  // So that `remove` cannot take the new file for the old.
    }
    try {
        std::filesystem::create_directories(path_);
        write(name, bytes, O_CREAT | O_TRUNC);
    } catch (const std::system_error&) {
        ::unlink(path_of(name).c_str());
        const std::scoped_lock lock(mutex_);
        forget(name);
        throw;
    }
}

void RecordingFolder::append(const RecordingName& name, std::string_view bytes) {
    write(name, bytes, O_APPEND);
}

void RecordingFolder::write(const RecordingName& name, std::string_view bytes, int flags) {
    const Descriptor file(::open(path_of(name).c_str(), O_WRONLY | O_CLOEXEC | flags, 0640));
    int error = file.number() < 0 ? errno : 0;
    std::uint64_t size = 0;
    while (error == 0 && !bytes.empty()) {
        const ssize_t count = ::write(file.number(), bytes.data(), bytes.size());
        error = count < 0 && errno != EINTR ? errno : 0;
        bytes.remove_prefix(std::max<ssize_t>(count, 0));
        size += std::max<ssize_t>(count, 0);
    }
    const std::scoped_lock lock(mutex_);
    const auto known = files_.find(name);
    const auto now = std::filesystem::file_time_type::clock::now();
    if (error == ENOENT) {
        forget(name);
    } else if ((flags & O_CREAT) != 0) {
        note({name, size, now, SystemClock().now(), true});
    } else if (known != files_.end()) {  // Another thread may have expired it meanwhile.
        note({name, known->second.bytes + size, now, known->second.begun_at, true});
    }
    if (error != 0) {
        throw std::system_error(error, std::generic_category());
    }
}

void RecordingFolder::close(MatchId match) {
    const std::scoped_lock lock(mutex_);
    for (auto next = files_.lower_bound({match});
         next != files_.end() && next->first.match == match; ++next) {
        next->second.is_growing = false;
    }
}

std::optional<std::string> RecordingFolder::read(const File& file, std::uint64_t offset) const {
    std::ifstream in(path_of(file.name), std::ios::binary);
    std::string bytes(file.bytes - offset, '\0');
    in.seekg(static_cast<std::streamoff>(offset));
    return in.read(bytes.data(), std::ssize(bytes)) ? std::optional(std::move(bytes))
                                                    : std::nullopt;
}

void RecordingFolder::remove(const File& file) {
    const std::scoped_lock lock(mutex_);
    const auto known = files_.find(file.name);
    if (known != files_.end() && known->second.begun_at == file.begun_at) {
        ::unlink(path_of(file.name).c_str());
        forget(file.name);
    }
}

bool RecordingFolder::has_room() const {
    std::error_code error;
    const std::filesystem::space_info space = std::filesystem::space(
        std::filesystem::exists(path_, error) ? path_ : path_.parent_path(), error);
    return error || space.available >= settings_.keep_free_bytes;
}

int RecordingFolder::expire() {
    const auto now = std::filesystem::file_time_type::clock::now();
    std::vector<RecordingName> expired;
    for (const std::scoped_lock lock(mutex_); !by_age_.empty();) {
        const auto [written_at, name] = *by_age_.begin();
        const bool is_too_old = !settings_.are_uploaded && settings_.retention > Duration{} &&
                                now - written_at > settings_.retention;
        if (!is_too_old && bytes_ <= settings_.limit_bytes) {
            break;
        }
        expired.push_back(name);
        forget(name);
    }
    for (const RecordingName& name : expired) {
        ::unlink(path_of(name).c_str());
    }
    return static_cast<int>(expired.size());
}

std::uint64_t RecordingFolder::bytes() const {
    const std::scoped_lock lock(mutex_);
    return bytes_;
}

std::optional<RecordingFolder::File> RecordingFolder::find(const RecordingName& name) const {
    const std::scoped_lock lock(mutex_);
    const auto found = files_.find(name);
    return found == files_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<RecordingFolder::File> RecordingFolder::files_of(MatchId match) const {
    std::vector<File> found;
    const std::scoped_lock lock(mutex_);
    for (auto next = files_.lower_bound({match});
         next != files_.end() && next->first.match == match; ++next) {
        found.push_back(next->second);
    }
    return found;
}

std::vector<RecordingFolder::File> RecordingFolder::files() const {
    const std::scoped_lock lock(mutex_);
    std::vector<File> all;
    all.reserve(files_.size());
    for (const auto& [name, file] : files_) {
        all.push_back(file);
    }
    return all;
}

}  // namespace tactus::detail
