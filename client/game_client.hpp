// The client that a game uses. In each pass of its loop:
//
//     client.set_input(read_controls());
//     client.update();
//     while (const auto event = client.poll_event()) { ... }
//     if (const auto scene = client.scene()) { draw(*scene); }
#pragma once

#include <tactus/client/socket_client.hpp>
#include <tactus/sim/game/game.hpp>

namespace tactus {

template <class Game>
class Event {
public:
    explicit Event(detail::AnyEvent event) : event_(std::move(event)) {}

    /// The event if it is a `T`, and otherwise none.
    template <class T>
    std::optional<T> as() const {
        const bool matches = event_.type == detail::event_index<Game, T>;
        return matches ? std::optional(detail::load<T>(event_.state.data())) : std::nullopt;
    }

    /// It came from the client's own prediction, not from the server.
    bool is_effect() const { return event_.is_effect; }

private:
    detail::AnyEvent event_;
};

/// For one thread at a time. It reconnects by itself. It starts a thread only to look up a name,
/// to write to the map cache, or to run in the background.
template <class Game>
class GameClient {
public:
    explicit GameClient(std::string_view ticket, ClientOptions options = {})
        : client_(detail::game_type<Game>(), ticket, std::move(options)) {}

    /// Held controls stay until set again. A press goes into exactly one step, with the aim and
    /// the scene of this moment, however the updates fall.
    void set_input(const typename Game::Input& input) { client_.set_input(&input); }

    /// Receives, predicts, sends, and moves the scene on. It never blocks.
    void update() { client_.update(); }

    /// None until the first snapshot.
    std::optional<Scene<Game>> scene() {
        detail::SceneSource* source = client_.scene();
        return source != nullptr ? std::optional(Scene<Game>(*source)) : std::nullopt;
    }

    std::optional<Event<Game>> poll_event() {
        std::optional<detail::AnyEvent> event = client_.poll_event();
        return event ? std::optional(Event<Game>(std::move(*event))) : std::nullopt;
    }

    /// With a spectator's ticket, once there is a scene: whom it follows, and when. Otherwise null.
    /// Good until the next update.
    Spectator* spectator() { return client_.spectator(); }

    /// Gives up the seat. Without this it is held, and the same ticket gets it back.
    void leave() { client_.leave(); }

    /// For a game that is about to block its thread, as to load a scene. A thread of the client's
    /// own keeps the connection, with the controls at rest, and keeps the events for `poll_event`.
    /// Meanwhile `update` and `set_input` do nothing, there is no scene or event, and the state and
    /// the statistics stay as they were. False if the system gives no thread.
    bool begin_background() { return client_.begin_background(); }
    void end_background() { client_.end_background(); }

    /// For a shipped map that is not in a folder: the bytes of a file that `pack MAP -o FOLDER`
    /// wrote. False, with a `problem`, if they are no map of this build of the game.
    bool add_map(Bytes file) { return client_.add_map(file); }

    /// It changes when the player travels. Keep it, to come back after a restart.
    std::string ticket() const { return client_.ticket(); }

    ClientState state() const { return client_.state(); }
    DisconnectReason reason() const { return client_.reason(); }
    const ClientStats& stats() const { return client_.stats(); }
    bool is_on_websocket() const { return client_.is_on_websocket(); }

    /// While it is on, the client counts its bytes and its mispredictions, from zero. Neither call
    /// does anything in the background.
    void set_profiling(bool is_on) { client_.set_profiling(is_on); }
    NetcodeProfile profile() const { return client_.profile(); }

    /// For the log: why a name, the WebSocket or a map's file has failed. Usually empty.
    std::string problem() const { return client_.problem(); }

private:
    detail::SocketClient client_;
};

}  // namespace tactus
