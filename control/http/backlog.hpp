// The datagrams that wait for one browser's connection to take them.
//
// TCP would deliver every stale snapshot in turn. But the protocol is made to lose datagrams, and a
// later one repeats whatever must arrive. So for a reader who stalls, new ones replace the old.
#pragma once

#include <deque>
#include <vector>

#include <tactus/core/bytes.hpp>
#include <tactus/core/time.hpp>

namespace tactus::detail {

class Backlog {
public:
    /// A map's transfer sends up to this many at once.
    static constexpr std::size_t most_waiting = 64;
    static constexpr Duration longest_wait = 100ms;

    /// Gives how many it replaced.
    int push(Bytes datagram, Instant now) {
        int replaced = 0;
        for (; !waiting_.empty() &&
               (waiting_.size() == most_waiting || now - waiting_.front().since > longest_wait);
             ++replaced) {
            waiting_.pop_front();
        }
        waiting_.push_back({now, {datagram.begin(), datagram.end()}});
        return replaced;
    }

    bool is_empty() const { return waiting_.empty(); }

    Bytes oldest() const { return waiting_.front().bytes; }

    std::vector<std::uint8_t> pop() {
        std::vector<std::uint8_t> oldest = std::move(waiting_.front().bytes);
        waiting_.pop_front();
        return oldest;
    }

private:
    struct Waiting {
        Instant since;
        std::vector<std::uint8_t> bytes;
    };

    std::deque<Waiting> waiting_;
};

}  // namespace tactus::detail
