// scripts/bench flood: 100,000 junk and replayed packets a second, at a shard with 8 full matches.
#include <thread>

#include <fmt/format.h>

#include <tactus/app/bot_player.hpp>
#include <tactus/app/figures.hpp>
#include <tactus/app/loadgen/api_client.hpp>
#include <tactus/client/socket_sink.hpp>
#include <tactus/games/arena/arena.hpp>
#include <tactus/net/io/system_clock.hpp>

#include "served_load.hpp"

namespace tactus::bench {
namespace {

constexpr int flood_per_second = 100'000;
constexpr Duration flood_length = 30s;
constexpr double flat_memory_bytes = 1 << 20;

/// One more player, whose own packets are recorded, replayed and forged, from their own address.
class Victim final : public DatagramSink {
public:
    explicit Victim(const std::string& ticket)
        : client_(game_type<arena::Arena>(), ticket, {}, SystemClock().now()),
          bot_(game_type<arena::Arena>(), 1) {}

    void play_until(Instant end, int junk_per_second) {
        const Instant start = SystemClock().now();
        for (Instant now = start; now < end; now = SystemClock().now()) {
            if (now >= next_frame_) {
                run_frame(now);
            }
            // In bounded bursts, so that falling behind never stops the player's own frames.
            const auto due = static_cast<std::int64_t>(to_seconds(now - start) * junk_per_second);
            for (int burst = 0; junk_sent_ < due && burst < 400; ++burst) {
                send_junk();
            }
            sleep_until(now + 1ms);
        }
    }

    const Client& client() const { return client_; }
    std::int64_t junk_sent() const { return junk_sent_; }

    MutableBytes prepare() override { return buffer_; }

    void send(const Address& to, std::size_t size) override {
        server_ = to;
        const Bytes packet = Bytes(buffer_).first(size);
        auto& kept = is_type(packet, PacketType::client_data) ? data_ : handshake_;
        kept.emplace_back(packet.begin(), packet.end());
        socket_.send(to, packet);
    }

private:
    using Recording = std::vector<std::vector<std::uint8_t>>;

    void run_frame(Instant now) {
        bot_.play(client_);
        while (const std::optional<UdpSocket::Received> received = socket_.receive(buffer_)) {
            client_.receive(received->bytes, now);
        }
        client_.update(*this, now);
        next_frame_ = client_.next_update(now);
    }

    /// A quarter each: noise of any length, a replayed handshake, a replayed packet, a forgery.
    void send_junk() {
        const std::int64_t sort = junk_sent_++ % 4;
        const Recording& source = sort == 1 ? handshake_ : data_;
        std::vector<std::uint8_t> junk =
            sort == 3 ? data_.back() : source[random_.below(source.size())];
        if (sort == 0) {
            junk.assign(random_.below(1500), static_cast<std::uint8_t>(random_.next()));
        } else if (sort == 3) {
            // A packet number still to come, so that the server must try to decrypt it.
            store(&junk[9], static_cast<std::uint16_t>(load<std::uint16_t>(&junk[9]) +
                                                       random_.between(1, 500)));
        }
        (sort == 1 && random_.chance(0.99) ? stranger_ : socket_).send(server_, junk);
    }

    Client client_;
    BotPlayer bot_;
    UdpSocket socket_;
    UdpSocket stranger_;
    Address server_;
    Instant next_frame_;
    Recording handshake_;
    Recording data_;
    Random random_{1};
    std::int64_t junk_sent_ = 0;
    std::array<std::uint8_t, max_datagram_bytes> buffer_{};
};

int run_flood(bool json) {
    const Load load = load_on_two_cores(8);
    ServedLoad served(load, Load::players);
    pin_this_thread(load.client_cpu);
    ApiClient api(served.url(), served.api_key());
    Victim victim(api.ticket(api.create_match("arena"), "victim"));

    const auto play = [&](Duration length, int junk_per_second) {
        victim.play_until(SystemClock().now() + length, junk_per_second);
        return served.read_after(0s);
    };
    const ServedLoad::Reading start = play(5s, 0);
    const ServedLoad::Reading quiet = play(5s, 0);
    const ServedLoad::Reading end = play(flood_length, flood_per_second);
    const std::string report = served.stop_bots();

    const auto resident = [](const ServedLoad::Reading& reading) {
        return figure(reading.metrics, "\nprocess_resident_memory_bytes ");
    };
    const double rate = static_cast<double>(victim.junk_sent()) / to_seconds(flood_length);
    const double growth = resident(end) - resident(quiet);
    const double dropped = quiet["players"] - end["players"] + end["reconnections_total"] +
                           figure(report, "\"disconnects\": ");
    const double missed = end["inputs_missed_total"] - quiet["inputs_missed_total"];

    Figures figures;
    figures.heading("Thirty seconds of flood, after five without");
    figures.add("players", static_cast<int>(end["players"]));
    figures.add("junk_per_second", rate);
    figures.add("players_dropped", static_cast<int>(dropped));
    figures.add("memory_growth_bytes", static_cast<std::int64_t>(growth));
    figures.add_ratio("inputs_missed_share", missed,
                      missed + end["inputs_total"] - quiet["inputs_total"]);
    figures.add_ratio("quiet_cpu_share", (quiet.cpu - start.cpu).count(),
                      (quiet.time - start.time).count());
    figures.add_ratio("flooded_cpu_share", (end.cpu - quiet.cpu).count(),
                      (end.time - quiet.time).count());
    figures.print(json);
    const bool survived = dropped == 0 && victim.client().state() == ClientState::playing;
    return survived && growth < flat_memory_bytes && rate >= 0.99 * flood_per_second ? 0 : 1;
}

}  // namespace
}  // namespace tactus::bench

int main(int argc, char** argv) {
    return tactus::bench::run_main(argc, argv, tactus::bench::run_flood);
}
