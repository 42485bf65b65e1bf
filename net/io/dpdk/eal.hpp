// DPDK's runtime, the EAL, which starts once in a process and never stops.
#pragma once

#include <tactus/net/io/nic.hpp>

namespace tactus::detail::dpdk {

/// Does nothing if the EAL is already running. Throws std::runtime_error, with advice.
void start_eal(const NicOptions& options);

/// DPDK gives its reasons only to its log. While one of these lives the log is kept, for an error
/// message to quote; at other times it goes to standard error. One lives at a time.
class LogCapture {
public:
    LogCapture();
    LogCapture(const LogCapture&) = delete;
    LogCapture& operator=(const LogCapture&) = delete;
    ~LogCapture();
};

/// Throws std::runtime_error: "WHAT: the error's name (what DPDK logged). ADVICE".
[[noreturn]] void fail(const std::string& what, int error, const std::string& advice = {});

}  // namespace tactus::detail::dpdk
