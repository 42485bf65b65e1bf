// Chooses how datagrams get to one of a client's routes: to which of its addresses, and by UDP or
// by WebSocket. While the server answers, it does nothing. When it does not, each path is probed
// with a Knock, which a server answers without keeping anything, and the first to answer is taken.
// To the server, a change of path is a change of the player's address.
#pragma once

#include <list>

#include <tactus/client/host_names.hpp>

namespace tactus::detail {

/// What the choosers of one client share.
struct PathServices {
    ClientNetwork& network;
    HostNames names;
    bool may_use_websocket = true;

    /// The latest answer came by WebSocket, so a new route should not wait for UDP to fail again.
    bool is_on_websocket = false;

    /// Why the server may be out of reach. An answer clears it.
    std::string problem{};
};

class PathChooser {
public:
    /// `target` is the address in the route, which may be a name's placeholder.
    PathChooser(PathServices& services, const Address& target, Instant now);
    PathChooser(const PathChooser&) = delete;

    const Address& target() const { return target_; }
    Instant sent_at() const { return sent_at_; }

    void send(Bytes datagram, Instant now);

    /// Shows it a datagram that came by UDP. True if that only answered one of its probes.
    bool note_udp(const Address& from, Bytes datagram, Instant now);

    /// The next datagram for the client that has come by one of its WebSockets.
    std::optional<MutableBytes> receive_by_websocket(MutableBytes buffer, Instant now);

    /// Probes and chooses. Call it after the client has sent.
    void update(bool has_new_addresses, Instant now);

private:
    struct Path {
        Address address;
        bool is_websocket = false;

        /// A 0.1 server that is bound to 0.0.0.0 may answer from another of its addresses.
        Address answers_from = address;

        std::uint64_t nonce = secure_random<std::uint64_t>();  ///< Of its probes.
        std::optional<Instant> heard_at{};
        int probes_answered = 0;  ///< In a row.

        std::unique_ptr<ClientWebSocket> websocket{};
        Instant opened_at = Instant::min();

        bool was_heard_within(Duration time, Instant now) const {
            return heard_at && now - *heard_at < time;
        }
    };

    void begin_search(Instant at);
    /// True if any is new.
    bool list_paths(Instant now);
    bool take_probe_answer(Path& path, Bytes datagram, Instant now);
    void note_heard(Path& path, Bytes datagram, Instant now);
    void send_on(Path& path, Bytes datagram, Instant now);
    void probe(Path& path, Instant now);

    void search(Instant now);
    void choose(Instant now);
    void try_returning_to_udp(Instant now);
    void switch_to(Path& path, Instant now);
    Path* first_working(bool is_websocket, Instant now);
    void open_websocket(Path& path, Instant now);
    void close_websockets(bool are_wanted, Instant now);

    PathServices& services_;
    Address target_;
    std::list<Path> paths_;
    Path* current_ = nullptr;
    Instant chosen_at_;

    Instant sent_at_;
    std::uint8_t steering_ = 0;       ///< Of the client's last datagram, for the probes.
    std::vector<std::uint8_t> held_;  ///< That datagram, while there is no path for it.

    /// When a search begins, or began, unless the server answers on the current path first.
    std::optional<Instant> search_at_;
    Instant probe_at_ = Instant::min();
    Instant last_address_at_ = Instant::min();  ///< When a look-up last gave a new one.
    Duration patience_;

    int probes_before_return_ = 0;
    Instant returned_at_ = Instant::min();
};

}  // namespace tactus::detail
