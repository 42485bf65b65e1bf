// Passes what a game's rules log to the shard's notices, at a bounded rate.
#pragma once

#include <tactus/core/rate_limiter.hpp>
#include <tactus/match/services.hpp>

namespace tactus::detail {

class GameLog {
public:
    /// Keeps the lines of the game's `start` hook, which runs before the match has a shard.
    class StartOutput final : public StepOutput {
    public:
        explicit StartOutput(GameLog& log) : log_(log) {}

        void log(const LogLine& line) override {
            if (log_.from_start_.size() < max_game_log_burst) {
                log_.from_start_.push_back(line.text());
            }
        }

    private:
        GameLog& log_;
    };

    void post_start(NoticeSink& notices, MatchId match, Step step) const {
        for (const Text<max_game_log_bytes>& text : from_start_) {
            notices.post(
                {.kind = Notice::Kind::logged, .match = match, .step = step, .line = text});
        }
    }

    /// The rate is in game time, so what is logged does not depend on when ticks fall.
    void post(NoticeSink& notices, MatchId match, const World& world, const LogLine& line) {
        constexpr Rate rate = Rate::per_second(max_game_log_lines_per_second, max_game_log_burst);
        if (!limiter_.allow(rate, Instant{world.map().rate().time_of(world.step())})) {
            ++dropped_;
            return;
        }
        notices.post({.kind = Notice::Kind::logged,
                      .match = match,
                      .step = world.step(),
                      .lines_dropped = std::exchange(dropped_, 0),
                      .line = line.text()});
    }

private:
    std::vector<Text<max_game_log_bytes>> from_start_;
    RateLimiter limiter_;
    std::uint32_t dropped_ = 0;
};

}  // namespace tactus::detail
