// A client's own profile, and the mispredictions that its server has asked to be told. While
// neither is wanted it holds nothing and does nothing.
#pragma once

#include <tactus/profile/traffic_meter.hpp>
#include <tactus/profile/world_comparison.hpp>

namespace tactus::detail {

class ClientProfiler {
public:
    /// Starts from zero. The meter must then be told to `follow` the streams.
    void start(const GameType& game) { own_ = std::make_unique<Own>(game); }
    void stop() { own_.reset(); }

    /// Each is null unless it has been started. The log may be kept after the client has gone.
    TrafficMeter* meter() { return own_ ? &own_->meter : nullptr; }
    std::shared_ptr<const MispredictionLog> log() const { return own_ ? own_->log : nullptr; }

    /// Empty unless it has been started.
    NetcodeProfile describe(Seat seat) const;

    /// The server wants to hear of mispredictions. Each of its profiles has another number.
    void take_request(std::uint32_t number, Instant now);

    /// Whether a request has yet to be answered, and the answer.
    bool owes_report() const { return request_ && request_->is_unanswered; }
    void write_report(ByteWriter& out);

    /// Counts the time, and forgets a request that the server no longer repeats.
    void update(Instant now, bool is_playing);

    /// Those that want to hear of mispredictions. Good until the next call.
    MispredictionLogs logs();

private:
    struct Own {
        explicit Own(const GameType& game) : tallies(game) {}

        TrafficTallies tallies;
        TrafficMeter meter{tallies};
        std::shared_ptr<MispredictionLog> log = std::make_shared<MispredictionLog>();
        std::optional<Instant> updated_at;
        Duration length{};
        Duration played{};
    };

    struct Request {
        std::uint32_t number = 0;
        Instant heard_at;
        bool is_unanswered = false;
        MispredictionLog log;
    };

    std::unique_ptr<Own> own_;
    std::unique_ptr<Request> request_;
    std::array<MispredictionLog*, 2> logs_{};
};

}  // namespace tactus::detail
