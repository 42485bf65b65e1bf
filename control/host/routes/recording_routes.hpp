// The routes for a host's recordings, and the checkpoints in them that new matches fork from.
#pragma once

#include <tactus/control/api/requests.hpp>
#include <tactus/control/api/router.hpp>
#include <tactus/control/cluster/link.hpp>
#include <tactus/control/host/matches/match_registry.hpp>
#include <tactus/control/storage/objects/object_store.hpp>
#include <tactus/control/storage/recordings/recorder.hpp>
#include <tactus/replay/recording.hpp>

namespace tactus::detail {

/// Any thread may call it.
struct RecordingRoutes {
    Recorder& recorder;
    const MatchRegistry& registry;
    HistoryStore& history;
    ClusterLink* cluster;  ///< Null on a lone host.
    ObjectStore* objects;  ///< Null if recordings stay on their hosts.

    HttpResponse list_recordings(const Call& call) const;
    HttpResponse get_recording(const Call& call) const;

    /// The checkpoint that a request names, from this host's files, another's or the object store.
    Recording::Unpacked origin_of(const ForkRequest& fork, const GameType& game) const;
};

}  // namespace tactus::detail
