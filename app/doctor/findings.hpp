// Judging a machine by the settings that it is to serve with.
#pragma once

#include <tactus/app/doctor/machine.hpp>

namespace tactus::detail::doctor {

enum class Verdict : std::uint8_t {
    ok,
    note,     ///< Amiss only for what these settings do not use.
    warning,  ///< The server will run, but worse than it could.
    failure,  ///< It will not start.
};
inline constexpr std::array<std::string_view, 4> verdict_names{"ok", "note", "warning", "failure"};

struct Finding {
    std::string check;
    Verdict verdict = Verdict::ok;
    std::string detail;
    std::string fix;  ///< Empty only if all is well.
};

/// The kernel, its limits and the CPUs.
std::vector<Finding> judge_system(const Machine& machine, const ShardPoolSettings& settings);

/// The module, hugepages and the card.
std::vector<Finding> judge_dpdk(const Machine& machine, const ShardPoolSettings& settings);

/// Under AF_XDP, the module, the interface and the privileges. It takes a server's first steps,
/// short of attaching the filter.
std::vector<Finding> try_xdp(const Machine& machine, const ShardPoolSettings& settings);

/// As "640 KiB" or "4 MiB".
std::string size_text(std::uint64_t bytes);

}  // namespace tactus::detail::doctor
