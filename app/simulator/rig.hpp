// A real shard with a match, and real clients, joined by a simulated network in virtual time.
// Scenarios and tests both run on it.
#pragma once

#include <tactus/client/bot_player.hpp>
#include <tactus/net/io/simulated_network.hpp>
#include <tactus/shard/shard.hpp>

namespace tactus::detail {

class Rig {
public:
    /// A client process. Its clock has an origin and a rate of its own.
    class Player final : public DatagramSink {
    public:
        Player(Rig& rig, int index, std::string ticket, ClientConfig options);

        /// Runs before each update. By default the game's bot plays.
        std::function<void(Client&)> control;

        /// After each update, `on_event` runs for each event, and then `after_update` runs once.
        std::function<void(const AnyEvent&)> on_event;
        std::function<void()> after_update;

        /// Zero: an update whenever the client has a step to run.
        Duration update_interval{};
        Instant frozen_until{};

        Client& client() { return *client_; }
        const std::string& ticket() const { return ticket_; }
        Instant local_time() const;

        /// Acts as a new process on a new port, which has nothing but the ticket.
        void restart();
        void give_control_to_bot();
        void set_drift(double parts_per_million);

        MutableBytes prepare() override { return buffer_; }
        void send(const Address& to, std::size_t size) override;

    private:
        friend class Rig;

        void run_update();

        Rig& rig_;
        int index_;
        std::string ticket_;
        ClientConfig options_;
        BotPlayer bot_;
        Instant drift_since_;
        Instant local_at_drift_;
        double drift_ = 0;
        std::optional<Client> client_;
        Instant next_update_;
        std::array<std::uint8_t, max_datagram_bytes> buffer_{};
    };

    /// With an `origin`, the match is forked from it.
    explicit Rig(const MatchPlan& plan, const RecordedCheckpoint* origin = nullptr);
    Rig(const HostedMap& hosted, std::uint64_t seed, Uptime uptime = {}, bool endless = true)
        : Rig({.id = {1}, .hosted = hosted, .seed = seed, .endless = endless, .uptime = uptime}) {}

    /// Takes a seat, and starts a client that connects to it.
    Player& join(const Link& link, ClientConfig options = {}, Team team = 0);

    // The two halves of `join`. The seat must be free.
    Ticket ticket_for(const PlayerInfo& player);
    Ticket spectator_ticket();
    Player& start_client(const std::string& ticket, const Link& link, ClientConfig options = {});

    /// Moves time on by a millisecond, and runs the shard and the clients that are due.
    void advance();
    void run_for(Duration length);

    /// False if the time ran out first.
    bool run_until(FunctionRef<bool()> condition, Duration limit);

    Instant now() const { return clock_.now(); }
    Duration elapsed() const { return now() - start_; }

    Player& player(int index) { return players_[index]; }
    int players() const { return static_cast<int>(players_.size()); }
    SimulatedNetwork& network() { return network_; }
    Shard& shard() { return *shard_; }
    const ShardMetrics& metrics() const { return *metrics_; }

    /// The first match, or the copy that goes on from it. It stays readable after it has ended.
    Match& match() { return *match_; }

    /// Runs another match, or a restored copy of one. Null if the shard is full. It stays readable
    /// after it has ended, but not for long after it is handed over.
    Match* adopt(std::unique_ptr<HostedMatch> made);

    /// Acts as a new server process at the same address, with no match. `match()` must not be used
    /// until its copy is adopted.
    void restart_shard();

    /// The real time that the shard's last wake took, less the simulated network's deliveries.
    Duration last_wake_cost() const { return last_wake_cost_; }

    Instant stalled_until{};
    std::function<void(const Notice&)> on_notice;

    /// It must finish the journey. Without it every traveller is turned back.
    std::function<void(const TravelRequest&)> on_travel_request;

private:
    /// The network as the shard has it, with the time that the simulation of delivery takes.
    class Wire final : public Transport {
    public:
        explicit Wire(Transport& network) : network_(network) {}

        std::span<const Datagram> receive() override;
        MutableBytes prepare() override { return network_.prepare(); }
        void send(const Address& to, std::size_t size) override { network_.send(to, size); }
        void flush() override { network_.flush(); }

        Duration delivery_cost{};

    private:
        Transport& network_;
    };

    std::unique_ptr<Shard> make_shard();

    std::uint64_t seed_;
    Uptime uptime_;
    Instant start_;
    VirtualClock clock_;
    SimulatedNetwork network_;
    Wire wire_{network_.server()};
    ClusterKey key_{secure_random<Key>()};
    ShardQueues queues_{1};
    std::unique_ptr<ShardMetrics> metrics_ = std::make_unique<ShardMetrics>();
    std::unique_ptr<Shard> shard_;
    Match* match_ = nullptr;
    MatchId match_id_;
    std::vector<std::unique_ptr<HostedMatch>> ended_;
    Duration last_wake_cost_{};
    std::uint64_t next_serial_ = 1;
    std::deque<Player> players_;
};

}  // namespace tactus::detail
