// A game that does little but count, and that breaks when it is told to.
#pragma once

#include <csignal>

#include <tactus/core/assert.hpp>
#include <tactus/game.hpp>

namespace tactus::metronome {

inline constexpr int steps_in_a_beat = 6;

struct Input {
    bool waves = false;

    static void describe(Fields<Input>& fields) { fields.add("waves", &Input::waves); }
};

struct Listener {
    static constexpr EntityKind kind{.name = "listener", .per_seat = 1};

    bool waves = false;

    static void describe(Fields<Listener>& fields) { fields.add("waves", &Listener::waves); }
};

/// To everyone and to the history. Whoever misses one, or has one twice, can tell.
struct Beat {
    static constexpr std::string_view name = "beat";

    int number = 0;

    static void describe(Fields<Beat>& fields) { fields.add("number", &Beat::number); }
};

/// An instruction, and the entity that keeps it until its step. So it strikes again after recovery.
struct Fault {
    static constexpr std::string_view name = "fault";
    static constexpr EntityKind kind{.name = "fault", .capacity = 1};

    int after_steps = 0;
    bool crashes = false;
    bool loops = false;
    bool vanishes = false;  ///< As when the kernel kills a process that has used up the memory.
    int burns_us = 0;       ///< At every step.

    static void describe(Fields<Fault>& fields) {
        fields.add("after_steps", &Fault::after_steps);
        fields.add("crashes", &Fault::crashes);
        fields.add("loops", &Fault::loops);
        fields.add("vanishes", &Fault::vanishes);
        fields.add("burns_us", &Fault::burns_us);
    }

    void strike() const {
        if (crashes || vanishes) {
            std::raise(crashes ? SIGSEGV : SIGKILL);
        }
        const auto until = std::chrono::steady_clock::now() + burns_us * 1us;
        while (std::chrono::steady_clock::now() < until || loops) {
        }
    }
};

/// An instruction, and the outbox message that it causes.
struct Echo {
    static constexpr std::string_view name = "echo";

    int value = 0;

    static void describe(Fields<Echo>& fields) { fields.add("value", &Echo::value); }
};

struct Rules {
    int pitch = 440;
    int volume = 5;

    static void describe(Fields<Rules>& fields) {
        fields.add("pitch", &Rules::pitch).range(20, 2000);
        fields.add("volume", &Rules::volume).range(0, 11);
    }
};

/// An instruction. It echoes the rules' pitch, or else a random number.
struct Sample {
    static constexpr std::string_view name = "sample";

    bool random = false;

    static void describe(Fields<Sample>& fields) { fields.add("random", &Sample::random); }
};

/// An instruction that opens the match to joins, or closes it.
struct Admit {
    static constexpr std::string_view name = "admit";

    bool joins = false;

    static void describe(Fields<Admit>& fields) { fields.add("joins", &Admit::joins); }
};

struct Metronome {
    static constexpr std::string_view name = "metronome";
    static constexpr int version = 1;

    using Input = metronome::Input;
    using Rules = metronome::Rules;
    using Entities = Types<Listener, Fault>;
    using Events = Types<Beat>;
    using Instructions = Types<Fault, Echo, Sample, Admit>;
    using Outbox = Types<Echo>;

    static void join(const Referee<Metronome>& referee, Seat seat, const PlayerInfo&) {
        referee.spawn_avatar(seat, Listener{});
    }

    static void instruct(const Referee<Metronome>& referee, const Fault& fault) {
        referee.spawn(fault);
    }

    static void instruct(const Referee<Metronome>& referee, const Echo& echo) {
        detail::require(referee.post(echo), "one message fits a step");
    }

    static void instruct(const Referee<Metronome>& referee, const Sample& sample) {
        instruct(referee,
                 Echo{sample.random ? referee.random().below(1 << 30) : referee.rules().pitch});
    }

    static void instruct(const Referee<Metronome>& referee, const Admit& admit) {
        referee.set_joinable(admit.joins);
    }

    static void simulate(const Play<Metronome>& play) {
        for (const Entity<Listener> listener : play.each<Listener>()) {
            listener->waves = play.input(listener.owner()).waves;
        }
    }

    static void decide(const Referee<Metronome>& referee) {
        if (referee.now().number % steps_in_a_beat == 0) {
            const Beat beat{static_cast<int>(referee.now().number / steps_in_a_beat)};
            referee.emit(beat);
            referee.record(beat);
        }
        for (const Entity<Fault> fault : referee.each<Fault>()) {
            if (fault->after_steps-- <= 0) {
                fault->strike();
            }
        }
    }
};

}  // namespace tactus::metronome
