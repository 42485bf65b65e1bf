// GET /v1/matches on a coordinator. The database says which matches exist, and their hosts give
// each one's live state.
#pragma once

#include <tactus/control/api/requests.hpp>
#include <tactus/control/cluster/host_directory.hpp>
#include <tactus/control/cluster/link.hpp>

namespace tactus::detail {

/// Any thread may call it. Errors from the database propagate.
struct MatchLister {
    ClusterLink& cluster;
    HostDirectory& directory;
    HistoryStore& history;

    HttpResponse list(const HttpRequest& request) const;

private:
    /// By id. `records` are the first from the page's start that have its map and tags.
    std::map<std::string, Json> ask_hosts(std::span<const MatchRecord> records,
                                          const PageRequest& page) const;
};

}  // namespace tactus::detail
