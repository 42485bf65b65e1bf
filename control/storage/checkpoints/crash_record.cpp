#include <fstream>
#include <map>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <tactus/control/storage/checkpoints/crash_record.hpp>
#include <tactus/control/support/text.hpp>
#include <tactus/net/protocol/crypto.hpp>

namespace tactus::detail {

void CrashRecord::write(const char* file) const {
    // Formatting into a fixed buffer takes no lock and no memory.
    std::array<char, 256> line{};
    const char* end = fmt::format_to_n(line.data(), line.size(),
                                       "crash version=1 host={} cause={} match={:016x} step={}\n",
                                       host, cause, match.value, step.number)
                          .out;
    const int record = ::open(file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    for (const int stream : {record, STDERR_FILENO}) {
        // A full pipe must not keep the cluster from being told.
        if (pollfd watched{.fd = stream, .events = POLLOUT}; ::poll(&watched, 1, 100) == 1) {
            [[maybe_unused]] const ssize_t written =
                ::write(stream, line.data(), end - line.data());
        }
    }
    ::close(record);
}

std::filesystem::path new_crash_file(const std::filesystem::path& folder) {
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    return folder / fmt::format("{:016x}.txt", secure_random<std::uint64_t>());
}

std::vector<PastCrash> recent_crashes(const std::filesystem::path& folder) {
    const auto since = std::filesystem::file_time_type::clock::now() - crash_memory;
    std::vector<PastCrash> crashes;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
        std::map<std::string, std::string> fields;
        std::ifstream in(entry.path());
        for (std::string word; entry.last_write_time(ignored) > since && in >> word;) {
            fields[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
        }
        const MatchId match{parse_unsigned(fields["match"], 16).value_or(0)};
        if (fields["version"] == "1" && match != MatchId{}) {
            crashes.push_back({fields["host"], match, entry.path()});
        }
    }
    return crashes;
}

void archive(const PastCrash& crash) {
    const std::filesystem::path old = crash.file.parent_path() / "old";
    std::error_code ignored;
    std::filesystem::create_directories(old, ignored);
    std::filesystem::rename(crash.file, old / crash.file.filename(), ignored);
}

}  // namespace tactus::detail
