// The C API's match in this process. It is a server's own gateway and match, and real clients, with
// their datagrams passed in memory and a clock that the caller moves.
#include <cmath>
#include <map>

#include <tactus/capi/handles.hpp>
#include <tactus/client/bot_player.hpp>
#include <tactus/match/packed_map.hpp>
#include <tactus/shard/gateway.hpp>

namespace tactus::detail::capi {

class LocalHost : private NoticeSink {
public:
    LocalHost(const HostedMap& hosted, std::uint32_t seed) : seed_(seed) {
        matches_.put(
            0, std::make_unique<HostedMatch>(MatchPlan{.id = {1}, .hosted = hosted, .seed = seed}));
        match().start(services_, now_);
    }

    ~LocalHost() override {
        match().end(DisconnectReason::server_shutdown, now_);
        deliver_to_guests();
        for (const auto& [number, guest] : guests_) {
            guest->flush = guest->before_destruction = {};
            tactus_client_leave(guest);
        }
    }

    /// Null if there is no seat.
    tactus_client* join(const PlayerInfo& player) {
        const std::uint32_t number = ++guests_made_;
        const std::optional<SeatGrant> grant = match().seats().reserve(player, number, now_);
        if (!grant) {
            return nullptr;
        }
        auto* guest =
            new tactus_client(Ticket::issue(key_, *grant, {{address_of(0)}}).to_text(), now_);
        guest->flush = [this, number] { collect_from(number); };
        guest->before_destruction = [this, number] { guests_.erase(number); };
        return guests_[number] = guest;
    }

    bool add_bot(const PlayerInfo& player) {
        tactus_client* guest = match().roster().find(player.name.view()) ? nullptr : join(player);
        if (guest != nullptr) {
            bots_.push_back({std::unique_ptr<tactus_client>(guest),
                             {exported_game(), mix(seed_) + guests_made_}});
        }
        return guest != nullptr;
    }

    void advance(Duration length) {
        for (const Instant end = now_ + length; now_ < end;) {
            now_ = std::min(now_ + wake_interval, end);
            wake();
        }
    }

private:
    static constexpr Duration wake_interval = 4ms;

    struct Bot {
        std::unique_ptr<tactus_client> guest;
        BotPlayer player;
    };

    /// Guests are numbered from 1, and the match is 0.
    static Address address_of(std::uint32_t number) {
        return Address::ipv4(std::bit_cast<std::array<std::uint8_t, 4>>(number), 1);
    }

    Match& match() { return matches_.at(0)->match; }

    void wake() {
        gateway_.handshakes().begin_wake(now_);
        for (Bot& bot : bots_) {
            if (now_ >= bots_think_at_) {
                bot.player.play(bot.guest->client);
            }
            while (bot.guest->client.poll_event()) {
            }
        }
        if (now_ >= bots_think_at_) {
            bots_think_at_ = now_ + match().map().rate().length();
        }
        for (const auto& [number, guest] : guests_) {
            guest->now = now_;
            guest->client.update(guest->outbox, now_);
            collect_from(number);
        }
        if (match().scheduler().next_tick() <= now_) {
            gateway_.data_path().deliver(*matches_.at(0));
            match().simulate(now_);
            match().capture(now_);
            match().send(now_);
        }
        deliver_to_guests();
    }

    void collect_from(std::uint32_t number) {
        for (Outbox::Packet& packet : std::exchange(guests_.at(number)->outbox.packets, {})) {
            gateway_.receive({address_of(number), packet.bytes}, now_);
        }
    }

    void deliver_to_guests() {
        for (Outbox::Packet& packet : std::exchange(outbox_.packets, {})) {
            const auto guest = guests_.find(load<std::uint32_t>(&packet.to.ip[12]));
            if (guest != guests_.end()) {
                guest->second->client.receive(packet.bytes, now_);
            }
        }
    }

    void post(const Notice& /*notice*/) override {}
    bool post(const TravelRequest& /*request*/) override { return false; }

    std::uint32_t seed_;
    Instant now_{1h};
    ClusterKey key_{secure_random<Key>()};
    Outbox outbox_;
    SnapshotWriter writer_;
    PlayCounters counters_;
    MatchServices services_{outbox_, writer_, counters_, *this};
    MatchTable matches_{1};
    Gateway gateway_{0, {}, key_, matches_, services_};

    std::uint32_t guests_made_ = 0;
    std::map<std::uint32_t, tactus_client*> guests_;  ///< The caller's own, and the bots'.
    std::vector<Bot> bots_;
    Instant bots_think_at_;
};

}  // namespace tactus::detail::capi

// NOLINTNEXTLINE(readability-identifier-naming): the C API's name
struct tactus_host final : tactus::detail::capi::LocalHost {
    using LocalHost::LocalHost;
};

namespace tactus::detail::capi {
namespace {

PlayerInfo player_of(const char* name, int team, const tactus_record* luggage) {
    PlayerInfo player{text_or_empty(name), static_cast<Team>(std::clamp(team, 0, max_teams - 1))};
    if (has_role(luggage, RecordType::Role::luggage)) {
        std::array<std::uint8_t, max_luggage_bytes> buffer;
        ByteWriter encoded(buffer);
        exported_game().luggage.encode(luggage->bytes.data(), encoded);
        player.luggage.assign(encoded.written());
    }
    return player;
}

}  // namespace

}  // namespace tactus::detail::capi

using namespace tactus;
using namespace tactus::detail;
using namespace tactus::detail::capi;

tactus_host* tactus_host_create(const uint8_t* packed_map, int32_t size, uint32_t seed, char* error,
                                int32_t error_room) {
    const Bytes packed = packed_map != nullptr && size > 0 ? Bytes(packed_map, size) : Bytes{};
    auto hosted = unpack_map(exported_game(), packed);
    copy_text(hosted ? "" : hosted.problem(), error, error_room);
    return hosted ? new tactus_host(*hosted, seed) : nullptr;
}

tactus_client* tactus_host_join(tactus_host* host, const char* name, int32_t team,
                                const tactus_record* luggage) {
    return host != nullptr ? host->join(player_of(name, team, luggage)) : nullptr;
}

int32_t tactus_host_add_bot(tactus_host* host, const char* name, int32_t team) {
    return host != nullptr && host->add_bot(player_of(name, team, nullptr));
}

void tactus_host_advance(tactus_host* host, double seconds) {
    if (host != nullptr && seconds > 0) {
        host->advance(from_seconds(std::min(seconds, 1.0)));
    }
}

void tactus_host_destroy(tactus_host* host) {
    delete host;
}
