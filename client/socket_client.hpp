// A Client on a real socket and the machine's clock, with its insides kept out of this header.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include <tactus/client/event.hpp>
#include <tactus/client/options.hpp>
#include <tactus/client/spectator.hpp>
#include <tactus/core/bytes.hpp>
#include <tactus/net/protocol/reasons.hpp>
#include <tactus/profile/netcode_profile.hpp>

namespace tactus::detail {

class SceneSource;
struct GameType;

/// GameClient adds a game's types, and describes each call.
class SocketClient {
public:
    SocketClient(const GameType& game, std::string_view ticket, ClientOptions options);
    SocketClient(const SocketClient&) = delete;
    SocketClient& operator=(const SocketClient&) = delete;
    ~SocketClient();

    void set_input(const void* input);
    void update();
    void leave();
    bool begin_background();
    void end_background();
    bool add_map(Bytes file);
    void set_profiling(bool is_on);

    /// Null until the first snapshot.
    SceneSource* scene();
    std::optional<AnyEvent> poll_event();
    Spectator* spectator();

    std::string ticket() const;
    ClientState state() const;
    DisconnectReason reason() const;
    const ClientStats& stats() const;
    NetcodeProfile profile() const;
    bool is_on_websocket() const;
    std::string problem() const;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace tactus::detail
