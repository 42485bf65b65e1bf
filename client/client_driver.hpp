// Runs a Client on a network: it carries the datagrams, by whichever path reaches each route, and
// can do the updating itself while the game's thread is busy.
#pragma once

#include <tactus/client/client.hpp>
#include <tactus/client/path_chooser.hpp>
#include <tactus/net/io/client/background_loop.hpp>

namespace tactus::detail {

class ClientDriver final : private DatagramSink {
public:
    /// The client must outlive it.
    ClientDriver(Client& client, std::unique_ptr<ClientNetwork> network);
    ClientDriver(const ClientDriver&) = delete;

    /// Before the first update.
    void allow_websocket(bool is_allowed) { services_.may_use_websocket = is_allowed; }

    /// Hands the client what has arrived, then updates it. A flood cannot stall the update.
    void update(Instant now);
    void leave(Instant now);

    /// For a datagram that the caller took from a socket of its own.
    void receive_by_udp(const Address& from, Bytes datagram, Instant now);

    /// Lets go of the player's controls, and updates on a thread of its own, with a clock that goes
    /// on from `now`. Until `end_background`, nobody may touch the client or call anything else
    /// here. False if the system gives no thread.
    bool begin_background(const GameType& game, Instant now);
    void end_background() { background_.reset(); }

    /// The time of the latest update.
    Instant now() const { return now_; }

    bool is_on_websocket() const { return services_.is_on_websocket; }
    const std::string& problem() const { return services_.problem; }

private:
    MutableBytes prepare() override { return buffer; }
    void send(const Address& to, std::size_t size) override;
    void receive();
    void take_udp(const Address& from, MutableBytes datagram);

    Client& client_;
    std::unique_ptr<ClientNetwork> network_;
    PathServices services_;
    std::list<PathChooser> routes_;
    Instant now_;
    std::unique_ptr<BackgroundLoop> background_;  ///< Last, so that it stops first.

    /// Nothing stays in it between calls, so the clients of a thread share one that is in cache.
    static inline thread_local std::array<std::uint8_t, max_datagram_bytes> buffer{};
};

}  // namespace tactus::detail
