// Bots on one thread, each a real client with a UDP socket of its own.
#pragma once

#include <deque>
#include <mutex>
#include <thread>

#include <tactus/app/bot_player.hpp>
#include <tactus/app/figures.hpp>
#include <tactus/client/socket_sink.hpp>

namespace tactus {

struct CrowdTotals {
    int joined = 0;  ///< Have played at some time.
    int playing = 0;
    int never_joined = 0;  ///< Gave up without playing.
    int seats_lost = 0;
    Figures::Tally reasons;  ///< Why those two ended.
    std::uint64_t inputs = 0;
    std::uint64_t input_bytes = 0;
    std::uint64_t snapshots = 0;
    std::uint64_t snapshot_bytes = 0;
    std::uint64_t events = 0;
    std::uint64_t decode_errors = 0;
    std::uint64_t desyncs = 0;
    std::uint64_t corrections = 0;
    std::uint64_t reconnects = 0;
    Duration longest_gap{};
    Duration round_trips{};  ///< Summed over those playing.
    Duration busy{};         ///< Of the busiest thread.

    void add(const CrowdTotals& other);
};

class Crowd {
public:
    Crowd(const GameType& game, Cipher cipher);

    /// A bot will join with this ticket. Any thread may call it, and `totals`.
    void add(std::string ticket);

    /// As they were a moment ago; after `stop`, as they were when it was called.
    CrowdTotals totals() const;

    /// Every bot leaves.
    void stop();

private:
    struct Member {
        Member(const GameType& game, std::string_view ticket, const ClientOptions& options,
               Instant now);

        Client client;
        BotPlayer bot;
        SocketSink sink;
    };

    void run(const std::stop_token& stop);
    void admit(Instant now);
    void run_frames(Instant due);
    void publish();

    const GameType& game_;
    ClientOptions options_;
    std::deque<Member> members_;
    std::vector<Instant> next_frames_;
    std::vector<std::size_t> due_;
    std::uint64_t events_ = 0;
    Duration busy_{};

    mutable std::mutex mutex_;  ///< Guards the next two.
    std::deque<std::string> tickets_;
    CrowdTotals totals_;

    std::jthread thread_;
};

}  // namespace tactus
