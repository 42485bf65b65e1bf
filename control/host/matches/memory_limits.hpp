// The limits on this process's memory, and how much of each is in use.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

namespace tactus::detail {

/// All figures are in bytes.
struct MemoryLimit {
    enum class Kind : std::uint8_t { address_space, data, cgroup, machine, configured };

    Kind kind = Kind::machine;
    std::int64_t bytes = 0;
    std::int64_t used_here = 0;
    std::int64_t used_by_others = 0;

    /// Whether it counts memory that is only reserved, as well as what has been touched.
    bool counts_mappings() const { return kind == Kind::address_space || kind == Kind::data; }

    /// For a message, as in "its address-space limit (ulimit -v)".
    std::string_view name() const;
};

class MemoryLimits {
public:
    /// Zero is no configured limit. /proc and /sys are looked for under `root`.
    explicit MemoryLimits(std::int64_t configured_bytes, std::filesystem::path root = "/");

    /// Read anew each time, since a limit can change under a running process.
    std::vector<MemoryLimit> operator()() const;

private:
    std::int64_t configured_bytes_;
    std::filesystem::path root_;
    std::vector<std::filesystem::path> cgroups_;
};

}  // namespace tactus::detail
