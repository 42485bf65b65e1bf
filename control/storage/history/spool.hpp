// A queue of files, in which history waits for the database.
#pragma once

#include <deque>
#include <filesystem>
#include <string>

#include <tactus/net/io/descriptor.hpp>

namespace tactus::detail {

/// Each entry is one zstd frame in NUMBER.spool, and is there whole or not at all. For one thread
/// at a time. A failure is a std::runtime_error.
class Spool {
public:
    /// Makes the folder if need be, and locks it against other processes.
    explicit Spool(std::filesystem::path folder);

    bool empty() const { return files_.empty(); }

    /// The spool's size on disk, in whole blocks.
    std::uint64_t bytes() const { return bytes_; }

    /// The entry is on the disk when this returns. False if the spool would then be over
    /// `limit_bytes`.
    bool push(std::string_view entry, std::uint64_t limit_bytes);

    std::string front() const;
    void pop();

    /// Keeps an entry that will never be written, for a person to look at. Returns where.
    std::filesystem::path set_aside(std::string_view entry);
    std::filesystem::path set_front_aside();

private:
    struct File {
        std::filesystem::path path;
        std::uint64_t bytes = 0;
    };

    std::filesystem::path save(std::string_view compressed, std::string_view extension);

    std::filesystem::path folder_;
    Descriptor directory_;
    std::deque<File> files_;
    std::uint64_t bytes_ = 0;
    std::uint64_t next_number_ = 1;
};

}  // namespace tactus::detail
