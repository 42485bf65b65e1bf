// Where captures of running matches come from: a host's shards, or a benchmark that stands in for
// more of them than its machine could run.
#pragma once

#include <tactus/control/cluster/control_counters.hpp>
#include <tactus/control/host/matches/match_capture.hpp>
#include <tactus/shard/shard_pool.hpp>

namespace tactus::detail {

/// Any thread may call it.
class CaptureSource {
public:
    struct Request {
        MatchEntry* entry;
        MatchCapture* capture;  ///< Prepared. It stays untaken if the shard lacks the match.
    };

    virtual ~CaptureSource() = default;
    virtual int shards() const = 0;

    /// In one visit. It may throw ShardUnresponsive.
    virtual void take(int shard, std::span<const Request> requests) = 0;
};

class ShardCaptures final : public CaptureSource {
public:
    ShardCaptures(ShardPool& pool, ControlCounters& counters) : pool_(pool), counters_(counters) {}

    int shards() const override { return pool_.shards(); }
    void take(int shard, std::span<const Request> requests) override;

private:
    ShardPool& pool_;
    ControlCounters& counters_;
};

}  // namespace tactus::detail
