// Journeys against moves, crashes and kicks, in virtual time, with the test as the control plane.
#include <gtest/gtest.h>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/control/maps/map_config.hpp>
#include <tactus/game.hpp>

namespace tactus::detail {
namespace {

constexpr int fortune = 70;

struct Purse {
    static constexpr EntityKind kind{.name = "purse", .capacity = 1};

    int gold = fortune;
    int banked = 0;

    static void describe(Fields<Purse>& fields) {
        fields.add("gold", &Purse::gold);
        fields.add("banked", &Purse::banked);
    }
};

/// Its one player banks a coin whenever they are turned back, and asks to travel at every step.
struct Courier {
    static constexpr std::string_view name = "courier";
    static constexpr int version = 1;

    struct Input {
        bool waves = false;

        static void describe(Fields<Input>& fields) { fields.add("waves", &Input::waves); }
    };
    struct Luggage {
        int gold = 0;

        static void describe(Fields<Luggage>& fields) { fields.add("gold", &Luggage::gold); }
    };
    using Entities = Types<Purse>;

    static void start(const Referee<Courier>& referee) { referee.spawn(Purse{}); }
    static void join(const Referee<Courier>&, Seat, const PlayerInfo&) {}
    static void simulate(const Play<Courier>&) {}

    static void turned_back(const Referee<Courier>& referee, Seat) {
        --referee.only<Purse>()->gold;
        ++referee.only<Purse>()->banked;
    }

    static void decide(const Referee<Courier>& referee) {
        if (referee.now().number > 120) {
            referee.travel({0}, "there", Luggage{referee.only<Purse>()->gold});
        }
    }
};

class Travel : public testing::Test, private NoticeSink, private DatagramSink {
protected:
    Travel() {
        Rig rig(hosted_, 1);
        rig.join({}).control = [](Client&) {};
        rig.run_for(1s);
        first_state = save(rig.match(), rig.now());
        begin_again();
    }

    /// Up to the first request.
    void begin_again() {
        requests.clear();
        there = std::make_unique<Match>(MatchPlan{.id = {2}, .hosted = hosted_});
        there->start(services_, now);
        restore(first_state, 2);
        run_for(1500ms);
    }

    static std::vector<std::uint8_t> save(const Match& match, Instant time) {
        std::vector<std::uint8_t> saved(match.checkpoint_room(Checkpoint::move));
        saved.resize(match.save(Checkpoint::move, saved, time));
        return saved;
    }

    void restore(Bytes saved, std::uint32_t epoch) {
        here = std::make_unique<Match>(
            MatchPlan{.id = {1}, .hosted = hosted_, .endless = true, .epoch = epoch});
        ASSERT_FALSE(here->restore(saved));
        here->start(services_, now);
    }

    /// Between shards the epoch stays. Between hosts it rises.
    void move(std::uint32_t epochs) { restore(save(*here, now), here->plan().epoch + epochs); }

    void run_for(Duration length) {
        for (const Instant end = now + length; now < end;) {
            now += 50ms;
            here->simulate(now);
        }
    }

    std::optional<SeatGrant> reserve(const TravelRequest& request) const {
        return there->journeys().expect(request.player,
                                        arrival_serial(request.from, request.journey), now);
    }

    bool finish(const TravelRequest& request, const std::optional<SeatGrant>& seat) const {
        const auto to = seat ? std::optional(TravelDestination{*seat}) : std::nullopt;
        return here->journeys().finish(request.from, request.journey, to, now);
    }

    Purse purse() const { return **WorldReader<Courier>(here->world()).all<Purse>(); }

    int gold_in(const SeatGrant& seat) const {
        EXPECT_FALSE(there->roster().refusal(seat.seat, seat.serial));
        ByteReader in(there->roster().luggage(seat.seat));
        Courier::Luggage luggage;
        hosted_.map->game().luggage.decode(in, &luggage);
        return luggage.gold;
    }

    Instant now{1h};
    std::vector<std::uint8_t> first_state;
    std::vector<TravelRequest> requests;
    std::unique_ptr<Match> here;
    std::unique_ptr<Match> there;

private:
    void post(const Notice& /*notice*/) override {}
    bool post(const TravelRequest& request) override {
        requests.push_back(request);
        return true;
    }
    MutableBytes prepare() override { return buffer_; }
    void send(const Address& /*to*/, std::size_t /*size*/) override {}

    HostedMap hosted_ =
        read_map_config(ConfigTable::parse("game = 'courier'\nmax_players = 1", "courier.toml"),
                        std::array{&game_type<Courier>()});
    std::array<std::uint8_t, max_datagram_bytes> buffer_{};
    SnapshotWriter writer_;
    PlayCounters counters_;
    MatchServices services_{*this, writer_, counters_, *this};
};

TEST_F(Travel, AnAnswerFromBeforeAMoveOrATurnBackFitsNoLaterJourney) {
    const std::vector<std::function<void()>> upsets{[&] { move(0); }, [&] { move(1); },
                                                    [&] { finish(requests.at(0), std::nullopt); }};
    for (const auto& upset : upsets) {
        begin_again();
        const TravelRequest stale = requests.at(0);
        const std::optional<SeatGrant> stale_seat = reserve(stale);
        upset();
        EXPECT_FALSE(finish(stale, stale_seat));
        run_for(200ms);
        ASSERT_EQ(requests.size(), 2U);
        EXPECT_FALSE(finish(stale, stale_seat));
        EXPECT_FALSE(finish(stale, std::nullopt));

        const SeatGrant seat = reserve(requests[1]).value();
        EXPECT_TRUE(there->roster().refusal(stale_seat->seat, stale_seat->serial));
        EXPECT_TRUE(finish(requests[1], seat));
        EXPECT_FALSE(reserve(stale)) << "a late request must not take the traveller's seat";
        EXPECT_EQ(purse().banked, 1);
        EXPECT_EQ(gold_in(seat), fortune - 1);
    }
}

TEST_F(Travel, NobodyLeavesAfterAKickOrFromAMatchThatIsFrozen) {
    here->seats().release({0}, DisconnectReason::kicked, now);
    EXPECT_FALSE(finish(requests.at(0), reserve(requests.at(0))));

    begin_again();
    here->scheduler().freeze();
    EXPECT_FALSE(finish(requests.at(0), reserve(requests.at(0))));
    here->scheduler().thaw();
    run_for(200ms);
    EXPECT_EQ(purse().banked, 1);
}

TEST_F(Travel, ASeatIsInDoubtUntilItsJourneyIsSettled) {
    const SeatGrant seat = reserve(requests.at(0)).value();
    EXPECT_TRUE(there->journeys().is_in_doubt("player-0"));
    there->journeys().settle(seat.serial, true, now);
    EXPECT_FALSE(there->journeys().is_in_doubt("player-0"));

    begin_again();
    there->journeys().settle(reserve(requests.at(0)).value().serial, false, now);
    EXPECT_EQ(there->roster().taken(), 0);
}

TEST_F(Travel, EveryCoinCountsOnceWhateverComesBetweenARequestAndItsAnswer) {
    Random random{1};
    int arrivals = 0;
    for (int round = 0; round < 200; ++round) {
        begin_again();
        std::vector<std::uint8_t> stored = save(*here, now);
        std::map<std::size_t, std::optional<SeatGrant>> answers;
        std::optional<SeatGrant> taken;
        for (int turn = 0; turn < 40 && !taken; ++turn) {
            const std::size_t age = random.below(std::min<std::size_t>(requests.size(), 3));
            const std::size_t index = requests.size() - 1 - age;
            switch (random.below(8)) {
                case 0: move(random.below(2)); [[fallthrough]];
                case 1: stored = save(*here, now); break;
                case 2: restore(stored, here->plan().epoch + 1); break;
                case 3:
                case 4: answers[index] = reserve(requests[index]); break;
                case 5:
                    taken = finish(requests[index], answers[index]) ? answers[index] : taken;
                    break;
                default: run_for(50ms);
            }
        }
        run_for(200ms);
        arrivals += taken ? 1 : 0;
        ASSERT_EQ(purse().banked + (taken ? gold_in(*taken) : purse().gold), fortune) << round;
    }
    EXPECT_GT(arrivals, 50);
}

}  // namespace
}  // namespace tactus::detail
