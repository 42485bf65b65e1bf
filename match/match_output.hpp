// Passes each thing that a step gives out to the part of the match that deals with it.
#pragma once

#include <tactus/match/event_router.hpp>
#include <tactus/match/journeys.hpp>
#include <tactus/match/recording/match_recorder.hpp>

namespace tactus::detail {

class MatchOutput final : public StepOutput {
public:
    MatchOutput(MatchContext& context, Seats& seats, EventRouter& events, Journeys& journeys,
                JournalWriter& journal, MatchRecorder& recorder)
        : context_(context),
          log_(context.log),
          seats_(seats),
          events_(events),
          journeys_(journeys),
          journal_(journal),
          recorder_(recorder) {}

    void event(int type, const void* event, const To& to) override {
        events_.route(type, event, to);
    }

    void record(int type, const void* event, const About& about) override {
        journal_.add_event(type, event, about, seats_.roster());
    }

    void post(int type, const void* message, Seat about) override {
        journal_.add_message(type, message, about, seats_.roster());
    }

    void travel(Seat seat, std::string_view map, const void* luggage) override {
        journeys_.begin(seat, map, luggage);
    }

    void landmark(int type, const void* event) override { recorder_.add_landmark(type, event); }
    void looked(Seat seat) override { recorder_.note_view(seat); }
    void kicked(Seat seat, Duration delay) override { seats_.kick(seat, delay); }
    void eliminated(Seat seat) override { seats_.eliminate(seat); }

    void log(const LogLine& line) override {
        log_.post(context_.services->notices, context_.plan.id, context_.world(), line);
    }

    void spawn_refused(const Kind& kind) override {
        context_.counters().spawns_refused.add();
        const std::uint64_t bit = bit_at(int(&kind - context_.map().game().kinds.data()) % 64);
        if ((std::exchange(full_kinds_, full_kinds_ | bit) & bit) == 0) {
            context_.services->notices.post({.kind = Notice::Kind::spawn_refused,
                                             .match = context_.plan.id,
                                             .full_kind = &kind.declaration()});
        }
    }

    void shot(Seat seat, const Ray& ray, const Impact& impact) override {
        if (context_.settings().records_shots) {
            journal_.add_shot(seat, ray, impact, seats_.roster());
        }
        context_.counters().shots.add();
        context_.counters().hits.add(impact.entity ? 1 : 0);
        if (context_.observer != nullptr) {
            context_.observer->shot(context_.world(), seat, impact);
        }
    }

private:
    const MatchContext& context_;
    GameLog& log_;
    Seats& seats_;
    EventRouter& events_;
    Journeys& journeys_;
    JournalWriter& journal_;
    MatchRecorder& recorder_;
    std::uint64_t full_kinds_ = 0;  ///< Those that the log has been told of.
};

}  // namespace tactus::detail
