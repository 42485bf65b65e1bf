#include <tactus/client/socket_client.hpp>
#include <tactus/client/socket_sink.hpp>
#include <tactus/net/io/system_clock.hpp>

namespace tactus::detail {

struct SocketClient::Parts {
    Parts(const GameType& game, std::string_view ticket, ClientOptions options)
        : client(game, ticket, std::move(options), SystemClock().now()) {}

    SocketSink sink;
    Client client;
};

SocketClient::SocketClient(const GameType& game, std::string_view ticket, ClientOptions options)
    : parts_(std::make_unique<Parts>(game, ticket, std::move(options))) {}

SocketClient::~SocketClient() = default;

void SocketClient::set_input(const void* input) {
    parts_->client.set_input(input);
}

void SocketClient::update() {
    parts_->sink.pump(parts_->client, SystemClock().now());
}

void SocketClient::leave() {
    parts_->client.leave(parts_->sink, SystemClock().now());
}

SceneSource* SocketClient::scene() {
    return parts_->client.has_scene() ? &parts_->client : nullptr;
}

std::optional<AnyEvent> SocketClient::poll_event() {
    return parts_->client.poll_event();
}

Spectator* SocketClient::spectator() {
    return parts_->client.spectator();
}

std::string SocketClient::ticket() const {
    return parts_->client.ticket();
}

ClientState SocketClient::state() const {
    return parts_->client.state();
}

DisconnectReason SocketClient::reason() const {
    return parts_->client.reason();
}

const ClientStats& SocketClient::stats() const {
    return parts_->client.stats();
}

}  // namespace tactus::detail
