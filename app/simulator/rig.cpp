#include <utility>

#include <tactus/app/simulator/rig.hpp>
#include <tactus/core/assert.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {

Rig::Player::Player(Rig& rig, int index, std::string ticket, ClientConfig options)
    : rig_(rig),
      index_(index),
      ticket_(std::move(ticket)),
      options_(std::move(options)),
      bot_(rig.match().map().game(), mix(rig.seed_) + mix(index + 1)),
      drift_since_(rig.now()),
      local_at_drift_(rig.now() + Duration{mix(rig.seed_ + index) % Duration{24h}.count()}) {
    options_.first_packet_number = rig.uptime_.packet_number();
    client_.emplace(rig.match().map().game(), ticket_, options_, local_time());
    give_control_to_bot();
}

void Rig::Player::give_control_to_bot() {
    control = [this](Client& client) { bot_.play(client); };
}

Instant Rig::Player::local_time() const {
    const Duration passed = rig_.now() - drift_since_;
    return local_at_drift_ + passed + from_seconds(to_seconds(passed) * drift_);
}

void Rig::Player::set_drift(double parts_per_million) {
    local_at_drift_ = local_time();
    drift_since_ = rig_.now();
    drift_ = parts_per_million / 1e6;
}

void Rig::Player::restart() {
    rig_.network_.rebind(index_);
    client_.emplace(rig_.match().map().game(), ticket_, options_, local_time());
    next_update_ = rig_.now();
}

void Rig::Player::send(const Address& to, std::size_t size) {
    rig_.network_.send_from(index_, to, Bytes(buffer_).first(size));
}

void Rig::Player::run_update() {
    const Instant now = local_time();
    control(*client_);
    // Like a game, it reads its socket once in each update.
    rig_.network_.receive_at(
        index_, [&](const Address&, MutableBytes packet) { client_->receive(packet, now); });
    client_->update(*this, now);
    while (const std::optional<AnyEvent> event = client_->poll_event()) {
        if (on_event) {
            on_event(*event);
        }
    }
    if (after_update) {
        after_update();
    }
    next_update_ =
        update_interval > Duration{}
            ? std::max(next_update_ + update_interval, rig_.now())
            : rig_.now() + from_seconds(to_seconds(client_->next_update(now) - now) / (1 + drift_));
}

std::span<const Datagram> Rig::Wire::receive() {
    const Instant began = SystemClock().now();
    const std::span<const Datagram> batch = network_.receive();
    // A kernel has just copied what it delivers, so it is in the cache.
    for (const Datagram& datagram : batch) {
        prefetch(datagram.bytes.data(), datagram.bytes.size());
    }
    delivery_cost += SystemClock().now() - began;
    return batch;
}

Rig::Rig(const MatchPlan& plan, const RecordedCheckpoint* origin)
    : seed_(plan.seed),
      uptime_(plan.uptime),
      start_(uptime_.seconds * 1s),
      clock_(start_),
      network_(clock_, seed_),
      shard_(make_shard()),
      match_id_(plan.id) {
    auto made = std::make_unique<HostedMatch>(plan);
    if (const auto problem = origin != nullptr ? made->match.fork(*origin) : std::nullopt) {
        throw std::runtime_error(problem->text);
    }
    match_ = shard_->adopt(made);
}

std::unique_ptr<Shard> Rig::make_shard() {
    return std::make_unique<Shard>(0, ShardSettings{}, key_, wire_, clock_, queues_, *metrics_);
}

Match* Rig::adopt(std::unique_ptr<HostedMatch> made) {
    Match* adopted = shard_->adopt(made, Shard::Need::urgent);
    if (adopted != nullptr && adopted->plan().id == match_id_) {
        match_ = adopted;
    }
    return adopted;
}

void Rig::restart_shard() {
    // Nobody was listening.
    network_.server().receive();
    shard_ = make_shard();
    ended_.clear();
}

Ticket Rig::spectator_ticket() {
    auto spectators = match_->spectators() == nullptr
                          ? std::make_unique<Spectators>(match_->plan().hosted)
                          : nullptr;
    match_->admit_spectators(spectators);
    const std::optional<SeatGrant> place =
        match_->connections().reserve_spectator(next_serial_++, now());
    require(place.has_value(), "the rig's match has a place for a spectator");
    return Ticket::issue(key_, *place, {{network_.server_address(), 0}});
}

Ticket Rig::ticket_for(const PlayerInfo& player) {
    const std::optional<SeatGrant> grant = match_->seats().reserve(player, next_serial_++, now());
    require(grant.has_value(), "the rig's match has a free seat");
    return Ticket::issue(key_, *grant, {{network_.server_address(), 0}});
}

Rig::Player& Rig::start_client(const std::string& ticket, const Link& link, ClientConfig options) {
    return players_.emplace_back(*this, network_.add_client(link), ticket, std::move(options));
}

Rig::Player& Rig::join(const Link& link, ClientConfig options, Team team) {
    const std::string name = "player-" + std::to_string(players());
    return start_client(ticket_for({std::string_view(name), team}).to_text(), link,
                        std::move(options));
}

void Rig::advance() {
    clock_.advance(1ms);
    if (now() >= stalled_until) {
        const Instant began = SystemClock().now();
        shard_->wake();
        last_wake_cost_ =
            SystemClock().now() - began - std::exchange(wire_.delivery_cost, Duration{});
        while (const std::optional<TravelRequest> request = queues_.next_travel_request()) {
            if (on_travel_request) {
                on_travel_request(*request);
            } else {
                match_->journeys().finish(request->from, request->journey, {}, now());
            }
        }
        while (std::unique_ptr<HostedMatch> retired = queues_.next_retired()) {
            if (retired->match.status() == Match::Status::ended || &retired->match == match_) {
                ended_.push_back(std::move(retired));
            }
        }
        queues_.each_notice([&](const Notice& notice) {
            if (on_notice) {
                on_notice(notice);
            }
        });
    }
    for (Player& player : players_) {
        if (now() >= player.next_update_ && now() >= player.frozen_until) {
            player.run_update();
        }
    }
}

void Rig::run_for(Duration length) {
    run_until([] { return false; }, length);
}

bool Rig::run_until(FunctionRef<bool()> condition, Duration limit) {
    for (const Instant deadline = now() + limit; !condition(); advance()) {
        if (now() >= deadline) {
            return false;
        }
    }
    return true;
}

}  // namespace tactus::detail
