// A DNS query on a thread of its own, since the system's resolver can only block.
#pragma once

#include <functional>

#include <tactus/net/io/client/network.hpp>

namespace tactus::detail {

/// Runs `query`, which may block for any time. If the result is destroyed first, the thread is left
/// to finish by itself.
std::unique_ptr<NameLookup> start_lookup(std::function<NameLookup::Answer()> query);

}  // namespace tactus::detail
