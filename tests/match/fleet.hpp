// Several hosts of one shard each and their players, in virtual time, with the test as their
// control plane.
#pragma once

#include <deque>
#include <map>

#include "support/trial_match.hpp"

namespace trial {

class Fleet {
public:
    /// One end of a network on which every datagram takes 10 ms.
    class Port final : public Transport {
    public:
        Port(Fleet& fleet, int number)
            : address(Address::ipv4({10, 0, 0, 1}, number)), fleet_(fleet) {
            fleet.ports_[number] = this;
        }

        std::span<const Datagram> receive() override {
            lent_.clear();
            batch_.clear();
            for (; !inbox_.empty() && inbox_.front().due <= fleet_.now(); inbox_.pop_front()) {
                lent_.push_back(std::move(inbox_.front()));
                batch_.push_back({lent_.back().from, lent_.back().bytes});
            }
            return batch_;
        }
        MutableBytes prepare() override { return buffer_; }
        void send(const Address& to, std::size_t size) override {
            Port& other = *fleet_.ports_.at(to.port);
            if (!is_cut && !other.is_cut && !fleet_.luck_.chance(fleet_.loss)) {
                other.inbox_.push_back(
                    {fleet_.now() + 10ms, address, {buffer_.begin(), buffer_.begin() + size}});
            }
        }
        void flush() override {}

        Address address;
        bool is_cut = false;

    private:
        struct Flight {
            Instant due;
            Address from;
            std::vector<std::uint8_t> bytes;
        };

        Fleet& fleet_;
        std::deque<Flight> inbox_;
        std::deque<Flight> lent_;
        std::vector<Datagram> batch_;
        std::array<std::uint8_t, max_datagram_bytes> buffer_{};
    };

    struct Machine {
        Machine(Fleet& fleet, int number)
            : port(fleet, number),
              shard(0, {.max_matches = 4}, fleet.key, port, fleet.clock_, queues, metrics) {}

        Route route() const { return {port.address}; }
        Match& match() const { return *shard.find(id); }

        Port port;
        ShardQueues queues{1};
        ShardMetrics metrics;
        mutable Shard shard;
    };

    struct Guest {
        Guest(Fleet& fleet, int number, const Ticket& ticket)
            : port(fleet, number), client(game_type<Trial>(), ticket.to_text(), {}, fleet.now()) {}

        bool is_playing() const { return client.state() == ClientState::playing; }
        Scene<Trial> scene() { return Scene<Trial>(client); }

        Port port;
        Client client;
        Input input{};
        std::vector<std::string> heard;
    };

    static constexpr MatchId id{7};

    explicit Fleet(const std::string& config = "") : hosted(trial_map(config)) {
        for (int number = 1; number <= 3; ++number) {
            machines.emplace_back(*this, number);
        }
        auto made = std::make_unique<HostedMatch>(plan(1));
        machines[0].shard.adopt(made);
    }

    MatchPlan plan(std::uint32_t epoch) const {
        return {.id = id, .hosted = hosted, .seed = 1, .epoch = epoch, .keeps_journal = true};
    }

    /// With the first machine as the host and the last as the fallback.
    Guest& invite(const SeatGrant& grant) {
        const Ticket ticket =
            Ticket::issue(key, grant, {machines.front().route(), machines.back().route()});
        return guests.emplace_back(*this, 100 + guests.size(), ticket);
    }

    Guest& join(const std::string& name) {
        grants.push_back(
            *machines[0].match().seats().reserve({name.c_str()}, guests.size() + 1, now()));
        Guest& guest = invite(grants.back());
        EXPECT_TRUE(run_until([&] { return guest.is_playing(); }, 5s));
        run_for(500ms);
        return guest;
    }

    std::vector<std::uint8_t> save(const Machine& machine, Checkpoint kind) const {
        std::vector<std::uint8_t> saved(machine.match().checkpoint_room(kind));
        saved.resize(machine.match().save(kind, saved, now()));
        return saved;
    }

    Match& restore(Machine& machine, Bytes saved, std::uint32_t epoch) const {
        auto made = std::make_unique<HostedMatch>(plan(epoch));
        EXPECT_EQ(made->match.restore(saved).value_or(Problem{}).text, "");
        return *machine.shard.adopt(made, Shard::Need::urgent);
    }

    /// The checkpoint takes 30 ms to get there.
    void move(Machine& from, Machine& to) {
        const std::uint32_t epoch = from.match().plan().epoch + 1;
        from.match().scheduler().freeze();
        const std::vector<std::uint8_t> saved = save(from, Checkpoint::move);
        run_for(30ms);
        restore(to, saved, epoch);
        from.shard.forward(id, {DisconnectReason::moved, to.route(), epoch});
    }

    bool run_until(FunctionRef<bool()> condition, Duration limit) {
        for (const Instant deadline = now() + limit; !condition() && now() < deadline;) {
            advance();
        }
        return condition();
    }
    void run_for(Duration length) {
        run_until([] { return false; }, length);
    }

    Instant now() const { return clock_.now(); }

private:
    VirtualClock clock_{Instant{1h}};
    std::map<int, Port*> ports_;
    Random luck_{1};

public:
    ClusterKey key{Key{1}};
    HostedMap hosted;
    double loss = 0;
    std::deque<Machine> machines;
    std::deque<Guest> guests;
    std::vector<SeatGrant> grants;

private:
    void advance() {
        clock_.advance(1ms);
        for (Machine& machine : machines) {
            machine.shard.wake();
        }
        for (Guest& guest : guests) {
            guest.client.set_input(&guest.input);
            guest.input.shoot = false;
            for (const Datagram& datagram : guest.port.receive()) {
                guest.client.receive(datagram.bytes, now());
            }
            guest.client.update(guest.port, now());
            while (const std::optional<AnyEvent> event = guest.client.poll_event()) {
                if (const std::optional<Say> said = Event<Trial>(*event).as<Say>()) {
                    guest.heard.emplace_back(said->text.view());
                }
            }
        }
    }
};

}  // namespace trial
